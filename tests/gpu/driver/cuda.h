// A stand-in for libcuda.so.1, over the same machine. Work waits in its stream for as long as CUDA's rules allow, so a
// program that forgets an order gets wrong results here. The host cannot read a device's address.
#ifndef TEAMLA_SIM_CUDA_H
#define TEAMLA_SIM_CUDA_H

#include "../../../host/backends/cuda/driver.h"
#include "driver.h"

enum {
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_NO_BINARY_FOR_GPU = 209,
    CUDA_ERROR_INVALID_PTX = 218,
    CUDA_ERROR_INVALID_HANDLE = 400,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_NOT_SUPPORTED = 801
};

// Defines one of the driver's functions.
#define EXPORT(name, ...)                                         \
    __attribute__((visibility("default"))) int name(__VA_ARGS__); \
    int name(__VA_ARGS__)

// One thread at a time is in the driver, from this statement to the end of its block.
#define EXCLUSIVE __attribute__((cleanup(leave_driver), unused)) const bool is_inside = enter_driver()
// The same for a call that needs a current context.
#define IN_A_CONTEXT \
    EXCLUSIVE;       \
    if (!current_context()) return CUDA_ERROR_INVALID_CONTEXT

// A device's primary context, which is its only one.
typedef struct {
    int ordinal, retained;
    cl_command_queue queue;
} cuda_context;

// cuda_devices.c
bool enter_driver(void);
void leave_driver(const bool *is_inside);
cuda_context *current_context(void);

// cuda_streams.c
// Has `run` called on a copy of `what`, when the stream's turn comes.
int enqueue(void *stream, void (*run)(void *what), const void *what, size_t bytes);
void finish_stream(void *stream);
void finish_all_streams(void);

// cuda_memory.c: the rest of an allocation from this address on, for the caller to release. NULL if there is none.
cl_mem buffer_at(const void *address);

#endif
