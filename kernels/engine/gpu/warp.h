// NVIDIA's instructions for the 32 work-items of a warp, from sm_80 on. subgroup.h and exchange.h put a portable form
// beside each. The host names the architecture in TLA_NVIDIA_SM, and -DTLA_WARPS=0 does without.

#ifndef TLA_WARPS
#if (defined(TLA_NVIDIA_SM) && TLA_NVIDIA_SM >= 80) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800)
#define TLA_WARPS 1
#else
#define TLA_WARPS 0
#endif
#endif

#define TLA_WARP 32

#if TLA_WARPS

// All 32 work-items of the warp must call these together.

TLA_INLINE void tla_warp_sync(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" : : : "memory"); }

// The x of work-item `from` in this one's run of `size`, a power of two.
TLA_INLINE unsigned tla_warp_read(unsigned x, int from, int size) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, %2, 0xffffffff;"
                     : "+r"(x)
                     : "r"(from), "r"((TLA_WARP - size) << 8 | (TLA_WARP - 1)));
    return x;
}

TLA_INLINE unsigned tla_warp_max(unsigned x) {
    __asm__ volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(x));
    return x;
}

// The largest x in this work-item's run of `size`, a constant power of two. Runs are numbered on through the team.
// Each takes its turn in a redux of the whole warp, since one on part of a warp is a divergent routine.
TLA_INLINE unsigned tla_run_max(unsigned x, int run, const int size) {
    unsigned largest = 0;
    TLA_UNROLL
    for (int turn = 0; turn < TLA_WARP / size; turn++) {
        const bool own = (run & (TLA_WARP / size - 1)) == turn;
        const unsigned of_turn = tla_warp_max(own ? x : 0);
        if (own) largest = of_turn;
    }
    return largest;
}

#endif
