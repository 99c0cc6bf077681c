// What every part of the simulator needs: a way to stop, and memory that cannot fail.
#ifndef TEAMLA_SIM_BASE_H
#define TEAMLA_SIM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Ends the process, so that no caller can overlook a finding.
__attribute__((format(printf, 1, 2))) _Noreturn void stop(const char *format, ...);

void *allocate(size_t count, size_t size);  // zeroed
// Makes space for one more zeroed element in an array that has only ever grown this way.
void *grown(void *array, int count, size_t size);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t round_up(int64_t a, int64_t multiple) { return (a + multiple - 1) / multiple * multiple; }

#endif
