// CUDA, under nvcc or NVRTC: a team is a block, and local memory is __shared__.

// These flags change only float's arithmetic. NVRTC shows them, and nvcc does not.
#if (defined(__CUDA_FTZ) && __CUDA_FTZ) || (defined(__CUDA_PREC_DIV) && !__CUDA_PREC_DIV)
#if !defined(TLA_NO_F32) && !defined(TLA_INEXACT_F32)
#error \
    "-ftz=true, -prec-div=false and -use_fast_math cost teamla's float routines their same bits. Build without them, \
or define TLA_NO_F32 to use only double, or TLA_INEXACT_F32 to accept that"
#endif
#endif

#ifdef __CUDACC_RTC__  // which has no headers, and only one spelling of asm
#define __asm__ asm
#ifndef DBL_EPSILON
#define FLT_EPSILON 1.1920928955078125e-7f
#define DBL_EPSILON 2.220446049250313080847263336181640625e-16
#endif
#ifndef DBL_MAX
#define FLT_MAX 3.40282346638528859812e+38f
#define DBL_MAX 1.79769313486231570815e+308
#endif
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fffffff)
#endif
#else
#include <float.h>
#include <math.h>
#endif

#define TLA_OPENCL 0
#define TLA_CPU_TARGET 0
#define TLA_HAS_F64 1

#define TLA_GLOBAL
#define TLA_LOCAL
#define TLA_SHARED __shared__

#define TLA_ANYWHERE static inline __host__ __device__ __attribute__((unused))
#define TLA_INLINE static __device__ __forceinline__ __attribute__((unused))
#define TLA_ALWAYS_INLINE TLA_INLINE
#define TLA_MEMBER __host__ __device__ __forceinline__
#ifdef TLA_INLINE_ALL
#define TLA_FUNCTION TLA_INLINE
#else
#define TLA_FUNCTION static inline __device__ __noinline__ __attribute__((unused))
#endif

// No pragma stops contraction, but these intrinsics are never fused or approximated.
#define TLA_NO_CONTRACTION
#define TLA_MUL tla_rounded_mul
#define TLA_FMA tla_rounded_fma
#define TLA_ROOT tla_rounded_sqrt
#define TLA_LEADING_ZEROS __clz
TLA_INLINE float tla_rounded_mul(float a, float b) { return __fmul_rn(a, b); }
TLA_INLINE double tla_rounded_mul(double a, double b) { return __dmul_rn(a, b); }
TLA_INLINE float tla_rounded_fma(float a, float b, float c) { return __fmaf_rn(a, b, c); }
TLA_INLINE double tla_rounded_fma(double a, double b, double c) { return __fma_rn(a, b, c); }
TLA_INLINE float tla_rounded_sqrt(float x) { return __fsqrt_rn(x); }
TLA_INLINE double tla_rounded_sqrt(double x) { return __dsqrt_rn(x); }

#define TLA_MAKE(type) type
#define TLA_UNROLL _Pragma("unroll")
#define TLA_ROLLED _Pragma("unroll 1")
#define TLA_ASSERT(condition) (void)0
typedef long long tla_long;

TLA_INLINE int tla_own_rank(void) { return (int)(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)); }
TLA_INLINE int tla_group_size(void) { return (int)(blockDim.x * blockDim.y * blockDim.z); }
TLA_INLINE void tla_barrier(void) { __syncthreads(); }
