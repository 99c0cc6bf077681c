// The jobs without teamla. Each is a part_function of ../system.h, which does the items [begin, end) of its data.
#ifndef JOBS_RIVALS_H
#define JOBS_RIVALS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The data is a `filters`.
int64_t filter_roots_with_eigen(const void *data, int64_t begin, int64_t end);
int64_t filter_covariances_with_eigen(const void *data, int64_t begin, int64_t end);

// The data is a `kkt_systems`.
int64_t solve_kkt_with_eigen(const void *data, int64_t begin, int64_t end);

// The data points to the address of the regulators.
int64_t recurse_with_eigen(const void *data, int64_t begin, int64_t end);

// The data is a `cells`.
int64_t integrate_with_plain_lu(const void *data, int64_t begin, int64_t end);
int64_t integrate_with_eigen(const void *data, int64_t begin, int64_t end);

#ifdef __cplusplus
}
#endif

#endif
