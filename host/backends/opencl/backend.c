// Queues, buffers and launches.
#include <stdlib.h>
#include <string.h>

#include "../../core/array.h"
#include "opencl.h"

static const char *meaning_of(cl_int code) {
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY: return "the driver is out of host memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources or has stopped a kernel; if calls keep failing, open a new context";
    case CL_INVALID_CONTEXT:
    case CL_INVALID_COMMAND_QUEUE: return "the queue or its context is not usable; open a new context";
    default: return "see CL/cl.h";
    }
}

void teamla_explain_opencl(cl_int code, const char *function) {
    teamla_explain("%s failed with error %d (%s)", function, code, meaning_of(code));
}

static tla_status create_queue(teamla_opencl *cl, cl_device_id id) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl->driver.platform, 0};
    cl_int code = CL_SUCCESS;
    cl->context = clCreateContext(properties, 1, &id, NULL, NULL, &code);
    TRY(teamla_status_of(code, "clCreateContext"));
    cl->queue = clCreateCommandQueue(cl->context, id, 0, &code);
    return teamla_status_of(code, "clCreateCommandQueue");
}

static tla_status retain_queue(teamla_opencl *cl, cl_command_queue queue) {
    cl_context context = NULL;
    TRY(OPENCL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    TRY(OPENCL(clRetainContext, context));
    cl->context = context;
    TRY(OPENCL(clRetainCommandQueue, queue));
    cl->queue = queue;
    return TLA_OK;
}

static tla_status open_device(teamla_runner *runner, void *queue) {
    teamla_opencl *cl = runner->state = calloc(2, sizeof *cl);  // the second is the one aside
    if (!cl) return OUT_OF_MEMORY(2 * sizeof *cl);
    TRY(teamla_examine_device(runner->device.info.id, &(teamla_device){0}, &cl->driver));
    TRY(teamla_choose_options(runner));
    return queue ? retain_queue(cl, queue) : create_queue(cl, runner->device.info.id);
}

static void close_device(teamla_runner *runner) {
    teamla_opencl *cl = opencl_of(runner);
    if (!cl) return;
    if (cl->queue) clFinish(cl->queue);  // a driver that is still compiling when the process exits may crash
    for (const teamla_program *program = runner->own_programs; program; program = program->next)
        clReleaseKernel((cl_kernel)program->kernel.handle);
    if (cl->queue) clReleaseCommandQueue(cl->queue);
    if (cl[1].queue) clReleaseCommandQueue(cl[1].queue);
    if (cl->context) clReleaseContext(cl->context);
    free(cl->options[0]);
    free(cl->options[1]);
    free(cl);
}

static tla_status state_aside(const teamla_runner *runner, void **state) {
    teamla_opencl *aside = *state = opencl_of(runner) + 1;
    if (aside->queue) return TLA_OK;
    cl_int code = CL_SUCCESS;
    *aside = *opencl_of(runner);
    aside->queue = clCreateCommandQueue(aside->context, runner->device.info.id, 0, &code);
    return teamla_status_of(code, "clCreateCommandQueue");
}

// All of it is writable: Intel's runtime would copy memory that is mapped read-only, gaps and all.
static tla_status allocate(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                           teamla_memory *memory) {
    // Without the first of these, PoCL allocates at the first launch, and aborts if it cannot.
    const cl_mem_flags flags[] = {[SCRATCH] = is_cpu(&runner->device) ? CL_MEM_ALLOC_HOST_PTR : 0,
                                  [COPIED] = CL_MEM_COPY_HOST_PTR,
                                  [ZERO_COPY] = CL_MEM_USE_HOST_PTR};
    cl_int code = CL_SUCCESS;
    *memory = (teamla_memory){.buffer = clCreateBuffer(opencl_of(runner)->context, CL_MEM_READ_WRITE | flags[contents],
                                                       (size_t)bytes, host, &code)};
    return teamla_status_of(code, "clCreateBuffer");
}

static void release(const teamla_runner *runner, teamla_memory memory) {
    (void)runner, clReleaseMemObject(memory.buffer);
}

static tla_status ask(cl_mem buffer, const char *name, cl_mem_info what, size_t bytes, void *answer) {
    const cl_int code = clGetMemObjectInfo(buffer, what, bytes, answer, NULL);
    if (code == CL_INVALID_MEM_OBJECT) return REFUSE("%s has a buffer that is not valid", name);
    return teamla_status_of(code, "clGetMemObjectInfo");
}

static tla_status inspect(const teamla_runner *runner, const char *name, void *buffer, int64_t bytes,
                          teamla_buffer_facts *facts) {
    (void)bytes;
    cl_context owner = NULL;
    cl_mem parent = NULL;
    cl_mem_object_type kind = 0;
    cl_mem_flags flags = 0;
    size_t size = 0, origin = 0;
    TRY(ask(buffer, name, CL_MEM_CONTEXT, sizeof(cl_context), &owner));
    TRY(ask(buffer, name, CL_MEM_TYPE, sizeof kind, &kind));
    TRY(ask(buffer, name, CL_MEM_FLAGS, sizeof flags, &flags));
    TRY(ask(buffer, name, CL_MEM_SIZE, sizeof size, &size));
    TRY(ask(buffer, name, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent));
    if (parent) TRY(ask(buffer, name, CL_MEM_OFFSET, sizeof origin, &origin));
    if (owner != opencl_of(runner)->context) return REFUSE("%s has a buffer of another OpenCL context", name);
    if (kind != CL_MEM_OBJECT_BUFFER) return REFUSE("%s has an image for its buffer", name);
    if (flags & CL_MEM_WRITE_ONLY) return REFUSE("%s has a write-only buffer, but kernels read all operands", name);
    *facts = (teamla_buffer_facts){parent ? parent : buffer, (int64_t)origin, (int64_t)size,
                                   .is_read_only = (flags & CL_MEM_READ_ONLY) != 0};
    return TLA_OK;
}

// These leave a margin: a team of 32 gets through a factorisation at n = 64, and through Jacobi's method at n = 24.
// By a kernel's own name, or else by its family's.
static int most_columns_on_llvmpipe(const teamla_entry *entry) {
    static const struct {
        const char *name;
        int columns;
    } limits[] = {{"refined", 16},
                  {"lane_refined", 16},
                  {"lane_triplets_backward", 40},
                  {"triplets_backward", 40},
                  {"products", 40},
                  {"triangular", 40},
                  {"lu", 40},
                  {"cholesky", 40},
                  {"ldl", 40},
                  {"qr", 40},
                  {"condition", 40},
                  {"eigh", 16},
                  {"generalized", 16}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (strcmp(entry->name, limits[i].name) == 0 || strcmp(entry->family, limits[i].name) == 0)
            return limits[i].columns;
    return 8;
}

// llvmpipe silently ends a work-item's loops after 65535 iterations in all. So it gets only small matrices, and no
// loop over them. The runtime's own kernels have short loops, or else copy for a routine that is refused.
static tla_status admit(const teamla_runner *runner, const teamla_variant *variant, const teamla_sizes *sizes,
                        int64_t repeats) {
    enum { MOST_ROWS = 80, LEAST_TEAM = 32 };
    if (!opencl_of(runner)->driver.is_llvmpipe) return TLA_OK;
    const char *name = runner->device.info.name;
    if (repeats > 1 || variant->is_ragged)
        return FAIL(TLA_UNSUPPORTED, "%s cuts long loops short, so it takes no %s; use another device", name,
                    variant->is_ragged ? "ragged batch" : "batch as large as this");
    const int most_columns = most_columns_on_llvmpipe(variant->entry);
    const bool is_small = most(sizes->n, sizes->k) <= most_columns && most(sizes->m, sizes->r) <= MOST_ROWS;
    const bool has_team = runner->team_size == 0 || runner->team_size >= LEAST_TEAM;
    if ((is_small && has_team) || strcmp(variant->entry->family, "batch") == 0) return TLA_OK;
    return FAIL(TLA_UNSUPPORTED,
                "%s cuts long loops short, so this routine runs there only on up to %d rows and %d columns, in teams "
                "of at least %d; use another device",
                name, MOST_ROWS, most_columns, LEAST_TEAM);
}

static tla_status transfer(const teamla_runner *runner, void *buffer, int64_t start, void *host, int64_t bytes,
                           bool to_host) {
    cl_command_queue queue = opencl_of(runner)->queue;
    if (to_host)
        return OPENCL(clEnqueueReadBuffer, queue, buffer, CL_FALSE, (size_t)start, (size_t)bytes, host, 0, NULL, NULL);
    return OPENCL(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, (size_t)start, (size_t)bytes, host, 0, NULL, NULL);
}

static tla_status launch(const teamla_runner *runner, const teamla_grid *grid) {
    cl_kernel kernel = (cl_kernel)grid->kernel.handle;
    TRY(OPENCL(clSetKernelArg, kernel, 0, sizeof *grid->job, grid->job));
    for (cl_uint arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        TRY(OPENCL(clSetKernelArg, kernel, arg + 1, sizeof(cl_mem), &grid->arrays[arg].buffer));
    const size_t local = (size_t)grid->team_size, global = local * (size_t)grid->groups;
    return OPENCL(clEnqueueNDRangeKernel, opencl_of(runner)->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

static tla_status submit(const teamla_runner *runner, bool waits) {
    return waits ? OPENCL(clFinish, opencl_of(runner)->queue) : OPENCL(clFlush, opencl_of(runner)->queue);
}

const teamla_backend teamla_opencl_backend = {.list = teamla_list_opencl,
                                              .open = open_device,
                                              .close = close_device,
                                              .state_aside = state_aside,
                                              .allocate = allocate,
                                              .release = release,
                                              .inspect = inspect,
                                              .admit = admit,
                                              .build = teamla_build_kernel,
                                              .transfer = transfer,
                                              .launch = launch,
                                              .submit = submit,
                                              .has_driver = true};
