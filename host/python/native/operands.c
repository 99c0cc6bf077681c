// Reads each kind of operand: NumPy's arrays, PyOpenCL's, views of CUDA's, and pairs of memory and extents for ragged
// batches.
#include "native.h"

// What an array's __array_struct__ points to, by NumPy's array interface protocol.
typedef struct {
    int two, axes;
    char kind;
    int bytes, flags;
    const Py_intptr_t *shape, *strides;
    void *data;
} array_interface;

enum { NOT_SWAPPED = 0x200, WRITEABLE = 0x400 };

static bool refuse(const char *problem) {
    PyErr_Format(PyExc_ValueError, "An array %s", problem);
    return false;
}

static int32_t type_of(const array_interface *array) {
    if (array->kind == 'f' && array->bytes == 4) return TLA_F32;
    if (array->kind == 'f' && array->bytes == 8) return TLA_F64;
    if (array->kind == 'c' && array->bytes == 8) return TLA_C64;
    if (array->kind == 'c' && array->bytes == 16) return TLA_C128;
    return array->kind == 'i' && array->bytes == 4 ? TLA_I32 : 0;
}

// Python leaves out an axis that is always 1, so a column has one axis beside the stack's, and a number has none.
// A 1-D array may stand for a matrix of one column too.
static int own_axes(const teamla_parameter *parameter, int axes) {
    if (*parameter->cols->name != '1') return axes == 1 ? 1 : 2;
    return *parameter->rows->name != '1';
}

static bool split_axes(const array_interface *array, const teamla_parameter *parameter, python_stack *stack) {
    const int own = own_axes(parameter, array->axes);
    tla_array *matrix = &stack->matrix;
    matrix->type = type_of(array);
    if (!matrix->type || !(array->flags & NOT_SWAPPED)) return refuse("has a type that the library does not take");
    if (array->axes < own) return refuse("has too few dimensions");
    if (parameter->role & WRITES && !(array->flags & WRITEABLE)) return refuse("that is an output is read-only");

    int64_t lengths[MOST_AXES + 2], strides[MOST_AXES + 2];
    bool is_empty = false;
    for (int axis = 0; axis < array->axes; axis++) is_empty |= array->shape[axis] == 0;
    stack->axes = array->axes - own;
    for (int axis = 0; axis < stack->axes + 2; axis++) {
        lengths[axis] = axis < array->axes ? array->shape[axis] : 1;
        const int64_t bytes = lengths[axis] > 1 && !is_empty ? array->strides[axis] : 0;  // others may be anything
        if (bytes < 0 || bytes & (array->bytes - 1))
            return refuse("has strides that are negative, or not whole elements");
        strides[axis] = bytes >> __builtin_ctz((unsigned)array->bytes);
    }
    for (int axis = 0; axis < stack->axes; axis++) {
        stack->lengths[axis] = lengths[stack->axes - 1 - axis];
        stack->strides[axis] = strides[stack->axes - 1 - axis];
    }
    matrix->batch = 1;
    matrix->rows = lengths[stack->axes], matrix->row_stride = strides[stack->axes];
    matrix->cols = lengths[stack->axes + 1], matrix->col_stride = strides[stack->axes + 1];
    return true;
}

// The interface lasts as long as the capsule.
static const array_interface *interface_of(PyObject *array, PyObject **capsule) {
    static PyObject *name;
    if (!name) name = PyUnicode_InternFromString("__array_struct__");
    *capsule = name ? PyObject_GetAttr(array, name) : NULL;
    return *capsule ? PyCapsule_GetPointer(*capsule, NULL) : NULL;
}

static bool read_host_array(PyObject *operand, const teamla_parameter *parameter, python_stack *stack) {
    PyObject *capsule = NULL;
    const array_interface *array = interface_of(operand, &capsule);
    const bool is_read = array && split_axes(array, parameter, stack);
    if (is_read) stack->matrix.data = array->data;
    Py_XDECREF(capsule);
    return is_read;
}

static bool read_ragged(PyObject *pair, python_stack *stack) {
    PyObject *memory = NULL, *extents = NULL, *capsules[2] = {NULL};
    if (!PyArg_ParseTuple(pair, "OO", &memory, &extents)) return false;
    const array_interface *entries = interface_of(memory, &capsules[0]);
    const array_interface *table = entries ? interface_of(extents, &capsules[1]) : NULL;
    if (table) {
        stack->matrix = tla_ragged((tla_array){entries->data, .type = type_of(entries)}, table->shape[0], table->data);
        stack->axes = 1, stack->lengths[0] = table->shape[0], stack->strides[0] = 0;
    }
    Py_XDECREF(capsules[0]);
    Py_XDECREF(capsules[1]);
    return table != NULL;
}

bool read_integers(PyObject *tuple, Py_intptr_t *integers) {
    if (PyTuple_Size(tuple) > MOST_AXES) return refuse("has too many dimensions");
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) integers[i] = PyLong_AsSsize_t(PyTuple_GetItem(tuple, i));
    return !PyErr_Occurred();
}

static PyObject *opencl_layout(PyObject *operand) {
    PyObject *opencl = PyImport_ImportModule("teamla.opencl");
    PyObject *layout = opencl ? PyObject_CallMethod(opencl, "_layout", "O", operand) : NULL;
    Py_XDECREF(opencl);
    return layout;
}

static bool read_device_array(PyObject *operand, const teamla_parameter *parameter, python_stack *stack) {
    const bool is_cuda = PyObject_HasAttrString(operand, "cuda_layout");
    PyObject *layout = is_cuda ? PyObject_CallMethod(operand, "cuda_layout", NULL) : opencl_layout(operand);
    PyObject *shape_tuple = NULL, *strides_tuple = NULL;
    Py_intptr_t shape[MOST_AXES] = {0}, strides[MOST_AXES] = {0};
    array_interface array = {.flags = NOT_SWAPPED | WRITEABLE, .shape = shape, .strides = strides};
    unsigned long long buffer = 0;
    long long offset = 0;
    int kind = 0;
    bool is_read = layout && PyArg_ParseTuple(layout, "KLCiOO", &buffer, &offset, &kind, &array.bytes, &shape_tuple,
                                              &strides_tuple);
    is_read = is_read && read_integers(shape_tuple, shape) && read_integers(strides_tuple, strides);
    if (is_read) {
        array.kind = (char)kind, array.axes = (int)PyTuple_Size(shape_tuple);
        void *memory = (void *)(uintptr_t)buffer;
        stack->matrix =
            is_cuda ? tla_cuda_array(memory, TLA_I32, 1, 1, 1) : tla_device_array(memory, offset, TLA_I32, 1, 1, 1);
        is_read = split_axes(&array, parameter, stack);
    }
    Py_XDECREF(layout);
    return is_read;
}

bool read_operand(PyObject *operand, const teamla_parameter *parameter, python_stack *stack) {
    stack->matrix = (tla_array){0}, stack->axes = 0;
    if (operand == Py_None) return parameter->role & OPTIONAL || refuse("is missing");
    if (PyTuple_CheckExact(operand)) return read_ragged(operand, stack);
    if (read_host_array(operand, parameter, stack)) return true;
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) return false;
    PyErr_Clear();
    return read_device_array(operand, parameter, stack);
}
