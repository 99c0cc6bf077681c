#include "../core/backend.h"

extern const teamla_backend teamla_opencl_backend, teamla_cuda_backend, teamla_cpu_backend;

const teamla_backend *const teamla_backends[] = {&teamla_opencl_backend, &teamla_cuda_backend, &teamla_cpu_backend,
                                                 NULL};
