// What the benchmark's processes need from the operating system. A failure here ends the process.
#ifndef BENCH_SYSTEM_H
#define BENCH_SYSTEM_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

double seconds_on(clockid_t clock);

// Page-aligned, and not cleared.
void *allocate_pages(size_t bytes);

// What the machine has free, within its container's limit.
double free_host_bytes(void);

// The cores that this process may use, and a way to keep it to `count` of them.
int usable_cores(void);
void keep_to_cores(int first, int count);

// Shares [0, count) out among the usable cores, and adds up what the parts return. No thread outlives the call.
typedef int64_t part_function(const void *data, int64_t begin, int64_t end);
int64_t in_parallel(int64_t count, part_function *function, const void *data);

#endif
