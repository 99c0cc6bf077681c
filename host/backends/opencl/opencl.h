// The OpenCL back end. All but its table is for this folder alone.
#ifndef TEAMLA_BACKENDS_OPENCL_H
#define TEAMLA_BACKENDS_OPENCL_H

#include "../../core/error.h"
#include "../../core/runner.h"

#define POCL_PLATFORM "Portable Computing Language"
#define POCL_CACHE_ADVICE "PoCL needs a cache folder that it can write to, with free space: set POCL_CACHE_DIR to one"

extern const teamla_backend teamla_opencl_backend;

// What only this back end needs to know of a device.
typedef struct {
    cl_platform_id platform;
    cl_device_fp_config f32;
    bool is_pocl, is_mesa, is_llvmpipe;
    bool takes_nv_options;  // PoCL's CUDA device answers NVIDIA's queries, but refuses its options
} teamla_driver;

// A runner's state.
typedef struct {
    teamla_driver driver;
    cl_context context;
    cl_command_queue queue;
    char *options[2];  // for the compiler: [cooperative]
} teamla_opencl;

static inline teamla_opencl *opencl_of(const teamla_runner *runner) { return runner->state; }

// backend.c: an OpenCL function's code as a status, with a message for a failure.
void teamla_explain_opencl(cl_int code, const char *function);

static inline tla_status teamla_status_of(cl_int code, const char *function) {
    if (code == CL_SUCCESS) return TLA_OK;
    teamla_explain_opencl(code, function);
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? TLA_OUT_OF_MEMORY
                                                                                     : TLA_DEVICE_ERROR;
}
#define OPENCL(function, ...) teamla_status_of(function(__VA_ARGS__), #function)

// devices.c
void teamla_list_opencl(teamla_search *search);
tla_status teamla_examine_device(cl_device_id id, teamla_device *device, teamla_driver *driver);

// options.c
// Sets the state's options, which `close` frees.
tla_status teamla_choose_options(const teamla_runner *runner);
// Fails with `status` if the options, which come from `origin` and may be null, ask for fast math. Not every such
// option defines a macro by which kernel.h could refuse it.
tla_status teamla_refuse_fast_math(const char *options, const char *origin, tla_status status);

// programs.c
// Builds a source that may include kernel.h, with the options of a profile and then some more.
tla_status teamla_build_source(const teamla_runner *runner, const char *source, bool with_complex, const char *profile,
                               const char *more, cl_program *out);
tla_status teamla_build_kernel(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel);

// resources.c: drivers and their compilers end the process when address space or their cache's disk runs out.
bool teamla_can_start_drivers(void);
// A context's first build loads the compiler's libraries too.
tla_status teamla_check_build_resources(const teamla_driver *driver, bool first);

#endif
