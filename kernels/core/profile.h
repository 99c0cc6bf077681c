// Tuning, as data: one profile for each class of device. Nothing here changes a result's bits.

// 1: all work-items of a team share the work (the GPU profile). 0: the first does it alone, with vectors (the CPU's).
#ifndef TLA_COOPERATIVE
#define TLA_COOPERATIVE (!TLA_CPU_TARGET)
#endif

#if TLA_COOPERATIVE

#undef TLA_VECTOR_BYTES
#define TLA_VECTOR_BYTES 0  // scalars
#ifndef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES 24576
#endif
#ifndef TLA_TILE_ROWS
#define TLA_TILE_ROWS 8  // a work-item's register tile
#endif
#ifndef TLA_TILE_VECTORS
#define TLA_TILE_VECTORS 4
#endif
#ifndef TLA_DEPTH
#define TLA_DEPTH 32  // terms of a product that are staged at once
#endif
#ifndef TLA_BLOCK
#define TLA_BLOCK 128  // columns that LU and Cholesky factor between two updates of the whole matrix
#endif
#define TLA_BAND_VECTORS 1     // right-hand sides that a work-item solves for at once, in vectors
#define TLA_SOLVE_LEAF 16      // rows of a triangle that are solved without the engine
#define TLA_CHOLESKY_LEAF 16   // columns that Cholesky factors without it
#define TLA_UNROLL_ALONE       // for a loop that holds barriers in this profile
#define TLA_IN_FLIGHT 8        // loads that a work-item issues before it needs the first
#define TLA_CHAINS 1           // independent fma chains that one work-item interleaves
#define TLA_STREAMS (1 << 30)  // rows that a matrix-vector product walks along at once

#else

#ifndef TLA_VECTOR_BYTES
#if defined(__AVX512F__) && TLA_OPENCL
#define TLA_VECTOR_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__)
#define TLA_VECTOR_BYTES 32
#else
#define TLA_VECTOR_BYTES 16
#endif
#endif
#ifndef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES 131072
#endif
#define TLA_TILE_ROWS 6
#if TLA_VECTOR_BYTES == 64 || defined(__aarch64__)
#define TLA_TILE_VECTORS 4  // 24 of 32 registers
#else
#define TLA_TILE_VECTORS 2  // 12 of 16
#endif
#ifndef TLA_DEPTH
#define TLA_DEPTH 128
#endif
#ifndef TLA_PACKED_BYTES
#define TLA_PACKED_BYTES 262144  // of B; with what streams by, it should fit the second-level cache
#endif
#ifndef TLA_BLOCK
#define TLA_BLOCK 128
#endif
#define TLA_BAND_VECTORS (TLA_TILE_VECTORS == 4 ? 3 : 1)
#ifndef TLA_SOLVE_LEAF
#define TLA_SOLVE_LEAF 32
#endif
#ifndef TLA_CHOLESKY_LEAF
#define TLA_CHOLESKY_LEAF (TLA_TEAM_LOCAL_BYTES >= 262144 ? 128 : 64)
#endif
#ifndef TLA_UNPACKED_COLS
#define TLA_UNPACKED_COLS 128
#endif
#define TLA_UNROLL_ALONE TLA_UNROLL
#define TLA_IN_FLIGHT 1
#define TLA_CHAINS 4
#define TLA_STREAMS 16

#if TLA_TEAM_LOCAL_BYTES < 131072
#error "teamla's CPU profile needs a TLA_TEAM_LOCAL_BYTES of at least 131072"
#endif

#endif

// What it costs to update a block and then factor it, in quarters of the update's cost.
#ifndef TLA_LU_LOOKAHEAD
#define TLA_LU_LOOKAHEAD 10
#endif
#ifndef TLA_CHOLESKY_LOOKAHEAD
#define TLA_CHOLESKY_LOOKAHEAD 8
#endif
#define TLA_QR_LOOKAHEAD 12

#ifndef TLA_PRELOAD_BYTES
#define TLA_PRELOAD_BYTES 600000  // the largest matrix that is worth bringing into a CPU's cache at once
#endif

#define TLA_BAND 8  // rows of a triangle that are solved in registers

// Columns that LU eliminates one by one: 8, or a whole vector if that is wider.
#define TLA_PANEL ((TLA_WIDTH + 7) / 8 * 8)
