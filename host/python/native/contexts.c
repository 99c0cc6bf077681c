// Devices, contexts and errors. Python holds a context as a capsule, which closes it.
#include "native.h"

static const char capsule_name[] = "tla_context";

tla_context *context_in(PyObject *capsule) { return PyCapsule_GetPointer(capsule, capsule_name); }

PyObject *raise_for(tla_status status) {
    if (status == TLA_INTERRUPTED) return NULL;  // a signal's handler has raised
    PyObject *message = PyBytes_FromString(tla_last_error());
    PyObject *failures = message ? PyImport_ImportModule("teamla._failures") : NULL;
    if (failures) Py_XDECREF(PyObject_CallMethod(failures, "raise_for_status", "iO", (int)status, message));
    Py_XDECREF(failures);
    Py_XDECREF(message);
    return NULL;
}

static _Thread_local const tla_context *interrupted;

bool is_waiting_for_a_handler(const tla_context *ctx) { return ctx == interrupted; }

int run_signal_handlers(void *ctx, double done) {
    (void)done;
    const tla_context *outer = interrupted;
    interrupted = ctx ? ctx : outer;
    const PyGILState_STATE state = PyGILState_Ensure();
    const int raised = PyErr_CheckSignals();
    PyGILState_Release(state);
    interrupted = outer;
    return raised;
}

static void close_context(PyObject *capsule) {
    tla_context *ctx = context_in(capsule);
    WITHOUT_GIL(tla_close(ctx));
}

static PyObject *capsule_of(tla_context *ctx) {
    PyObject *capsule = PyCapsule_New(ctx, capsule_name, close_context);
    if (!capsule) tla_close(ctx);
    return capsule;
}

static PyObject *open_device(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name = NULL;
    unsigned char threads = 0;
    if (!PyArg_ParseTuple(arguments, "s|b", &name, &threads)) return NULL;
    tla_context *ctx = NULL;
    tla_status status;
    WITHOUT_GIL(status = tla_open(&ctx, name));
    if (status != TLA_OK) return raise_for(status);
    if (threads) tla_set_threads(ctx, threads);
    tla_set_progress(ctx, run_signal_handlers, ctx);
    return capsule_of(ctx);
}

// These two get no callback, which would make a long call wait for the device.
static PyObject *adopt_queue(PyObject *module, PyObject *address) {
    (void)module;
    cl_command_queue queue = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    tla_context *ctx = NULL;
    tla_status status;
    WITHOUT_GIL(status = tla_adopt(&ctx, queue));
    return status == TLA_OK ? capsule_of(ctx) : raise_for(status);
}

static PyObject *adopt_cuda(PyObject *module, PyObject *arguments) {
    (void)module;
    int ordinal = 0;
    unsigned long long stream = 0;
    if (!PyArg_ParseTuple(arguments, "iK", &ordinal, &stream)) return NULL;
    tla_context *ctx = NULL;
    tla_status status;
    WITHOUT_GIL(status = tla_adopt_cuda(&ctx, ordinal, (void *)(uintptr_t)stream));
    return status == TLA_OK ? capsule_of(ctx) : raise_for(status);
}

static PyObject *device_count(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    int64_t count = 0;
    tla_status status;
    WITHOUT_GIL(status = tla_device_count(&count));
    return status == TLA_OK ? PyLong_FromLongLong(count) : raise_for(status);
}

static PyObject *describe(PyObject *module, PyObject *index_or_context) {
    (void)module;
    const bool is_index = PyLong_Check(index_or_context);
    const int64_t index = is_index ? PyLong_AsLongLong(index_or_context) : 0;
    tla_context *ctx = is_index ? NULL : context_in(index_or_context);
    if (PyErr_Occurred()) return NULL;
    tla_device_info info = {.size = sizeof info};
    tla_status status;
    WITHOUT_GIL(status = is_index ? tla_describe_device(index, &info) : tla_describe(ctx, &info));
    if (status != TLA_OK) return raise_for(status);
    return Py_BuildValue("yyyiiL", info.name, info.platform, info.driver, info.kind, info.has_f64,
                         (long long)info.compute_units);
}

static PyObject *build_program(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    const char *source = NULL, *options = NULL;
    tla_context *ctx = PyArg_ParseTuple(arguments, "Oss", &capsule, &source, &options) ? context_in(capsule) : NULL;
    if (!ctx) return NULL;
    cl_program program = NULL;
    tla_status status;
    WITHOUT_GIL(status = tla_build_program(ctx, source, options, &program));
    return status == TLA_OK ? PyLong_FromVoidPtr(program) : raise_for(status);
}

static PyObject *team_size(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    long long n = 0, batch = 0;
    tla_context *ctx = PyArg_ParseTuple(arguments, "OLL", &capsule, &n, &batch) ? context_in(capsule) : NULL;
    if (!ctx) return NULL;
    int64_t size = 0;
    tla_status status;
    WITHOUT_GIL(status = tla_team_size(ctx, n, batch, &size));
    return status == TLA_OK ? PyLong_FromLongLong(size) : raise_for(status);
}

static PyObject *version(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return PyUnicode_FromString(tla_version());
}

PyMethodDef context_functions[] = {{"open_device", open_device, METH_VARARGS, NULL},
                                   {"adopt_queue", adopt_queue, METH_O, NULL},
                                   {"adopt_cuda", adopt_cuda, METH_VARARGS, NULL},
                                   {"device_count", device_count, METH_NOARGS, NULL},
                                   {"describe", describe, METH_O, NULL},
                                   {"build_program", build_program, METH_VARARGS, NULL},
                                   {"team_size", team_size, METH_VARARGS, NULL},
                                   {"version", version, METH_NOARGS, NULL},
                                   {NULL, NULL, 0, NULL}};
