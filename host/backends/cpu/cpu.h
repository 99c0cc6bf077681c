// The CPU back end, whose device is "host": the kernels compiled as C ahead of time, on all cores.
#ifndef TEAMLA_BACKENDS_CPU_H
#define TEAMLA_BACKENDS_CPU_H

#include "../../core/backend.h"

extern const teamla_backend teamla_cpu_backend;

#endif
