#include "builds.h"

#include <stddef.h>

// builds.cmake compiles kernels.c for each of these lists.
#define FOR_ANY_SIZE(F, set, type) F(set, lanes, type), F(set, teams, type)
#define FOR_SMALLEST(F, set, type) FOR_ANY_SIZE(F, set, type), F(set, 2, type), F(set, 3, type), F(set, 4, type)
#define FOR_ALL(F, set, type) \
    FOR_SMALLEST(F, set, type), F(set, 5, type), F(set, 6, type), F(set, 7, type), F(set, 8, type)
#define NAME(set, part, type) teamla_##set##_##part##_##type
#define DECLARATOR(set, part, type) NAME(set, part, type)[]

// Each takes the lists of the real types, and those of the complex ones.
#define DECLARE(REAL, COMPLEX, set)                                                        \
    extern const teamla_cpu_kernel REAL(DECLARATOR, set, f32), REAL(DECLARATOR, set, f64), \
        COMPLEX(DECLARATOR, set, c64), COMPLEX(DECLARATOR, set, c128)
// clang-format off
#define LISTS_OF(REAL, COMPLEX, set) \
    {{{REAL(NAME, set, f32)}, {REAL(NAME, set, f64)}}, {{COMPLEX(NAME, set, c64)}, {COMPLEX(NAME, set, c128)}}}
// clang-format on

#ifdef TEAMLA_SIZED_avx512
DECLARE(FOR_ALL, FOR_SMALLEST, avx512);
static bool has_avx512(void) { return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"); }
#endif

#ifdef TEAMLA_SIZED_avx2
DECLARE(FOR_ALL, FOR_SMALLEST, avx2);
static bool has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif

#ifdef TEAMLA_SIZED_portable
#define PORTABLE_REAL FOR_ALL
#define PORTABLE_COMPLEX FOR_SMALLEST
#else
#define PORTABLE_REAL FOR_ANY_SIZE
#define PORTABLE_COMPLEX FOR_ANY_SIZE
#endif
DECLARE(PORTABLE_REAL, PORTABLE_COMPLEX, portable);
static bool always(void) { return true; }

const teamla_build teamla_builds[] = {
#ifdef TEAMLA_SIZED_avx512
    {"avx512", has_avx512, LISTS_OF(FOR_ALL, FOR_SMALLEST, avx512)},
#endif
#ifdef TEAMLA_SIZED_avx2
    {"avx2", has_avx2, LISTS_OF(FOR_ALL, FOR_SMALLEST, avx2)},
#endif
    {"portable", always, LISTS_OF(PORTABLE_REAL, PORTABLE_COMPLEX, portable)},
    {NULL}};
