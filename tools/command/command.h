// The command line, and the subcommands. Each returns the exit status.
#ifndef TEAMLA_COMMAND_COMMAND_H
#define TEAMLA_COMMAND_COMMAND_H

#include <stdbool.h>
#include <teamla/teamla.h>

typedef struct {
    const char *command, *a, *b, *output, *vectors, *left, *right, *method, *device;
    char *const *operands;  // all that follow the command, and then NULL
    int64_t team;
    tla_type type;  // the precision, as a real type
    double cutoff;  // negative for the default
    bool json, spd, symmetric, transpose, adjoint, no_refine, min_norm, jacobi, quick, list, skip_float, only_complex;
} options;

int run_devices(const options *o);
int run_solve(const options *o);
int run_inv(const options *o);
int run_det(const options *o);
int run_lstsq(const options *o);
int run_eigh(const options *o);
int run_svd(const options *o);
int run_check(const options *o);

// Opens a device by name (NULL for the default), or quits.
tla_context *open_device(const char *name, int64_t team, tla_device_info *info);
// Adds a device's description to the JSON object that is open.
void json_device(const tla_device_info *info);

#endif
