// What the benchmark needs from OpenCL or CUDA to keep operands on teamla's device, and to time work there. All of it
// is in order with teamla's calls. A failure ends the process.
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include <teamla/teamla.h>

#include "peers/protocol.h"

typedef struct {
    void *(*allocate)(tla_context *context, size_t bytes);
    void (*release)(void *memory);
    tla_array (*array)(void *memory, tla_type type, int64_t count, int64_t rows, int64_t cols);
    void (*write)(tla_context *context, void *memory, size_t bytes, const void *from);
    void (*read)(tla_context *context, void *memory, size_t offset, size_t bytes, void *to);
    void (*copy)(tla_context *context, void *from, void *to, size_t to_offset, size_t bytes);  // does not wait

    // One timer runs at a time. Stopping it waits for the device, and gives seconds, or 0 if the driver has none.
    void (*start_timer)(tla_context *context);
    double (*stop_timer)(tla_context *context);

    double (*free_bytes)(tla_context *context);
    uuid (*identify)(tla_context *context);
} driver;

extern const driver opencl_driver, cuda_driver;

// For any context but the CPU back end's.
static inline const driver *driver_of(tla_context *context) {
    return tla_queue(context) ? &opencl_driver : &cuda_driver;
}

// Each readies a new context for its driver's functions. The first closes it, and returns one that has timers.
tla_context *with_opencl_timers(tla_context *context);
void enter_cuda_device(int ordinal);

// A dense array in memory that `allocate` gave.
static inline tla_array resident_view(tla_context *context, void *memory, tla_type type, int64_t count, shape s,
                                      bool column_major) {
    const driver *d = driver_of(context);
    if (column_major) return tla_transposed(d->array(memory, type, count, s.cols, s.rows));
    return d->array(memory, type, count, s.rows, s.cols);
}

#endif
