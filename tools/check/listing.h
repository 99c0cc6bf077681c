// Where an open context's device is among those that tla_describe_device lists.
#ifndef TEAMLA_TOOLS_LISTING_H
#define TEAMLA_TOOLS_LISTING_H

#include <stdbool.h>
#include <teamla/teamla.h>

static inline bool is_cuda(const tla_device_info *device) { return device->kind != TLA_DEVICE_HOST && !device->id; }
// For a GPU's name, which is the same under OpenCL.
static inline const char *cuda_suffix(const tla_device_info *device) { return is_cuda(device) ? " by CUDA" : ""; }

// `name` is what tla_open was given, which alone tells CUDA's devices of one model apart. A failure ends the program.
int64_t listed_index(const tla_device_info *opened, const char *name);
int cuda_ordinal(const tla_device_info *opened, const char *name);

#endif
