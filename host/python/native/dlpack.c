// Reads and makes DLPack's capsules, of version 1 and of the kind before versions. The layouts are dlpack.h's.
#include "native.h"

enum { DL_MAJOR = 1, DL_CUDA = 2, DL_READ_ONLY = 1 };

static const char old_name[] = "dltensor", new_name[] = "dltensor_versioned";

typedef struct {
    void *data;
    int32_t device_type, device, axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;  // in elements; no strides means dense and row-major
    uint64_t byte_offset;
} dl_tensor;

typedef struct old_tensor {
    dl_tensor tensor;
    void *owner;
    void (*deleter)(struct old_tensor *self);
} old_tensor;

typedef struct new_tensor {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct new_tensor *self);
    uint64_t flags;
    dl_tensor tensor;
} new_tensor;

static PyObject *tuple_of(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) != 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *describe_tensor(const dl_tensor *t, bool is_writeable) {
    return Py_BuildValue("K(iii)NNO", (unsigned long long)(uintptr_t)t->data + t->byte_offset, t->code, t->bits,
                         t->lanes, tuple_of(t->shape, t->axes),
                         t->strides ? tuple_of(t->strides, t->axes) : Py_NewRef(Py_None),
                         is_writeable ? Py_True : Py_False);
}

// The capsule keeps its name, so it still owns the tensor. An old one cannot say that it may be written.
static PyObject *read_capsule(PyObject *module, PyObject *capsule) {
    (void)module;
    if (PyCapsule_IsValid(capsule, old_name)) return describe_tensor(PyCapsule_GetPointer(capsule, old_name), false);
    if (!PyCapsule_IsValid(capsule, new_name))
        return PyErr_Format(PyExc_TypeError, "__dlpack__ gave %R, which is no unused DLPack capsule", capsule);
    const new_tensor *managed = PyCapsule_GetPointer(capsule, new_name);
    if (managed->major != DL_MAJOR)
        return PyErr_Format(PyExc_BufferError, "__dlpack__ gave version %u, but teamla reads 1", managed->major);
    return describe_tensor(&managed->tensor, !(managed->flags & DL_READ_ONLY));
}

typedef struct {
    union {
        old_tensor as_old;
        new_tensor as_new;
    };
    PyObject *owner;
    int64_t shape[MOST_AXES], strides[MOST_AXES];
} lent_tensor;

// A consumer may call it on any thread, and after Python has ended.
static void take_back(void *tensor) {
    lent_tensor *lent = tensor;
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(lent->owner);
        PyGILState_Release(state);
    }
    free(lent);
}

static void delete_old(old_tensor *self) { take_back(self); }
static void delete_new(new_tensor *self) { take_back(self); }

// A consumer renames the capsule, and then calls the deleter itself.
static void drop_unless_used(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, old_name) || PyCapsule_IsValid(capsule, new_name))
        take_back(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

// For a dense, row-major array on a CUDA device.
static PyObject *make_capsule(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner = NULL, *shape = NULL;
    unsigned long long address = 0;
    int is_versioned = 0;
    dl_tensor t = {.device_type = DL_CUDA, .lanes = 1};
    Py_intptr_t lengths[MOST_AXES] = {0};
    if (!PyArg_ParseTuple(arguments, "OKibbOp", &owner, &address, &t.device, &t.code, &t.bits, &shape, &is_versioned) ||
        !read_integers(shape, lengths))
        return NULL;
    lent_tensor *lent = calloc(1, sizeof *lent);
    if (!lent) return PyErr_NoMemory();
    t.data = (void *)(uintptr_t)address, t.axes = (int32_t)PyTuple_Size(shape);
    t.shape = lent->shape, t.strides = lent->strides;
    for (int64_t axis = t.axes - 1, step = 1; axis >= 0; step *= lengths[axis--])
        t.shape[axis] = lengths[axis], t.strides[axis] = step;
    if (is_versioned)
        lent->as_new = (new_tensor){DL_MAJOR, 0, lent, delete_new, 0, t};
    else
        lent->as_old = (old_tensor){t, lent, delete_old};
    lent->owner = Py_NewRef(owner);
    PyObject *capsule = PyCapsule_New(lent, is_versioned ? new_name : old_name, drop_unless_used);
    if (!capsule) take_back(lent);
    return capsule;
}

PyMethodDef dlpack_functions[] = {{"read_dlpack", read_capsule, METH_O, NULL},
                                  {"make_dlpack", make_capsule, METH_VARARGS, NULL},
                                  {NULL, NULL, 0, NULL}};
