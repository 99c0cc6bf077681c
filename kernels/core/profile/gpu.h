// The GPU's profile: scalars, and all work-items at work.

#undef TLA_VECTOR_BYTES
#define TLA_VECTOR_BYTES 0
#define TLA_GCC_X86 0

#ifndef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES 24576
#endif
// One of the library's own kernels may need less, and then says so.
#if !TLA_IS_MULTIPLE(TLA_TEAM_LOCAL_BYTES, 64, 24576, 1 << 24) && !defined(TLA_OWN_LOCAL_BYTES)
#error "TLA_TEAM_LOCAL_BYTES must be a multiple of 64 in the GPU profile, and at least 24576"
#endif

// A work-item's register tile.
#ifndef TLA_TILE_ROWS
#define TLA_TILE_ROWS 4
#endif
#ifndef TLA_TILE_VECTORS
#define TLA_TILE_VECTORS 4
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_TILE_ROWS, 2, 8) || !TLA_IS_POWER_OF_TWO(TLA_TILE_VECTORS, 2, 4)
#error "TLA_TILE_ROWS must be 2, 4 or 8 in the GPU profile, and TLA_TILE_VECTORS 2 or 4"
#endif

// Terms of a product that are staged at once, and the most entries of each operand that a work-item loads for that.
#ifndef TLA_DEPTH
#define TLA_DEPTH 16
#endif
#ifndef TLA_SHARE
#define TLA_SHARE 4
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_DEPTH, 4, 16) || !TLA_IS_POWER_OF_TWO(TLA_SHARE, 4, 8)
#error "TLA_DEPTH must be 4, 8 or 16 in the GPU profile, and TLA_SHARE 4 or 8"
#endif

// These four are halved for entries that take four registers.
#define TLA_FITTING(count) (TLA_ENTRY_BYTES == 16 ? (count) / 2 : (count))
#define TLA_SOLVE_LEAF TLA_FITTING(32)  // rows of a triangle that are solved, or that Cholesky factors, in registers
#define TLA_LU_LEAF TLA_FITTING(32)     // columns that LU factors in registers
#define TLA_LEAF_STRIP TLA_FITTING(8)   // and how many of them pass through local memory at once
#define TLA_SWAPS TLA_FITTING(16)       // row swaps that are combined

#define TLA_IN_FLIGHT 8  // loads that a work-item issues before it needs the first
#define TLA_STREAMED_SIDES 1
#define TLA_CHAINS 1         // independent fma chains that one work-item interleaves
#define TLA_COLUMN_TERMS 16  // terms of a matrix-vector product whose loads it issues together

// Stands before a loop whose iterations wait for loads or divisions, so that several wait together.
#define TLA_OVERLAPPED _Pragma("unroll 4")

#define TLA_REREAD_ROWS TLA_MAX_N  // rows between a first and a second pass: all, since each pass costs barriers
