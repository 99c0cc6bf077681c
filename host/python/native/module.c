// The module, with a function for each routine.
#include "native.h"

// A signal's handler may call teamla while the context is busy. The CPU back end then gives the same bits.
static tla_status run(tla_context *ctx, const python_routine *routine, const python_stack *stacks,
                      const double *options) {
    if (!is_waiting_for_a_handler(ctx)) return run_on_stacks(ctx, routine, stacks, options);
    tla_context *spare = NULL;
    tla_status status = tla_open(&spare, "host");
    if (status == TLA_OK) status = run_on_stacks(spare, routine, stacks, options);
    tla_close(spare);
    return status;
}

// routine(context, *operands, *options)
static PyObject *call(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    const python_routine *routine = PyCapsule_GetPointer(self, NULL);
    const int operands = routine->description.count;
    if (count <= operands || count > 1 + operands + MOST_OPTIONS)
        return PyErr_Format(PyExc_TypeError, "%s takes a context and %d operands", routine->name, operands);
    tla_context *ctx = context_in(arguments[0]);
    if (!ctx) return NULL;
    python_stack stacks[MOST_ARGUMENTS];
    for (int i = 0; i < operands; i++)
        if (!read_operand(arguments[1 + i], &routine->description.arguments[i], &stacks[i])) return NULL;
    double options[MOST_OPTIONS] = {0};
    for (int i = 0; 1 + operands + i < count; i++) options[i] = PyFloat_AsDouble(arguments[1 + operands + i]);
    if (PyErr_Occurred() || !stacks_broadcast(routine, stacks)) return NULL;

    tla_status status;
    WITHOUT_GIL(status = run(ctx, routine, stacks, options));
    if (status != TLA_OK) return raise_for(status);
    Py_RETURN_NONE;
}

static bool add_routine(PyObject *module, python_routine *routine) {
    static PyMethodDef definition = {"routine", (PyCFunction)(void (*)(void))call, METH_FASTCALL, NULL};
    PyObject *capsule = PyCapsule_New(routine, NULL, NULL);
    PyObject *function = capsule ? PyCFunction_New(&definition, capsule) : NULL;
    const bool added = PyModule_AddObjectRef(module, routine->name + strlen("tla_"), function) == 0;
    Py_XDECREF(function);
    Py_XDECREF(capsule);
    return added;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "teamla._native", .m_methods = context_functions};
    PyObject *module = PyModule_Create(&definition);
    bool is_whole = module && PyModule_AddFunctions(module, cuda_functions) == 0 &&
                    PyModule_AddFunctions(module, dlpack_functions) == 0 && add_routine(module, &triangle_routine);
    for (python_routine *routine = library_routines; is_whole && routine->name; routine++) {
        routine->description = teamla_describe(routine->name);
        is_whole = add_routine(module, routine);
    }
    if (!is_whole) Py_CLEAR(module);
    return module;
}
