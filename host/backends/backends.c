#include "cpu/cpu.h"
#include "opencl/opencl.h"

const teamla_backend *const teamla_backends[] = {&teamla_opencl_backend, &teamla_cpu_backend, NULL};
