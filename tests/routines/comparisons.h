// Runs the registry's routines in other ways than the CPU back end's team form, and compares with that.
#ifndef TEAMLA_TEST_COMPARISONS_H
#define TEAMLA_TEST_COMPARISONS_H

#include "oracle.h"
#include "problems.h"

// The outputs that `expected` has: the same bits, or within the bound on a device that does not promise them.
void assert_same_results(tla_context *ctx, const problem *actual, const problem *expected);
// As use_launch, for one routine. The lanes of bands take any n, and have no kernels for sizes of their own.
bool use_launch_for(tla_context *ctx, launch how, routine r, int64_t n);
// In each launch that the device has.
void compare_launches(tla_context *ctx, problem p, const launch *launches, size_t count);
// On a mixed problem of this size, for each routine in a list like "lu qr", or for all if it is NULL.
// It releases all arrays.
void compare_routines(tla_context *ctx, const char *names, tla_type type, problem_size size, const launch *launches,
                      size_t count);
// Likewise for the routines on bands, where `size.m` is about n plus twice the width.
void compare_bands(tla_context *ctx, tla_type type, problem_size size, const launch *launches, size_t count);

// Every entry of this factor is 2, and any early write to the matrix spoils it.
void check_cholesky_in_place(tla_context *ctx, tla_type type);

#endif
