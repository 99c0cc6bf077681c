// CUDA's memory and compiler, by way of a context that has adopted a stream. None of these needs its lock.
#include "native.h"

#include "../../backends/cuda/cuda.h"
#include "../../core/context.h"

static int to_runner(PyObject *capsule, void *runner) {
    const tla_context *ctx = context_in(capsule);
    if (ctx) *(const teamla_runner **)runner = ctx->device;
    return ctx != NULL;
}

static int to_address(PyObject *number, void *address) {
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

static PyObject *allocate(PyObject *module, PyObject *arguments) {
    (void)module;
    const teamla_runner *runner = NULL;
    long long bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&L", to_runner, &runner, &bytes)) return NULL;
    teamla_memory memory;
    tla_status status;
    WITHOUT_GIL(status = backend_of(runner)->allocate(runner, SCRATCH, NULL, bytes, &memory));
    return status == TLA_OK ? PyLong_FromVoidPtr(memory.buffer) : raise_for(status);
}

static PyObject *release(PyObject *module, PyObject *arguments) {
    (void)module;
    const teamla_runner *runner = NULL;
    teamla_memory memory = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&", to_runner, &runner, to_address, &memory.buffer)) return NULL;
    WITHOUT_GIL(backend_of(runner)->release(runner, memory));
    Py_RETURN_NONE;
}

static tla_status transfer_and_wait(const teamla_runner *runner, void *address, void *host, int64_t bytes,
                                    bool to_host) {
    TRY(backend_of(runner)->transfer(runner, address, 0, host, bytes, to_host));
    return teamla_wait(runner);
}

static PyObject *transfer(PyObject *module, PyObject *arguments) {
    (void)module;
    const teamla_runner *runner = NULL;
    void *address = NULL, *host = NULL;
    long long bytes = 0;
    int to_host = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&Lp", to_runner, &runner, to_address, &address, to_address, &host, &bytes,
                          &to_host))
        return NULL;
    tla_status status;
    WITHOUT_GIL(status = transfer_and_wait(runner, address, host, bytes, to_host));
    if (status != TLA_OK) return raise_for(status);
    Py_RETURN_NONE;
}

static PyObject *compile(PyObject *module, PyObject *arguments) {
    (void)module;
    const teamla_runner *runner = NULL;
    const char *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O&s", to_runner, &runner, &source)) return NULL;
    teamla_blob image = {0};
    tla_status status;
    WITHOUT_GIL(status = teamla_find_image(source, "-default-device", runner->device.capability, &image));
    PyObject *code =
        status == TLA_OK ? PyBytes_FromStringAndSize(image.bytes, (Py_ssize_t)image.count) : raise_for(status);
    free(image.bytes);
    return code;
}

PyMethodDef cuda_functions[] = {{"cuda_allocate", allocate, METH_VARARGS, NULL},
                                {"cuda_release", release, METH_VARARGS, NULL},
                                {"cuda_transfer", transfer, METH_VARARGS, NULL},
                                {"cuda_compile", compile, METH_VARARGS, NULL},
                                {NULL, NULL, 0, NULL}};
