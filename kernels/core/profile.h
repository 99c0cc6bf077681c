// Tuning, as data: one profile for each class of device. Nothing here changes a result's bits. A build may define any
// value that stands under #ifndef, and fails if it breaks the constraint beside it.

#define TLA_IS_POWER_OF_TWO(x, least, most) ((x) >= (least) && (x) <= (most) && ((x) & ((x)-1)) == 0)
#define TLA_IS_MULTIPLE(x, of, least, most) ((x) >= (least) && (x) <= (most) && (x) % (of) == 0)

// 1: all work-items of a team share the work (the GPU profile). 0: the first does it alone, with vectors (the CPU's).
#ifndef TLA_COOPERATIVE
#define TLA_COOPERATIVE (!TLA_CPU_TARGET)
#endif

// Columns that LU and Cholesky factor between two updates of the whole matrix.
#ifndef TLA_BLOCK
#define TLA_BLOCK 128
#endif
#if !TLA_IS_POWER_OF_TWO(TLA_BLOCK, 32, 4096)  // blocks are halved down to a leaf
#error "TLA_BLOCK must be a power of two from 32 to 4096"
#endif

#if TLA_COOPERATIVE
#include "profile/gpu.h"
#else
#include "profile/cpu.h"
#endif

// The lanes of the wide one-thread forms. These two are public.
#define TLA_WIDTH_F32 (TLA_COOPERATIVE ? 1 : TLA_VECTOR_BYTES / 4)
#define TLA_WIDTH_F64 (TLA_COOPERATIVE ? 1 : TLA_VECTOR_BYTES / 8)

// What it costs to update a block and then factor it, in quarters of the update's cost.
#ifndef TLA_LU_LOOKAHEAD
#define TLA_LU_LOOKAHEAD 10
#endif
#ifndef TLA_CHOLESKY_LOOKAHEAD
#define TLA_CHOLESKY_LOOKAHEAD 8
#endif
#define TLA_QR_LOOKAHEAD 12
#if TLA_LU_LOOKAHEAD < 0 || TLA_LU_LOOKAHEAD > 1000 || TLA_CHOLESKY_LOOKAHEAD < 0 || TLA_CHOLESKY_LOOKAHEAD > 1000
#error "TLA_LU_LOOKAHEAD and TLA_CHOLESKY_LOOKAHEAD must be from 0 to 1000"
#endif

// The largest matrix that is worth bringing into a CPU's cache at once. Any value is safe.
#ifndef TLA_PRELOAD_BYTES
#define TLA_PRELOAD_BYTES 600000
#endif

// A CPU transposes a matrix in blocks that stay in the cache, a line at a time.
#define TLA_TRANSPOSED_BLOCK 64
#define TLA_LINE (64 / (int)sizeof(tla_entry))

#define TLA_SOLVE_ROWS 8  // rows of a triangle that are solved in registers

// Columns that LU eliminates one by one: 8, or a whole vector if that is wider.
#define TLA_PANEL ((TLA_WIDTH + 7) / 8 * 8)
