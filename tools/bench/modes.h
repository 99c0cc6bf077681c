// What the benchmark does beside racing a peer on each row.
#ifndef BENCH_MODES_H
#define BENCH_MODES_H

#include "report.h"

// passes.c: the gradients or the functions of matrices, if selected, each beside the call that it is judged by.
void compare_passes(const bench *b, report *r);

// ragged.c: a ragged batch against the same matrices in a uniform batch for each size.
void measure_ragged(const bench *b, report *r);

// room.c: on a GPU, cuts the batches that the user left open to the memory at hand. Ends the process for any other row
// that does not fit.
void fit_rows(const bench *b, row_list list);

// sweep.c: the rows again, for each change of one parameter of the device's profile (kernels/core/profile/).
void sweep(const bench *b, row_list list, report *r);

typedef struct {
    const char *defines;  // NULL after the last
    int64_t team;
} setting;

const setting *sweep_settings(const options *o, const tla_device_info *device);
// NULL, with a warning, if the device cannot run the setting's team.
tla_context *open_with_setting(const options *o, const setting *s);

// precompile.c: a driver compiles one kernel at a time, but keeps each in a cache on disk, which other processes can
// fill. This makes a small call for each row in `o->jobs` processes. The caller must not have used a driver yet.
void precompile(const options *o);

#endif
