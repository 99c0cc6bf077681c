// An OpenCL driver over the simulated machine. Every command has run by the time its call returns.
#ifndef TEAMLA_SIM_DRIVER_H
#define TEAMLA_SIM_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdatomic.h>

#include "../machine/launch.h"
#include "compiler.h"

#define LARGEST_BUFFER (UINT64_C(4) << 30)

// The start of every handle. The loader finds the driver by its first word.
typedef struct {
    const cl_icd_dispatch *calls;
    atomic_uint references;
    void (*destroy)(void *self);
} object;

struct _cl_command_queue {
    object object;
    cl_context context;
    cl_command_queue_properties properties;
};

struct _cl_mem {
    object object;
    cl_context context;
    cl_mem_flags flags;
    cl_mem parent;
    char *data;
    size_t bytes;
};

struct _cl_program {
    object object;
    cl_context context;
    char *source;
    bool is_ptx;
    compiled compiled;
    module *module;  // NULL until it is built
};

// objects.c
void *new_object(size_t bytes, void (*destroy)(void *self), cl_int *code);
void *refuse(cl_int why, cl_int *code);  // returns NULL
cl_int retain(void *handle);
cl_int release(void *handle);
cl_int complete(cl_command_queue queue, cl_event *event);  // ends a command

// Where a clGet...Info call wants its answer.
typedef struct {
    size_t capacity;
    void *value;
    size_t *size;
} query;

cl_int answer(query q, const void *value, size_t bytes);
cl_int answer_text(query q, const char *text);
#define ANSWER(q, type, value) answer(q, &(type){value}, sizeof(type))

// device.c
cl_device_id the_device(void);
const cl_icd_dispatch *all_calls(void);
int64_t setting(const char *name, int64_t otherwise);

// buffers.c
bool is_buffer(cl_mem handle);
cl_mem rest_of_buffer(cl_mem parent, size_t offset);  // a sub-buffer, at any byte

// report.c
bool wants_counts(void);
void record_launch(const char *kernel, const counts *c);
take_counts_function take_counts;
uint64_t read_timer(void);  // in ns

// profile.c
void print_profile(const module *m, const char *source, const expense *expenses, int64_t rows);

// Each file enters its own functions.
void add_object_calls(cl_icd_dispatch *calls);
void add_buffer_calls(cl_icd_dispatch *calls);
void add_program_calls(cl_icd_dispatch *calls);
void add_kernel_calls(cl_icd_dispatch *calls);

#endif
