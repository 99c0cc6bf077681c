// The platform and its one device, which answer as NVIDIA's driver does for an H100.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static cl_icd_dispatch calls;
static object platform = {.calls = &calls}, device = {.calls = &calls};

cl_device_id the_device(void) { return (cl_device_id)&device; }

int64_t setting(const char *name, int64_t otherwise) {
    const char *text = getenv(name);
    if (!text || !*text) return otherwise;
    char *end = NULL;
    const int64_t value = strtol(text, &end, 10);
    if (*end || value < 0) stop("%s is \"%s\", but must be a number from 0 up", name, text);
    return value;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
    if (platforms && capacity) *platforms = (cl_platform_id)&platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id self, cl_platform_info what, size_t capacity, void *value,
                                size_t *size) {
    const query q = {capacity, value, size};
    switch (what) {
    case CL_PLATFORM_NAME: return answer_text(q, "teamla's simulator of NVIDIA CUDA");
    case CL_PLATFORM_VENDOR: return answer_text(q, "teamla");
    case CL_PLATFORM_VERSION: return answer_text(q, "OpenCL 1.2 CUDA");
    case CL_PLATFORM_PROFILE: return answer_text(q, "FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: return answer_text(q, "cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer_text(q, "SIM");
    default: return CL_INVALID_VALUE;
    }
}

static cl_int get_devices(cl_platform_id self, cl_device_type type, cl_uint capacity, cl_device_id *devices,
                          cl_uint *count) {
    const bool found = type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);
    if (found && devices && capacity) *devices = the_device();
    if (count) *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id self, cl_device_info what, size_t capacity, void *value, size_t *size) {
    const query q = {capacity, value, size};
    const size_t sides[] = {LARGEST_GROUP, LARGEST_GROUP, 64};
    const cl_device_fp_config ieee =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    switch (what) {
    case CL_DEVICE_NAME: return answer_text(q, "simulated H100");
    case CL_DEVICE_VENDOR: return answer_text(q, "NVIDIA Corporation");
    case CL_DRIVER_VERSION: return answer_text(q, compiler_name());
    case CL_DEVICE_VERSION: return answer_text(q, "OpenCL 1.2 CUDA");
    case CL_DEVICE_PROFILE: return answer_text(q, "FULL_PROFILE");
    case CL_DEVICE_OPENCL_C_VERSION: return answer_text(q, "OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS: return answer_text(q, "cl_khr_fp64 cl_nv_compiler_options cl_nv_device_attribute_query");
    case CL_DEVICE_PLATFORM: return ANSWER(q, void *, &platform);
    case CL_DEVICE_PARENT_DEVICE: return ANSWER(q, void *, NULL);
    case CL_DEVICE_TYPE: return ANSWER(q, cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID: return ANSWER(q, cl_uint, 0x10de);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: return ANSWER(q, cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: return ANSWER(q, cl_bool, CL_FALSE);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return ANSWER(q, cl_uint, 1);
    case CL_DEVICE_ADDRESS_BITS: return ANSWER(q, cl_uint, 64);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return ANSWER(q, cl_uint, 2048);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return ANSWER(q, cl_uint, (cl_uint)(1000 * CYCLES_PER_NS));
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(q, cl_uint, (cl_uint)most(setting("TEAMLA_SIM_UNITS", 1), 1));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(q, size_t, LARGEST_GROUP);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return ANSWER(q, cl_uint, COUNT(sides));
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer(q, sides, sizeof sides);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return ANSWER(q, size_t, 4352);
    case CL_DEVICE_LOCAL_MEM_TYPE: return ANSWER(q, cl_device_local_mem_type, CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return ANSWER(q, cl_ulong, MOST_LOCAL_BYTES);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return ANSWER(q, cl_ulong, 4 * LARGEST_BUFFER);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return ANSWER(q, cl_ulong, LARGEST_BUFFER);
    case CL_DEVICE_SINGLE_FP_CONFIG: return ANSWER(q, cl_device_fp_config, ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return ANSWER(q, cl_device_fp_config, ieee);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return ANSWER(q, cl_uint, 9);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return ANSWER(q, cl_uint, 0);
    case CL_DEVICE_REGISTERS_PER_BLOCK_NV: return ANSWER(q, cl_uint, 65536);
    case CL_DEVICE_WARP_SIZE_NV: return ANSWER(q, cl_uint, WARP_SIZE);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int keep_device(cl_device_id self) { return CL_SUCCESS; }

static void *find_extension(cl_platform_id self, const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return __extension__(void *) get_platforms;
    if (strcmp(name, "clGetPlatformInfo") == 0) return __extension__(void *) get_platform_info;
    return strcmp(name, TAKE_COUNTS_NAME) == 0 ? __extension__(void *) take_counts : NULL;
}

static void missing_call(void) { stop("the program made an OpenCL call that this driver does not have"); }

static void add_calls(void) {
    void (*const missing)(void) = missing_call;
    for (size_t at = 0; at < sizeof calls; at += sizeof missing) memcpy((char *)&calls + at, &missing, sizeof missing);
    calls.clGetPlatformInfo = get_platform_info;
    calls.clGetDeviceIDs = get_devices;
    calls.clGetDeviceInfo = get_device_info;
    calls.clRetainDevice = calls.clReleaseDevice = keep_device;
    calls.clGetExtensionFunctionAddressForPlatform = find_extension;
    add_object_calls(&calls);
    add_buffer_calls(&calls);
    add_program_calls(&calls);
    add_kernel_calls(&calls);
}

const cl_icd_dispatch *all_calls(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_calls);
    return &calls;
}

// The loader's way in.
__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name) {
    all_calls();
    return find_extension(NULL, func_name);
}
