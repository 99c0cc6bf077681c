// The CPU's profile: the first work-item alone, with vectors.

#ifndef TLA_VECTOR_BYTES
#if defined(__AVX512F__) && TLA_OPENCL
#define TLA_VECTOR_BYTES 64
#elif defined(__AVX2__) && defined(__FMA__)
#define TLA_VECTOR_BYTES 32
#else
#define TLA_VECTOR_BYTES 16
#endif
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_VECTOR_BYTES, 16, 64)
#error "TLA_VECTOR_BYTES must be 16, 32 or 64"
#endif

// Whether one of x86's instructions is the fma of a whole vector.
#if (TLA_VECTOR_BYTES == 32 && defined(__AVX2__) && defined(__FMA__)) || \
    (TLA_VECTOR_BYTES == 64 && defined(__AVX512F__))
#define TLA_NATIVE_FMA 1
#else
#define TLA_NATIVE_FMA 0
#endif

// The bytes of such a vector under GCC, which finds some of its instructions only by name; or 0.
#if TLA_NATIVE_FMA && !TLA_OPENCL && !defined(__clang__)
#define TLA_GCC_X86 TLA_VECTOR_BYTES
#else
#define TLA_GCC_X86 0
#endif

#ifndef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES 131072
#endif
#if !TLA_IS_MULTIPLE(TLA_TEAM_LOCAL_BYTES, 64, 131072, 1 << 24)
#error "TLA_TEAM_LOCAL_BYTES must be a multiple of 64 in the CPU profile, and at least 131072"
#endif

// The register tile, which the instruction set decides.
#if defined(TLA_TILE_ROWS) || defined(TLA_TILE_VECTORS)
#undef TLA_TILE_ROWS
#undef TLA_TILE_VECTORS
#endif
#if TLA_VECTOR_BYTES == 64 || defined(__aarch64__)
#define TLA_REGISTERS 32
#else
#define TLA_REGISTERS 16
#endif
#define TLA_TILE_ROWS 6
#define TLA_TILE_VECTORS (TLA_REGISTERS / 8 / TLA_PARTS)  // so that its sums take three quarters of them
#define TLA_TILE_COLS (TLA_TILE_VECTORS * TLA_WIDTH)      // also the pitch of a packed strip of B
#define TLA_TILE_ROW_BYTES (TLA_REGISTERS / 8 * TLA_VECTOR_BYTES)

// Terms of a product that are packed at once, and the rows of A that are: whole tiles, and whole vectors.
#ifndef TLA_DEPTH
#define TLA_DEPTH 128
#endif
#define TLA_PACKED_ROWS (TLA_ENTRY_BYTES == 16 ? 24 : 48)
#define TLA_PACKED_PITCH (TLA_DEPTH + TLA_WIDTH)  // no power of two, to spread A's rows over the cache
#if !TLA_IS_MULTIPLE(TLA_DEPTH, 16, 16, 1024) || \
    (TLA_DEPTH + 16) * (48 * 8 + 2 * TLA_TILE_ROW_BYTES) > TLA_TEAM_LOCAL_BYTES
#error "TLA_DEPTH must be a multiple of 16, and local memory must hold that many terms of A's rows and of B's strip"
#endif

// How much of B is packed. With what streams by, it should fit the second-level cache.
#ifndef TLA_PACKED_BYTES
#define TLA_PACKED_BYTES 262144
#endif
#if TLA_PACKED_BYTES < TLA_DEPTH * TLA_TILE_ROW_BYTES || TLA_PACKED_BYTES > 1 << 24
#error "TLA_PACKED_BYTES must hold TLA_DEPTH rows of a tile, and be at most 16 MiB"
#endif
#define TLA_SPACIOUS (TLA_TEAM_LOCAL_BYTES >= 2 * TLA_PACKED_BYTES)  // it may then be twice as deep
// And take this much. Cores with the widest vectors have twice the cache, or more.
#define TLA_DEEP_BYTES ((TLA_VECTOR_BYTES == 64 ? 2 : 1) * TLA_PACKED_BYTES)

// Up to this many columns of C, a transposed A is read in place. Any value is safe.
#ifndef TLA_UNPACKED_COLS
#define TLA_UNPACKED_COLS 128
#endif

// B is read in place if it spans no more than this, and a product with sides up to that needs no blocks either. Any
// values are safe.
#define TLA_UNPACKED_BYTES 24576
#define TLA_SMALL_SIDE 64
#define TLA_STREAMED_TERMS 32  // columns of A that are walked down at once, where memory sets the pace

// Rows of a triangle that are solved without the engine.
#ifndef TLA_SOLVE_LEAF
#define TLA_SOLVE_LEAF 32
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_SOLVE_LEAF, 8, 4096)  // a triangle is halved down to a leaf
#error "TLA_SOLVE_LEAF must be a power of two from 8 to 4096"
#endif

// Columns that Cholesky factors without the engine, in local memory.
#ifndef TLA_CHOLESKY_LEAF
#define TLA_WIDEST_LEAF (TLA_TEAM_LOCAL_BYTES >= 262144 ? 128 : 64)
#define TLA_CHOLESKY_LEAF (TLA_WIDEST_LEAF < TLA_BLOCK ? TLA_WIDEST_LEAF : TLA_BLOCK)
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_CHOLESKY_LEAF, 16, TLA_BLOCK) || \
    TLA_CHOLESKY_LEAF * (TLA_CHOLESKY_LEAF + 64) * 8 > TLA_TEAM_LOCAL_BYTES
#error "TLA_CHOLESKY_LEAF must be a power of two from 16 to TLA_BLOCK, and local memory must hold that many columns"
#endif

// Unknowns, and vectors of right-hand sides, that are solved for at once: 24 of 32 registers, or 12 of 16.
#define TLA_SOLVE_TILE_ROWS (TLA_REGISTERS / 4)
#define TLA_SOLVE_TILE_VECTORS (3 / TLA_PARTS)

#define TLA_STREAMED_SIDES 32  // right-hand sides up to which memory sets a substitution's pace
#define TLA_IN_FLIGHT 1
#define TLA_CHAINS 4                                         // independent fma chains that are interleaved
#define TLA_COLUMN_VECTORS (TLA_VECTOR_BYTES == 64 ? 1 : 2)  // of sums that a matrix-vector product keeps going
#define TLA_STREAMS (TLA_VECTOR_BYTES == 64 ? 16 : 8)        // rows that a matrix-vector product walks along at once
#define TLA_REREAD_ROWS 8  // rows that are still in the cache when a second pass follows the first

#define TLA_OVERLAPPED  // a CPU overlaps the iterations of a loop by itself
