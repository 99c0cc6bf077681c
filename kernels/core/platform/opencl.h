// OpenCL C: a team is a work-group.

#define TLA_OPENCL 1
#if defined(__x86_64__) || defined(__aarch64__)
#define TLA_CPU_TARGET 1
#else
#define TLA_CPU_TARGET 0
#endif

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define TLA_HAS_F64 1
#else
#define TLA_HAS_F64 0
#endif

#define TLA_GLOBAL __global
#define TLA_LOCAL __local
#define TLA_SHARED __local

#define TLA_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define TLA_ANYWHERE TLA_ALWAYS_INLINE
#ifdef TLA_INLINE_ALL  // Mesa lets a function's changes to a struct that was passed by value reach its caller
#define TLA_FUNCTION TLA_ALWAYS_INLINE
#else  // PoCL compiles whatever is inlined in a kernel three times, and on a GPU an inlined engine spills registers
#define TLA_FUNCTION static __attribute__((noinline, unused))
#endif
// A CPU runs the cooperative code only to check it, and PoCL's time to compile a function that holds barriers grows
// much faster than the function. So there, whatever has no barrier stays a call.
#if TLA_CPU_TARGET && defined(TLA_COOPERATIVE) && TLA_COOPERATIVE
#define TLA_INLINE TLA_FUNCTION
#else
#define TLA_INLINE TLA_ALWAYS_INLINE
#endif

#define TLA_NO_CONTRACTION _Pragma("OPENCL FP_CONTRACT OFF")
#define TLA_MUL(a, b) ((a) * (b))
#define TLA_FMA fma
#define TLA_ROOT sqrt
#define TLA_LEADING_ZEROS clz

#define TLA_MAKE(type) (type)
#define TLA_UNROLL _Pragma("unroll")
#ifdef TLA_INLINE_ALL  // Mesa aborts on a `do` loop that has a pragma
#define TLA_ROLLED
#else
#define TLA_ROLLED _Pragma("unroll 1")
#endif
#define TLA_ASSERT(condition) (void)0
typedef long tla_long;

TLA_INLINE int tla_own_rank(void) {
    return (int)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)));
}

// PoCL compiles all that follows a barrier under an `if` twice. A user who does without the other work-items on a CPU
// needs no barrier there.
#if defined(TLA_TEAM_OF_ONE) && TLA_CPU_TARGET
#define TLA_DISMISS_OTHERS \
    if (tla_own_rank() != 0) return;
TLA_INLINE int tla_group_size(void) { return 1; }
TLA_INLINE void tla_barrier(void) { __asm__ volatile("" : : : "memory"); }  // the scratch may change type here
#else
TLA_INLINE int tla_group_size(void) { return (int)(get_local_size(0) * get_local_size(1) * get_local_size(2)); }
TLA_INLINE void tla_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
#endif
