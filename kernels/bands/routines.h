// What the host and the kernels both know of banded systems.
#ifndef TEAMLA_BANDS_ROUTINES_H
#define TEAMLA_BANDS_ROUTINES_H

#include "../cholesky/routines.h"
#include "../lu/routines.h"

#define TLA_WITH_BANDS

enum { TLA_STRETCH = 64 };  // rows that are loaded at once, a multiple of any block. It changes no bits

enum { TLA_WIDEST_STRIP = 48, TLA_TALLEST_STRIP = 8 };  // of a CPU's substitution, on any device

// The scratch that callers supply: the factor's rows, their padding for blocks, and the pivots. A gradient needs n * k
// elements more.
#define TLA_BAND_PADDING(below) TLA_LESSER(3 * (below), 96)
#define TLA_BAND_LU_WORK_SIZE(n, below, above) ((n) * (2 * (below) + (above) + TLA_BAND_PADDING(below) + 2))
#define TLA_BAND_CHOLESKY_WORK_SIZE(n, below) ((n) * ((below) + TLA_BAND_PADDING(below) + 1))
#define TLA_BLOCK_TRIDIAGONAL_WORK_SIZE(n, p) TLA_BAND_CHOLESKY_WORK_SIZE(n, 2 * (p))
#define TLA_TRIDIAGONAL_WORK_SIZE(n) (5 * (n))
#define TLA_LANE_TRIDIAGONAL_WORK_SIZE(n) (3 * (n))

TLA_ANYWHERE tla_count tla_band_lu_work_size(tla_count n, tla_count below, tla_count above) {
    return TLA_BAND_LU_WORK_SIZE(n, TLA_LESSER(below, n), TLA_LESSER(above, n));
}
TLA_ANYWHERE tla_count tla_band_cholesky_work_size(tla_count n, tla_count below) {
    return TLA_BAND_CHOLESKY_WORK_SIZE(n, TLA_LESSER(below, n));
}
TLA_ANYWHERE tla_count tla_block_tridiagonal_work_size(tla_count n, tla_count p) {
    return tla_band_cholesky_work_size(n, 2 * p);
}
TLA_ANYWHERE tla_count tla_tridiagonal_work_size(tla_count n) { return TLA_TRIDIAGONAL_WORK_SIZE(n); }
TLA_ANYWHERE tla_count tla_lane_tridiagonal_work_size(tla_count n) { return TLA_LANE_TRIDIAGONAL_WORK_SIZE(n); }

// A routine is the sum of how its A is given, and of what it does with that.
enum {
    TLA_AS_BANDS = 0,
    TLA_AS_DIAGONALS = 1,
    TLA_AS_BLOCKS = 2,
    TLA_AS_FACTOR = 3,
    TLA_STORAGE_BITS = 3,
    TLA_DEFINITE = 4,
    TLA_KEEPS_FACTOR = 8,
    TLA_GRADIENT = 16
};

// The entries of L that need not be zero: `width` bands, of which blocks of this side fill a staircase.
typedef struct {
    int n, width, side;
} tla_band;

TLA_ANYWHERE int tla_last_row(tla_band band, int col) {
    const int below = band.width - (band.side > 1 ? col % band.side : 0);
    return below < band.n - col ? col + below : band.n - 1;
}

TLA_ANYWHERE int tla_first_column(tla_band band, int row) {
    const int left = band.width - (band.side > 1 ? band.side - 1 - row % band.side : 0);
    return left < row ? row - left : 0;
}

// The columns that the dense routines factor at once, or 0 where single columns are quicker.
TLA_ANYWHERE int tla_band_block(int how, tla_count below) {
    const int narrowest = how & TLA_DEFINITE ? 8 : 16;
    if ((how & TLA_STORAGE_BITS) == TLA_AS_FACTOR || below < narrowest || below > TLA_MAX_N - TLA_STRETCH) return 0;
    return below < 16 ? 8 : below < 64 ? 16 : 32;
}

// A *step* is one stretch of one pass: down the matrix, up again, and for a gradient down once more.
TLA_ANYWHERE int tla_stretches(int n) { return (n + TLA_STRETCH - 1) / TLA_STRETCH; }
TLA_ANYWHERE int tla_band_steps(int how, int n) { return (how & TLA_GRADIENT ? 3 : 2) * tla_stretches(n); }

// The methods of the library's kernels. A driver's build of one has at most one of the dense factorisations.
#define TLA_BAND_BY_COLUMNS 1
#define TLA_BAND_BY_LU_BLOCKS 2
#define TLA_BAND_BY_CHOLESKY_BLOCKS 3
#ifdef TLA_ONLY_METHOD
#define TLA_BAND_HAS_LU (TLA_ONLY_METHOD == TLA_BAND_BY_LU_BLOCKS)
#define TLA_BAND_HAS_CHOLESKY (TLA_ONLY_METHOD == TLA_BAND_BY_CHOLESKY_BLOCKS)
#else
#define TLA_BAND_HAS_LU 1
#define TLA_BAND_HAS_CHOLESKY 1
#endif

#ifdef TLA_ONLY

// A gradient's dX is its B. No routine has a factor as well as diagonals or blocks.
enum { BAND_MAIN, BAND_BELOW, BAND_ABOVE, BAND_B, BAND_X, BAND_INFO, BAND_WORK };
enum { BAND_D_MAIN = BAND_WORK + 1, BAND_D_BELOW, BAND_D_ABOVE, BAND_D_B };
enum { BAND_FACTOR = BAND_BELOW, BAND_PIVOTS = BAND_ABOVE, BAND_LOGDET = BAND_X };

enum { BAND_INFO_ENTRIES = 16 };  // of a team's scratch, which keep the rest aligned

// Of cpu_tridiagonal.h.
enum {
    TRIDIAGONAL_VECTORS = 8,  // the most that a task has
    TRIDIAGONAL_TILE = 128,   // equations that are loaded at once
    TRIDIAGONAL_MARGIN = 2,   // rows of scratch beyond n
    TLA_EQUATION_CELLS = 4
};

// Of gpu_tridiagonal.h, for entries of so many bytes: a tile's rows, each system's entries of local memory, and the
// systems that a team takes at once. An odd pitch avoids bank conflicts.
enum { TLA_SECTOR_BYTES = 32, TLA_SYSTEMS_APART = 8, TRIDIAGONAL_INTERLEAVED = 1 };
#define TLA_SWEPT_ROWS_OF(bytes) ((bytes) == 16 ? 8 : 16)
#define TLA_RINGS_PITCH_OF(bytes, interleaved) \
    (4 * (TLA_SWEPT_ROWS_OF(bytes) + ((interleaved) ? 0 : TLA_SECTOR_BYTES / (bytes))) + 1)
#define TLA_SWEPT_SYSTEMS_IN(entries, pitch) \
    (TLA_LESSER((entries) / (pitch), 64) / TLA_SYSTEMS_APART * TLA_SYSTEMS_APART)

#endif

#endif
