// Kernels, their arguments and their launches.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

// NVIDIA's driver reports this for every OpenCL kernel. Here a larger group runs too, if it has the registers.
enum { REPORTED_GROUP_SIZE = 256 };

typedef struct {
    bool is_set;
    cl_mem buffer;
    void *value;
    int64_t local_bytes;
} given_argument;

struct _cl_kernel {
    object object;
    cl_program program;
    const function *function;
    resources resources;
    spills *spills;             // one for each of the module's functions
    given_argument *arguments;  // one more than it has parameters: the size of CUDA's `extern __shared__` array
};

static void destroy_kernel(void *self) {
    cl_kernel kernel = self;
    for (int k = 0; k < kernel->function->arguments.count; k++) free(kernel->arguments[k].value);
    free(kernel->arguments);
    free(kernel->spills);
    release(kernel->program);
}

// All that is known without ptxas.
static resources declared_resources(const module *m) {
    resources r = {0};
    for (int i = 0; i < m->variable_counts[SPACE_SHARED]; i++) r.local_bytes += m->variables[SPACE_SHARED][i].bytes;
    return r;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code) {
    const module *m = program->module;
    if (!m) return refuse(CL_INVALID_PROGRAM_EXECUTABLE, code);
    for (const function *f = m->functions; f < m->functions + m->function_count; f++) {
        if (!f->is_kernel || strcmp(f->name, name) != 0) continue;
        cl_kernel kernel = new_object(sizeof *kernel, destroy_kernel, code);
        retain(kernel->program = program);
        kernel->function = f;
        kernel->resources = program->compiled.log ? resources_of(&program->compiled, name) : declared_resources(m);
        kernel->spills = allocate((size_t)m->function_count, sizeof(spills));
        for (int i = 0; i < m->function_count && program->compiled.log; i++)
            kernel->spills[i] = spills_of(&program->compiled, name, m->functions[i].name);
        kernel->arguments = allocate((size_t)f->arguments.count + 1, sizeof(given_argument));
        return kernel;
    }
    return refuse(CL_INVALID_KERNEL_NAME, code);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    const parameters *list = &kernel->function->arguments;
    const variable extern_array = {.points_to = SPACE_SHARED};
    if (index >= (cl_uint)list->count + kernel->program->is_ptx) return CL_INVALID_ARG_INDEX;
    const variable *parameter = index < (cl_uint)list->count
                                    ? &kernel->program->module->variables[SPACE_PRIVATE][list->variables[index]]
                                    : &extern_array;
    given_argument given = {.is_set = true};
    if (parameter->points_to == SPACE_SHARED || (parameter->points_to == SPACE_GENERIC && !value)) {
        if (value) return CL_INVALID_ARG_VALUE;
        if (!bytes) return CL_INVALID_ARG_SIZE;
        given.local_bytes = (int64_t)bytes;
    } else {
        if ((int64_t)bytes != parameter->bytes) return CL_INVALID_ARG_SIZE;
        if (value && bytes == sizeof(cl_mem)) memcpy(&given.buffer, value, bytes);
        if (parameter->points_to == SPACE_GLOBAL) {
            if (given.buffer && !is_buffer(given.buffer)) return CL_INVALID_MEM_OBJECT;
        } else if (!is_buffer(given.buffer)) {
            if (!value) return CL_INVALID_ARG_VALUE;
            given = (given_argument){true, .value = memcpy(allocate(bytes, 1), value, bytes)};
        }
    }
    free(kernel->arguments[index].value);
    kernel->arguments[index] = given;
    return CL_SUCCESS;
}

static resources resources_with_arguments(cl_kernel kernel) {
    resources r = kernel->resources;
    for (int k = 0; k <= kernel->function->arguments.count; k++) r.local_bytes += kernel->arguments[k].local_bytes;
    return r;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    switch (what) {
    case CL_KERNEL_FUNCTION_NAME: return answer_text(q, kernel->function->name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(q, cl_uint, (cl_uint)kernel->function->arguments.count);
    case CL_KERNEL_CONTEXT: return ANSWER(q, cl_context, kernel->program->context);
    case CL_KERNEL_PROGRAM: return ANSWER(q, cl_program, kernel->program);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t capacity,
                             void *value, size_t *size) {
    const query q = {capacity, value, size};
    const int *required = kernel->function->required_size, bound = kernel->function->largest_size;
    const size_t sides[] = {(size_t)required[0], (size_t)required[1], (size_t)required[2]};
    switch (what) {
    case CL_KERNEL_WORK_GROUP_SIZE: return ANSWER(q, size_t, (size_t)(bound ? bound : REPORTED_GROUP_SIZE));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer(q, sides, sizeof sides);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return ANSWER(q, size_t, WARP_SIZE);
    case CL_KERNEL_LOCAL_MEM_SIZE: return ANSWER(q, cl_ulong, (cl_ulong)resources_with_arguments(kernel).local_bytes);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return ANSWER(q, cl_ulong, (cl_ulong)kernel->resources.stack_bytes);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_shape(launch *l, const size_t *offset, const size_t *global, const size_t *local) {
    if (l->dimensions < 1 || l->dimensions > 3) return CL_INVALID_WORK_DIMENSION;
    int64_t size = 1;
    for (int axis = 0; axis < 3; axis++) {
        const bool given = axis < l->dimensions;
        const int64_t items = given ? (int64_t)global[axis] : 1, required = l->kernel->required_size[axis];
        if (items <= 0) return CL_INVALID_GLOBAL_WORK_SIZE;
        int64_t side = axis == 0 ? least(items & -items, REPORTED_GROUP_SIZE) : 1;
        if (given && local) side = (int64_t)local[axis];
        if (side <= 0 || side > LARGEST_GROUP || items % side || (required && side != required))
            return CL_INVALID_WORK_GROUP_SIZE;
        l->group_size[axis] = side;
        l->group_count[axis] = items / side;
        l->global_offset[axis] = given && offset ? (int64_t)offset[axis] : 0;
        size *= side;
    }
    if (size > (l->kernel->largest_size ? l->kernel->largest_size : LARGEST_GROUP)) return CL_INVALID_WORK_GROUP_SIZE;
    const bool fits = l->resources.local_bytes <= MOST_LOCAL_BYTES && resident_groups(&l->resources, size) > 0;
    return fits ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

static cl_int gather_arguments(cl_kernel kernel, argument *arguments) {
    for (int k = 0; k < kernel->function->arguments.count; k++) {
        const given_argument *given = &kernel->arguments[k];
        if (!given->is_set) return CL_INVALID_KERNEL_ARGS;
        arguments[k] = (argument){.value = given->value, .local_bytes = given->local_bytes};
        if (!given->buffer) continue;
        if (!is_buffer(given->buffer)) return CL_INVALID_MEM_OBJECT;
        cl_mem whole = given->buffer->parent ? given->buffer->parent : given->buffer;
        arguments[k] = (argument){.buffer = whole->data,
                                  .buffer_bytes = (int64_t)whole->bytes,
                                  .offset = given->buffer->data - whole->data,
                                  .read_only = whole->flags & CL_MEM_READ_ONLY};
    }
    return CL_SUCCESS;
}

static void run(cl_kernel kernel, launch *l) {
    static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER;
    const int64_t profile_rows = setting("TEAMLA_SIM_PROFILE", 0);
    l->units = (int)most(setting("TEAMLA_SIM_UNITS", 1), 1);
    l->finds_races = setting("TEAMLA_SIM_RACES", 1);
    l->is_timed = wants_counts() || profile_rows;
    l->expenses = profile_rows ? allocate((size_t)l->module->length, sizeof(expense)) : NULL;

    pthread_mutex_lock(&device);
    const counts c = run_launch(l);
    record_launch(l->kernel->name, &c);
    if (l->expenses) print_profile(l->module, kernel->program->source, l->expenses, profile_rows);
    pthread_mutex_unlock(&device);
    free(l->expenses);
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                             const size_t *global, const size_t *local, cl_uint count, const cl_event *after,
                             cl_event *event) {
    if (queue->context != kernel->program->context) return CL_INVALID_CONTEXT;
    const int argument_count = kernel->function->arguments.count;
    argument *arguments = allocate((size_t)argument_count, sizeof *arguments);
    launch l = {.module = kernel->program->module,
                .kernel = kernel->function,
                .ptx_path = kernel->program->compiled.ptx_path,
                .resources = resources_with_arguments(kernel),
                .spills = kernel->spills,
                .arguments = arguments,
                .extern_local_bytes = kernel->arguments[argument_count].local_bytes,
                .dimensions = (int)dimensions};
    cl_int code = set_shape(&l, offset, global, local);
    if (code == CL_SUCCESS) code = gather_arguments(kernel, arguments);
    if (code == CL_SUCCESS) run(kernel, &l);
    free(arguments);
    return code == CL_SUCCESS ? complete(queue, event) : code;
}

static cl_int retain_kernel(cl_kernel kernel) { return retain(kernel); }
static cl_int release_kernel(cl_kernel kernel) { return release(kernel); }

void add_kernel_calls(cl_icd_dispatch *calls) {
    calls->clCreateKernel = create_kernel;
    calls->clSetKernelArg = set_argument;
    calls->clGetKernelInfo = get_kernel_info;
    calls->clGetKernelWorkGroupInfo = get_group_info;
    calls->clEnqueueNDRangeKernel = enqueue_kernel;
    calls->clRetainKernel = retain_kernel;
    calls->clReleaseKernel = release_kernel;
}
