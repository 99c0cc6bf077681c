#include "mock.h"

#include <CL/cl_ext.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#define WRAP(function) __typeof__(function) __real_##function, __wrap_##function

mock_record mock;
int64_t platform_listings;
static bool watching;
static disguise device;
static cl_context fresh_context;       // which has no queue yet
static cl_command_queue trials_queue;  // the last that the library made on any other
static cl_kernel gutted;               // the last that was made so

// What the library holds. A handle is there once for each reference.
typedef struct {
    const void *handle;
    int64_t bytes;
    const char *mapped, *mapped_end;
} holding;
static holding holdings[8192];

void watch(void) {
    mock = (mock_record){.code = CL_OUT_OF_RESOURCES};
    watching = true;
}

void unwatch(void) { watching = false; }
void resume_watch(void) { watching = true; }

static bool strikes(const char *function) {
    if (!watching || ++mock.calls != mock.failing) return false;
    mock.failed = function;
    return true;
}

static void *hold(void *handle, size_t bytes) {
    if (!watching || !handle) return handle;
    assert_true(mock.objects < (int64_t)COUNT(holdings));
    holdings[mock.objects++] = (holding){.handle = handle, .bytes = (int64_t)bytes};
    mock.bytes += (int64_t)bytes;
    if (mock.bytes > mock.peak_bytes) mock.peak_bytes = mock.bytes;
    return handle;
}

static bool let_go(const void *handle) {
    for (holding *h = holdings; h < holdings + mock.objects; h++)
        if (h->handle == handle) {
            mock.bytes -= h->bytes;
            *h = holdings[--mock.objects];
            return true;
        }
    return false;
}

// The allocator

#define ALLOCATES(function, bytes, parameters, ...)                                     \
    WRAP(function);                                                                     \
    void *__wrap_##function parameters {                                                \
        return strikes(#function) ? NULL : hold(__real_##function(__VA_ARGS__), bytes); \
    }

ALLOCATES(malloc, bytes, (size_t bytes), bytes)
ALLOCATES(calloc, (count * bytes), (size_t count, size_t bytes), count, bytes)
ALLOCATES(aligned_alloc, bytes, (size_t alignment, size_t bytes), alignment, bytes)

WRAP(free);
void __wrap_free(void *memory) {
    let_go(memory);
    __real_free(memory);
}

WRAP(asprintf);
int __wrap_asprintf(char **text, const char *format, ...) {
    if (strikes("asprintf")) return -1;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(text, format, arguments);  // NOLINT(clang-analyzer-valist.Uninitialized): it is
    va_end(arguments);
    if (length >= 0) hold(*text, (size_t)length);
    return length;
}

WRAP(regcomp);
int __wrap_regcomp(regex_t *compiled, const char *pattern, int flags) {
    return strikes("regcomp") ? REG_ESPACE : __real_regcomp(hold(compiled, 0), pattern, flags);
}

WRAP(regfree);
void __wrap_regfree(regex_t *compiled) {
    let_go(compiled);
    __real_regfree(compiled);
}

static char **stream_text;

WRAP(open_memstream);
FILE *__wrap_open_memstream(char **text, size_t *length) {
    stream_text = text;
    return strikes("open_memstream") ? NULL : hold(__real_open_memstream(text, length), 0);
}

WRAP(fclose);
int __wrap_fclose(FILE *stream) {
    const bool in_memory = let_go(stream);
    const int result = __real_fclose(stream);
    if (in_memory) hold(*stream_text, 0);
    return strikes("fclose") ? EOF : result;
}

// OpenCL

#define FALLIBLE(function, parameters, ...) \
    WRAP(function);                         \
    cl_int __wrap_##function parameters { return strikes(#function) ? mock.code : __real_##function(__VA_ARGS__); }
#define QUERIES(function, type)                                                                                 \
    FALLIBLE(function, (type object, cl_uint what, size_t capacity, void *answer, size_t *bytes), object, what, \
             capacity, answer, bytes)
#define RETAINS(function, type) FALLIBLE(function, (type object), hold(object, 0))
#define RELEASES(function, type) \
    WRAP(function);              \
    cl_int __wrap_##function(type object) { return __real_##function(released(object)); }

static void *refuse(cl_int *code, cl_int why) {
    if (code) *code = why;
    return NULL;
}

static void *released(void *object) {
    if (!let_go(object) && watching) fail_with("the library released an OpenCL object that it does not hold");
    if (object == trials_queue) trials_queue = NULL;
    return object;
}

// A pretended platform and its device are both the address of their disguise.
static const disguise *machine;
static size_t machine_size;
static cl_device_id real_device;

void pretend_machine(tla_context *ctx, const disguise *devices, size_t count) {
    real_device = device_of(ctx).id;
    machine = devices;
    machine_size = count;
}

static const disguise *pretended(const void *handle) {
    for (size_t i = 0; i < machine_size; i++)
        if (handle == &machine[i]) return &machine[i];
    return NULL;
}

static cl_device_id real_id(cl_device_id id) { return pretended(id) ? real_device : id; }

// clang-format off
FALLIBLE(clGetProgramBuildInfo, (cl_program program, cl_device_id id, cl_uint what, size_t capacity, void *answer,
                                 size_t *bytes), program, id, what, capacity, answer, bytes)
QUERIES(clGetCommandQueueInfo, cl_command_queue)
QUERIES(clGetMemObjectInfo, cl_mem)
RETAINS(clRetainContext, cl_context)
RETAINS(clRetainCommandQueue, cl_command_queue)
RELEASES(clReleaseContext, cl_context)
RELEASES(clReleaseCommandQueue, cl_command_queue)
RELEASES(clReleaseProgram, cl_program)
RELEASES(clReleaseKernel, cl_kernel)
RELEASES(clReleaseMemObject, cl_mem)
// clang-format on

WRAP(clCreateContext);
cl_context __wrap_clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
                                  void (*notify)(const char *, const void *, size_t, void *), void *data,
                                  cl_int *code) {
    if (strikes("clCreateContext")) return refuse(code, mock.code);
    return fresh_context =
               hold(__real_clCreateContext(properties, count, (cl_device_id[]){real_id(*ids)}, notify, data, code), 0);
}

WRAP(clCreateCommandQueue);
cl_command_queue __wrap_clCreateCommandQueue(cl_context opencl, cl_device_id id, cl_command_queue_properties properties,
                                             cl_int *code) {
    if (strikes("clCreateCommandQueue")) return refuse(code, mock.code);
    cl_command_queue queue = hold(__real_clCreateCommandQueue(opencl, real_id(id), properties, code), 0);
    if (opencl != fresh_context) trials_queue = queue;
    fresh_context = NULL;
    return queue;
}

WRAP(clGetPlatformIDs);
cl_int __wrap_clGetPlatformIDs(cl_uint capacity, cl_platform_id *ids, cl_uint *count) {
    platform_listings++;
    if (strikes("clGetPlatformIDs")) return mock.code;
    if (!machine) return __real_clGetPlatformIDs(capacity, ids, count);
    for (*count = 0; *count < machine_size; ++*count) ids[*count] = (cl_platform_id)&machine[*count];
    return CL_SUCCESS;
}

WRAP(clGetPlatformInfo);
cl_int __wrap_clGetPlatformInfo(cl_platform_id id, cl_platform_info what, size_t capacity, void *answer,
                                size_t *bytes) {
    if (strikes("clGetPlatformInfo")) return mock.code;
    return pretended(id) ? CL_INVALID_PLATFORM : __real_clGetPlatformInfo(id, what, capacity, answer, bytes);
}

WRAP(clGetDeviceIDs);
cl_int __wrap_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *ids,
                             cl_uint *count) {
    if (strikes("clGetDeviceIDs")) return mock.code;
    if (!pretended(platform)) return __real_clGetDeviceIDs(platform, type, capacity, ids, count);
    *ids = (cl_device_id)platform;
    *count = 1;
    return pretended(platform)->listing_fails ? CL_INVALID_VALUE : CL_SUCCESS;
}

WRAP(clGetDeviceInfo);
cl_int __wrap_clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t capacity, void *answer, size_t *bytes) {
    if (strikes("clGetDeviceInfo")) return mock.code;
    const disguise *d = pretended(id) ? pretended(id) : &device;
    cl_int code = CL_SUCCESS;
    if (what == CL_DEVICE_LOCAL_MEM_SIZE && d->queries_fail)
        code = CL_INVALID_DEVICE;
    else if (what == CL_DEVICE_TYPE && d->gpu)
        *(cl_device_type *)answer = CL_DEVICE_TYPE_GPU;
    else if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && d->largest_buffer)
        *(int64_t *)answer = d->largest_buffer;
    else if (what == CL_DEVICE_GLOBAL_MEM_SIZE && d->memory)
        *(int64_t *)answer = d->memory;
    else if (what == CL_DEVICE_MAX_COMPUTE_UNITS && d->units)
        *(cl_uint *)answer = d->units;
    else if (what == CL_DEVICE_EXTENSIONS && (d->gpu || d->nvidia))
        snprintf(answer, capacity, "%s %s %s", d->nvidia ? "cl_nv_device_attribute_query" : "",
                 d->nv_options ? "cl_nv_compiler_options" : "", d->no_double ? "" : "cl_khr_fp64");
    else if (what == CL_DEVICE_NAME && d->name)
        snprintf(answer, capacity, "%s", d->name);
    else if (what == CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV && d->nvidia)
        *(cl_bool *)answer = d->watchdog;
    else if ((what == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV || what == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) &&
             d->nvidia)
        *(cl_uint *)answer = 0;
    else if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        *(cl_bool *)answer = d->integrated;
    else if ((what == CL_DEVICE_AVAILABLE && d->unavailable) ||
             (what == CL_DEVICE_COMPILER_AVAILABLE && d->no_compiler))
        *(cl_bool *)answer = CL_FALSE;
    else
        code = __real_clGetDeviceInfo(real_id(id), what, capacity, answer, bytes);
    return code;
}

WRAP(statvfs);
int __wrap_statvfs(const char *restrict path, struct statvfs *restrict disk) {
    const int result = __real_statvfs(path, disk);
    if (device.full_disk) disk->f_bfree = disk->f_bavail = 100;
    return result;
}

WRAP(clGetKernelWorkGroupInfo);
cl_int __wrap_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id id, cl_uint what, size_t capacity, void *answer,
                                       size_t *bytes) {
    if (strikes("clGetKernelWorkGroupInfo")) return mock.code;
    const cl_int code = __real_clGetKernelWorkGroupInfo(kernel, id, what, capacity, answer, bytes);
    if (what == CL_KERNEL_WORK_GROUP_SIZE && device.kernel_team) *(size_t *)answer = device.kernel_team;
    return code;
}

tla_context *open_disguised(tla_context *ctx, disguise how) {
    static const char variable[] = "TEAMLA_BUILD_OPTIONS", guard[] = "TEAMLA_CHECK_KERNELS";
    if (how.gpu) how.options = "-cl-opt-disable";  // the library cannot tell that this GPU is PoCL
    if (how.options) setenv(variable, how.options, 1);
    if (!how.guarded && (how.idle || (how.largest_buffer && how.largest_buffer < 1 << 20))) setenv(guard, "0", 1);
    device = how;
    gutted = NULL;
    tla_context *disguised = NULL;
    assert_ok(tla_queue(ctx) ? tla_adopt(&disguised, tla_queue(ctx)) : tla_open(&disguised, "host"));
    if (how.options) unsetenv(variable);
    unsetenv(guard);
    return disguised;
}

// Programs

static struct {
    cl_program program;
    char options[512];
} kept[64];
static size_t kept_count;
static bool keeping;
static cl_program stand_in;  // for the program that was built last
static bool is_gutted;       // likewise

void keep_programs(bool keep) {
    while (kept_count > 0) __real_clReleaseProgram(kept[--kept_count].program);
    keeping = keep;
}

WRAP(clCreateProgramWithSource);
cl_program __wrap_clCreateProgramWithSource(cl_context opencl, cl_uint count, const char **texts, const size_t *lengths,
                                            cl_int *code) {
    if (strikes("clCreateProgramWithSource")) return refuse(code, mock.code);
    assert_true(count == 1 && !lengths);
    const char *unfusing = "#ifdef UNFUSED\n#undef fma\n#define fma(a, b, c) ((a) * (b) * 1 + (c))\n#endif\n";
    const char *parts[] = {device.unfused ? unfusing : "", device.idle ? "__kernel void tla_batch(void) {}" : *texts};
    return hold(__real_clCreateProgramWithSource(opencl, COUNT(parts), parts, NULL, code), 0);
}

static bool builds_kernel(const char *options, const char *start_of_name) {
    const char *entry = strstr(options, "tla_group_");
    return start_of_name && entry && strncmp(entry + strlen("tla_group_"), start_of_name, strlen(start_of_name)) == 0;
}

WRAP(clBuildProgram);
cl_int __wrap_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
                             void (*notify)(cl_program, void *), void *data) {
    if (strikes("clBuildProgram")) return mock.code;
    mock.builds++;
    mock.limited_builds += strstr(options, "-cl-nv-") != NULL;
    stand_in = NULL;
    is_gutted = builds_kernel(options, device.gutted);
    char planted[sizeof kept->options];
    snprintf(planted, sizeof planted, "%s -DUNFUSED", options);
    if (builds_kernel(options, device.unfused)) options = planted;
    if (device.idle) options = "";
    for (size_t i = 0; i < kept_count; i++)
        if (strcmp(kept[i].options, options) == 0) stand_in = kept[i].program;
    if (stand_in) return CL_SUCCESS;
    const cl_int code = __real_clBuildProgram(program, count, ids, options, notify, data);
    if (code == CL_SUCCESS && keeping && kept_count < COUNT(kept)) {
        clRetainProgram(program);
        kept[kept_count].program = program;
        snprintf(kept[kept_count++].options, sizeof kept->options, "%s", options);
    }
    return code;
}

WRAP(clCreateKernel);
cl_kernel __wrap_clCreateKernel(cl_program program, const char *name, cl_int *code) {
    if (strikes("clCreateKernel")) return refuse(code, mock.code);
    cl_kernel kernel = hold(__real_clCreateKernel(stand_in ? stand_in : program, name, code), 0);
    if (is_gutted) gutted = kernel;
    return kernel;
}

// Buffers

// In a disguise with a vast largest buffer, the driver hears of only the start of mapped memory. PoCL does not check
// more.
static size_t admitted(size_t bytes) {
    const size_t most = 1 << 20;
    return device.largest_buffer > (int64_t)1 << 40 && bytes > most ? most : bytes;
}

WRAP(clCreateBuffer);
cl_mem __wrap_clCreateBuffer(cl_context opencl, cl_mem_flags flags, size_t bytes, void *data, cl_int *code) {
    if (strikes("clCreateBuffer")) return refuse(code, mock.code);
    if (!watching) return __real_clCreateBuffer(opencl, flags, bytes, data, code);
    if (device.largest_buffer && (int64_t)bytes > device.largest_buffer) return refuse(code, CL_INVALID_BUFFER_SIZE);
    if (!(flags & CL_MEM_USE_HOST_PTR)) return hold(__real_clCreateBuffer(opencl, flags, bytes, data, code), bytes);

    const char *start = data, *end = start + bytes;
    for (const holding *h = holdings; h < holdings + mock.objects; h++)
        if (h->mapped && h->mapped < end && start < h->mapped_end) fail_with("two buffers lie on the same host memory");
    // Intel's runtime copies what is mapped read-only.
    if (device.copies || flags & CL_MEM_READ_ONLY) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    cl_mem buffer = hold(__real_clCreateBuffer(opencl, flags, admitted(bytes), data, code), 0);
    if (buffer) holdings[mock.objects - 1] = (holding){buffer, 0, start, end};
    return buffer;
}

WRAP(clEnqueueReadBuffer);
cl_int __wrap_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                                  void *data, cl_uint count, const cl_event *events, cl_event *event) {
    if (strikes("clEnqueueReadBuffer")) return mock.code;
    mock.waits += blocks;
    return __real_clEnqueueReadBuffer(queue, buffer, blocks, offset, admitted(bytes), data, count, events, event);
}

WRAP(clEnqueueWriteBuffer);
cl_int __wrap_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                                   const void *data, cl_uint count, const cl_event *events, cl_event *event) {
    if (strikes("clEnqueueWriteBuffer")) return mock.code;
    mock.waits += blocks;
    return __real_clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, data, count, events, event);
}

WRAP(clFlush);
cl_int __wrap_clFlush(cl_command_queue queue) {
    mock.flushes += queue != trials_queue;
    return strikes("clFlush") ? mock.code : __real_clFlush(queue);
}

// A real failure leaves nothing running either.
WRAP(clFinish);
cl_int __wrap_clFinish(cl_command_queue queue) {
    mock.waits += queue != trials_queue;
    const cl_int code = __real_clFinish(queue);
    return strikes("clFinish") ? mock.code : code;
}

// Launches

static tla_job job;
static cl_mem arguments[TLA_MAX_OPERANDS];

WRAP(clSetKernelArg);
cl_int __wrap_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value) {
    if (strikes("clSetKernelArg")) return mock.code;
    memcpy(index == 0 ? (void *)&job : &arguments[index - 1], value, bytes);
    return device.idle ? CL_SUCCESS : __real_clSetKernelArg(kernel, index, bytes, value);
}

static cl_mem root_of(cl_mem buffer) {
    cl_mem parent = NULL;
    __real_clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    return parent ? parent : buffer;
}

static void count_launch(int64_t groups) {
    mock.launches++;
    mock.groups += groups;
    if (job.batch > mock.most_matrices) mock.most_matrices = job.batch;
    if (job.chunk > mock.longest_chunk) mock.longest_chunk = job.chunk;
    if (job.batch < mock.fewest_matrices) mock.fewest_matrices = job.batch;
}

WRAP(clEnqueueNDRangeKernel);
cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                     const size_t *global, const size_t *local, cl_uint count, const cl_event *events,
                                     cl_event *event) {
    if (strikes("clEnqueueNDRangeKernel")) return mock.code;
    if (*global == 0 || *global % *local != 0 || (device.kernel_team && *local > device.kernel_team))
        return CL_INVALID_WORK_GROUP_SIZE;
    FOR_EACH (a, arguments)
        FOR_EACH (b, arguments)
            if (*a && *b && *a != *b && root_of(*a) == root_of(*b))
                fail_with("a kernel reaches one buffer through two objects");
    if (queue != trials_queue)
        count_launch((int64_t)(*global / *local));
    else
        mock.trial_launches++;
    if (device.idle || kernel == gutted) return CL_SUCCESS;
    return __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, events, event);
}
