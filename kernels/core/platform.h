// What differs between OpenCL C and C, and between compilers.

#if defined(__FAST_RELAXED_MATH__) || defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "teamla needs IEEE arithmetic: build without fast-math and finite-math options"
#endif

#ifdef __OPENCL_C_VERSION__

#define TLA_OPENCL 1
#define TLA_GLOBAL __global
#define TLA_LOCAL __local
#define TLA_NO_CONTRACTION _Pragma("OPENCL FP_CONTRACT OFF")
#define TLA_UNROLL _Pragma("unroll")
typedef long tla_long;

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define TLA_HAS_F64 1
#else
#define TLA_HAS_F64 0
#endif

#else

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TLA_OPENCL 0
#define TLA_GLOBAL
#define TLA_LOCAL
#define TLA_HAS_F64 1
typedef int64_t tla_long;

#ifdef __clang__
#define TLA_NO_CONTRACTION _Pragma("STDC FP_CONTRACT OFF")
#define TLA_UNROLL _Pragma("unroll")
#else
#define TLA_NO_CONTRACTION  // GCC has no such pragma, and needs none: no product here is ever an operand of + or -
#define TLA_UNROLL _Pragma("GCC unroll 16")
#endif

#endif

#if !TLA_OPENCL || defined(__x86_64__) || defined(__aarch64__)
#define TLA_CPU_TARGET 1
// Makes a variable's value unknown to the optimiser. PoCL shares one __local array among all work-groups once the
// array's address has been propagated into a static function, so every such address passes through here.
#define TLA_HIDE(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")
#define TLA_PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#define TLA_PREFETCH_FAR(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)  // not to the first level
#else
#define TLA_CPU_TARGET 0
#define TLA_HIDE(variable) (void)(variable)
#define TLA_PREFETCH(address) (void)(address)
#define TLA_PREFETCH_FAR(address) (void)(address)
#endif

// The library's kernels for the smallest matrices are built for one size, TLA_N, and keep them in registers.
#ifdef TLA_N
#define TLA_UNROLL_SMALL TLA_UNROLL
#else
#define TLA_UNROLL_SMALL
#endif

// Everything is static, so a routine that is not called costs a build only its parsing.
#ifdef TLA_INLINE_ALL  // Mesa lets a function's changes to a struct that was passed by value reach its caller
#define TLA_FUNCTION static inline __attribute__((always_inline, unused))
#elif TLA_OPENCL
// PoCL compiles whatever is inlined in a kernel three times, and on a GPU an inlined engine spills registers.
#define TLA_FUNCTION static __attribute__((noinline, unused))
#else
#define TLA_FUNCTION static __attribute__((unused))
#endif
// A CPU runs the cooperative code only to check it, and PoCL's time to compile a function that holds barriers grows
// much faster than the function. So there, whatever has no barrier stays a call.
#if TLA_OPENCL && TLA_CPU_TARGET && defined(TLA_COOPERATIVE) && TLA_COOPERATIVE
#define TLA_INLINE TLA_FUNCTION
#elif !TLA_OPENCL && (!defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__))
#define TLA_INLINE static __attribute__((unused))  // a build for debugging would only take longer
#else
#define TLA_INLINE static inline __attribute__((always_inline, unused))
#endif

#define TLA_PASTE(a, b) a##b
#define TLA_JOIN(a, b) TLA_PASTE(a, b)

TLA_INLINE int tla_min(int a, int b) { return a < b ? a : b; }
TLA_INLINE int tla_max(int a, int b) { return a > b ? a : b; }
TLA_INLINE int tla_clamp(int x, int low, int high) { return tla_min(tla_max(x, low), high); }
TLA_INLINE int tla_ceil_div(int a, int b) { return (a + b - 1) / b; }
TLA_INLINE int tla_round_up(int a, int multiple) { return tla_ceil_div(a, multiple) * multiple; }
