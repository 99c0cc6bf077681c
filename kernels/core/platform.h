// What differs between OpenCL C, CUDA and C. Each language's file defines:
//
//   TLA_OPENCL, TLA_CPU_TARGET, TLA_HAS_F64   what is being compiled, as 0 or 1
//   TLA_GLOBAL, TLA_LOCAL, TLA_SHARED         a pointer's address spaces, and how local memory is declared
//   TLA_FUNCTION, TLA_INLINE, TLA_ANYWHERE    a large function, a small one, and one that a host may call too
//   TLA_ALWAYS_INLINE                         one so small that no build gains by a call
//   TLA_MUL, TLA_FMA, TLA_ROOT                arithmetic that rounds once, after TLA_NO_CONTRACTION
//   TLA_MAKE(type){...}                       a value of a struct type
//   TLA_UNROLL, TLA_ROLLED, TLA_ASSERT, TLA_LEADING_ZEROS, tla_long
//   tla_own_rank, tla_group_size, tla_barrier
//
// Every function is static, so a routine that is not called costs a build only its parsing.
#ifndef TEAMLA_CORE_PLATFORM_H
#define TEAMLA_CORE_PLATFORM_H

#ifdef __OPENCL_C_VERSION__
#include "platform/opencl.h"
#elif defined(__CUDACC__)
#include "platform/cuda.h"
#else
#include "platform/c.h"
#endif

// A CPU has one address space, so the library's own kernels need only one copy of each function there.
#if defined(TLA_ONLY) && TLA_CPU_TARGET && !(defined(TLA_COOPERATIVE) && TLA_COOPERATIVE)
#define TLA_ONE_SPACE 1
#undef TLA_LOCAL
#define TLA_LOCAL TLA_GLOBAL
#else
#define TLA_ONE_SPACE 0
#endif

#if TLA_CPU_TARGET
// Makes a variable's value unknown to the optimiser. PoCL shares one __local array among all work-groups once the
// array's address has been propagated into a static function, so every such address passes through here.
#define TLA_HIDE(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")
#else
#define TLA_HIDE(variable) (void)(variable)
#endif

// The library's kernels for the smallest matrices are built for one size, TLA_N, and keep them in registers. A
// user asks for the same with TLA_UNROLL_LANES.
// With the plain pragma, PoCL unrolls a function's loops in part before it is inlined and their bounds are known.
#if (defined(TLA_N) || defined(TLA_UNROLL_LANES)) && TLA_OPENCL && TLA_CPU_TARGET
#define TLA_UNROLL_SMALL _Pragma("clang loop unroll(full)")
#elif defined(TLA_N) || defined(TLA_UNROLL_LANES)
#define TLA_UNROLL_SMALL TLA_UNROLL
#else
#define TLA_UNROLL_SMALL
#endif

// A loop down one lane. With AVX-512, Clang would make gathers and scatters of it, which are slower.
#if defined(__clang__) && TLA_CPU_TARGET
#define TLA_SCALAR_LOOP _Pragma("clang loop vectorize(disable)")
#else
#define TLA_SCALAR_LOOP
#endif

// A large one-thread function. Inlined, it can keep a small matrix in registers. Where a CPU's lanes take any size,
// that gains nothing, and each call would be compiled again.
#if TLA_ONE_SPACE && !defined(TLA_N)
#define TLA_LANE_FUNCTION TLA_FUNCTION
#define TLA_LANES_IN_MEMORY 1
#else
#define TLA_LANE_FUNCTION TLA_INLINE
#define TLA_LANES_IN_MEMORY 0
#endif

// An `if` around something that holds barriers. PoCL compiles all that follows such an `if` twice, so a few in a row
// multiply its time. It does not do so after a loop.
#if TLA_OPENCL && TLA_CPU_TARGET && defined(TLA_COOPERATIVE) && TLA_COOPERATIVE
#define TLA_WHEN(condition) for (bool tla_is_due = (condition); tla_is_due; tla_is_due = false)
#else
#define TLA_WHEN(condition) if (condition)
#endif

#define TLA_PASTE(a, b) a##b
#define TLA_JOIN(a, b) TLA_PASTE(a, b)

TLA_INLINE int tla_min(int a, int b) { return a < b ? a : b; }
TLA_INLINE int tla_max(int a, int b) { return a > b ? a : b; }
TLA_INLINE int tla_clamp(int x, int low, int high) { return tla_min(tla_max(x, low), high); }
TLA_INLINE int tla_ceil_div(int a, int b) { return (a + b - 1) / b; }
TLA_INLINE int tla_round_up(int a, int multiple) { return tla_ceil_div(a, multiple) * multiple; }

#endif
