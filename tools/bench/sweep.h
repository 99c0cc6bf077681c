// Times the rows again for each change of one parameter of the device's profile (kernels/core/profile/).
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "report.h"

typedef struct {
    const char *defines;  // NULL after the last
    int64_t team;
} setting;

const setting *sweep_settings(const options *o, const tla_device_info *device);
// NULL, with a warning, if the device cannot run the setting's team.
tla_context *open_with_setting(const options *o, const setting *s);

void sweep(const bench *b, row_list list, report *r);

#endif
