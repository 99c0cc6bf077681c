// LU with whole rows in each work-item's registers. Rows never move: each keeps the place that the swaps have given it.
// In step j the crew finds the pivot, whose work-item posts its row, and those still below subtract its multiples.

typedef struct {
    int place;
    int pivot;          // piv[place]
    tla_real diagonal;  // the entry at (place, place)
} TLA_P(lu_row);

#define TLA_LU_PLACES (2 * TLA_MAX_N)  // a power of two beyond every place

// Counted from j, the finished rows come last, and so lose a tie.
TLA_INLINE TLA_P(candidate) TLA_P(row_candidate)(int place, int j, tla_real entry) {
    return TLA_MAKE(TLA_P(candidate)){place < j ? 0 : TLA_P(magnitude)(entry), (place - j) & (TLA_LU_PLACES - 1)};
}

// Factors the first `cols` of `width` columns. A work-item holds `count` rows, one after the other in `entries`: those
// from its rank on, crew.size apart. Both are constants. Rows from `rows` on are zeros, and are left alone.
// `memory` holds 2 * width + TLA_BALLOT_ROOM(crew.size) reals.
TLA_INLINE void TLA_P(lu_rows)(tla_crew crew, int rows, int cols, const int width, const int count,
                               TLA_LOCAL tla_real *memory, tla_real *entries, TLA_P(lu_row) *own) {
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const int place = crew.rank < crew.size ? crew.rank + i * crew.size : TLA_MAX_N;
        own[i] = TLA_MAKE(TLA_P(lu_row)){place, place, 1};
    }
    TLA_UNROLL
    for (int j = 0; j < width; j++) {
        if (j >= cols) continue;  // NVIDIA's compiler does not unroll a loop that breaks
        TLA_P(candidate) best = TLA_P(row_candidate)(own[0].place, j, entries[j]);
        TLA_UNROLL
        for (int i = 1; i < count; i++)
            best = TLA_P(better)(best, TLA_P(row_candidate)(own[i].place, j, entries[i * width + j]));
        const int pivot = j + TLA_P(crew_best)(crew, best, memory + 2 * width);

        TLA_LOCAL tla_real *board = memory + j % 2 * width;  // some may still be reading the other
        TLA_UNROLL
        for (int i = 0; i < count; i++) {
            if (own[i].place == pivot) {
                TLA_P(post_row)(board, entries + i * width, j, width);
                own[i].pivot = pivot;
                own[i].diagonal = entries[i * width + j];
            }
            own[i].place = own[i].place == pivot ? j : own[i].place == j ? pivot : own[i].place;
        }
        tla_crew_sync(crew);

        TLA_UNROLL
        for (int i = 0; i < count; i++) {
            if (own[i].place <= j || own[i].place >= rows) continue;
            tla_real *row = entries + i * width;
            row[j] /= board[j] != 0 ? board[j] : 1;
            TLA_P(subtract_posted)(row, row[j], board, j + 1, width);
        }
    }
    tla_crew_sync(crew);
}
