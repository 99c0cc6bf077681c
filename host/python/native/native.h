// teamla._native, which hands Python's arrays to the library. It needs only Python's stable ABI and none of NumPy's
// headers, so one build serves every version of both. teamla/_native.pyi declares its functions.
#ifndef TEAMLA_PYTHON_NATIVE_H
#define TEAMLA_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "../../core/description.h"

enum { MOST_AXES = 64, MOST_OPTIONS = 2 };  // the first is NumPy's limit

// A routine on one batch. Its arrays are in the order of its description, and null where they are left out.
typedef tla_status batch_function(tla_context *ctx, const tla_array *const *arrays, const double *options);

typedef struct {
    const char *name;
    batch_function *run;
    teamla_description description;
} python_routine;

// A stack of matrices: one of them, and the axes that lead to the others.
typedef struct {
    tla_array matrix;  // it has no type if the operand is left out
    int axes;
    int64_t lengths[MOST_AXES], strides[MOST_AXES];  // the last axis first; a length of 1 has a stride of 0
} python_stack;

// What returns false or null here has set Python's exception.

// contexts.c
extern PyMethodDef context_functions[];
tla_context *context_in(PyObject *capsule);
PyObject *raise_for(tla_status status);
tla_progress_callback run_signal_handlers;  // it takes the GIL
bool is_waiting_for_a_handler(const tla_context *ctx);
// Every call that takes a context's lock goes without the GIL, since its holder may need that to look for Ctrl-C.
#define WITHOUT_GIL(statement)                       \
    do {                                             \
        PyThreadState *thread = PyEval_SaveThread(); \
        statement;                                   \
        PyEval_RestoreThread(thread);                \
    } while (0)

// cuda.c and dlpack.c
extern PyMethodDef cuda_functions[], dlpack_functions[];

// operands.c
bool read_integers(PyObject *tuple, Py_intptr_t *integers);  // at most MOST_AXES
bool read_operand(PyObject *operand, const teamla_parameter *parameter, python_stack *stack);

// stacks.c
tla_status run_on_stacks(tla_context *ctx, const python_routine *routine, const python_stack *stacks,
                         const double *options);
bool stacks_broadcast(const python_routine *routine, const python_stack *stacks);

// routines.c
extern python_routine library_routines[];  // the last has no name

// triangles.c
extern python_routine triangle_routine;

#endif
