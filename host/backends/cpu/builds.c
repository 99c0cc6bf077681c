#include "builds.h"

#include <stddef.h>

// builds.cmake compiles kernels.c for each of these lists.
#define FOR_ANY_SIZE(F, set, bits) F(set, lanes, bits), F(set, teams, bits)
#define FOR_ALL(F, set, bits)                                                                                        \
    FOR_ANY_SIZE(F, set, bits), F(set, 2, bits), F(set, 3, bits), F(set, 4, bits), F(set, 5, bits), F(set, 6, bits), \
        F(set, 7, bits), F(set, 8, bits)
#define NAME(set, part, bits) teamla_##set##_##part##_##bits
#define DECLARATOR(set, part, bits) NAME(set, part, bits)[]
#define DECLARE(FOR, set) extern const teamla_cpu_kernel FOR(DECLARATOR, set, 32), FOR(DECLARATOR, set, 64)
#define LISTS_OF(FOR, set)                           \
    {                                                \
        {FOR(NAME, set, 32)}, { FOR(NAME, set, 64) } \
    }

#ifdef TEAMLA_SIZED_avx512
DECLARE(FOR_ALL, avx512);
static bool has_avx512(void) { return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"); }
#endif

#ifdef TEAMLA_SIZED_avx2
DECLARE(FOR_ALL, avx2);
static bool has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif

#ifdef TEAMLA_SIZED_portable
#define FOR_PORTABLE FOR_ALL
#else
#define FOR_PORTABLE FOR_ANY_SIZE
#endif
DECLARE(FOR_PORTABLE, portable);
static bool always(void) { return true; }

const teamla_build teamla_builds[] = {
#ifdef TEAMLA_SIZED_avx512
    {"avx512", 64, has_avx512, LISTS_OF(FOR_ALL, avx512)},
#endif
#ifdef TEAMLA_SIZED_avx2
    {"avx2", 32, has_avx2, LISTS_OF(FOR_ALL, avx2)},
#endif
    {"portable", 16, always, LISTS_OF(FOR_PORTABLE, portable)},
    {NULL}};
