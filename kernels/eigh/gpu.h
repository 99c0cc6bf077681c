// The GPU's rotations. It keeps only A's upper triangle. The indices that a step leaves alone are paired too, with no
// rotation, so that A falls into 2 x 2 blocks, each of which one work-item turns from both sides. Turning by nothing
// can change the sign of a zero, but off A's diagonal that reaches no result.

// An upper triangle in the rows of a square, or `packed` with no gaps between them.
typedef struct {
    TLA_SPACE tla_real *data;
    int n, pitch;
    bool packed;
} TLA(triangle);

TLA_INLINE int TLA(row_start)(TLA(triangle) a, int i) { return i * a.pitch - (a.packed ? i * (i + 1) >> 1 : 0); }

// Entry (i, j) or (j, i). The one that is stored comes first.
TLA_INLINE TLA_SPACE tla_real *TLA(entry_of)(TLA(triangle) a, int i, int j) {
    return a.data + tla_min(TLA(row_start)(a, i) + j, TLA(row_start)(a, j) + i);
}

// Finds the rotations, and settles each pair's own block.
TLA_INLINE void TLA(plan_rotations)(tla_team team, TLA(triangle) a, const TLA(jacobi_step) *step) {
    TLA_ROLLED
    for (int i = tla_rank(team); i < step->count; i += tla_size(team)) {
        const int p = step->p + i, q = step->q - i;
        TLA_SPACE tla_real *pp = TLA(entry_of)(a, p, p), *pq = pp + (q - p), *qq = TLA(entry_of)(a, q, q);
        const TLA_P(jacobi_block) block = TLA_P(diagonalize)(*pp, *pq, *qq);
        *pp = block.pp;
        *pq = block.pq;
        *qq = block.qq;
        step->sines[i] = block.rotation.sine;
        step->half_tangents[i] = block.rotated ? block.rotation.half_tangent : 0;
    }
    tla_sync();
}

TLA_INLINE TLA_P(rotation) TLA(planned)(const TLA(jacobi_step) *step, int i) {
    const TLA_P(rotation) rotation = {step->sines[i], step->half_tangents[i]};
    return rotation;
}

// The ith of the indices that are in none of the step's pairs.
TLA_INLINE int TLA(idle_index)(const TLA(jacobi_step) *step, int i) {
    return i + (i >= step->p ? step->count : 0) + (i > step->q - 2 * step->count ? step->count : 0);
}

// The blocks that pair j, which is (k, l), shares with the pairs before it. One idle index may be its own partner.
TLA_INLINE void TLA(rotate_blocks_of)(TLA(triangle) a, const TLA(jacobi_step) *step, int j) {
    const bool idle = j >= step->count;
    const int k = idle ? TLA(idle_index)(step, j - step->count) : step->p + j;
    const int l = idle ? TLA(idle_index)(step, a.n - 1 - j - step->count) : step->q - j;
    const TLA_P(rotation) inner = {idle ? 0 : step->sines[j], idle ? 0 : step->half_tangents[j]};
    TLA_ROLLED
    for (int i = step->spread.row; i < tla_min(j, step->count); i += step->spread.row_step) {
        const TLA_P(rotation) outer = TLA(planned)(step, i);
        const int p = step->p + i, q = step->q - i;
        TLA_SPACE tla_real *pk = TLA(entry_of)(a, p, k), *pl = TLA(entry_of)(a, p, l);
        TLA_SPACE tla_real *qk = TLA(entry_of)(a, q, k), *ql = TLA(entry_of)(a, q, l);
        tla_real x[2] = {*pk, *pl}, y[2] = {*qk, *ql};
        TLA_P(turn)(outer, x, y);
        TLA_P(turn)(outer, x + 1, y + 1);
        TLA_P(turn)(inner, x, x + 1);
        TLA_P(turn)(inner, y, y + 1);
        *pk = x[0], *pl = x[1];
        *qk = y[0], *ql = y[1];
    }
}

TLA_INLINE void TLA(rotate_blocks)(TLA(triangle) a, const TLA(jacobi_step) *step) {
    TLA_ROLLED
    for (int j = step->spread.col; 2 * j < a.n; j += step->spread.col_step) TLA(rotate_blocks_of)(a, step, j);
    tla_sync();
}

// A work-item takes a column and its mirror image. No sync.
TLA_INLINE void TLA(rotate_rows)(tla_matrix m, const TLA(jacobi_step) *step) {
    const tla_spread s = step->spread;
    const tla_long down = s.row_step * m.stride;
    TLA_ROLLED
    for (int col = s.col; 2 * col < m.cols; col += s.col_step) {
        const int mirror = m.cols - 1 - 2 * col;
        TLA_SPACE tla_real *upper = tla_at(m, step->p + s.row, col), *lower = tla_at(m, step->q - s.row, col);
        TLA_ROLLED
        for (int i = s.row; i < step->count; i += s.row_step, upper += down, lower -= down) {
            const TLA_P(rotation) rotation = TLA(planned)(step, i);
            if (rotation.sine == 0) continue;
            tla_real x[2] = {upper[0], upper[mirror]}, y[2] = {lower[0], lower[mirror]};
            TLA_P(turn)(rotation, x, y);
            TLA_P(turn)(rotation, x + 1, y + 1);
            upper[0] = x[0], upper[mirror] = x[1];
            lower[0] = y[0], lower[mirror] = y[1];
        }
    }
}

TLA_INLINE void TLA(make_step)(tla_team team, tla_matrix a, tla_matrix vectors, const TLA(jacobi_step) *step) {
    const TLA(triangle) upper = {a.data, a.rows, (int)a.stride, false};
    TLA(plan_rotations)(team, upper, step);
    TLA(rotate_rows)(vectors, step);
    TLA(rotate_blocks)(upper, step);
}

// On a GPU, subteams make several small merges at once. They cannot use the engine, whose syncs depend on its operands.
// So a small merge multiplies straight from the cache, which is also quicker than staging its picked rows.

#define TLA_SMALL_MERGE 128  // rows
#define TLA_COMBINE_TILE 4   // rows and columns that a work-item sums at once

TLA_INLINE int TLA(subteams_for)(tla_team team, int merges, int rows) {
    int subteams = 1;
    while (rows <= TLA_SMALL_MERGE && 2 * subteams <= tla_min(merges, tla_size(team))) subteams *= 2;
    return subteams;
}

// The tile at (row, col), whose columns are `across` apart. Beyond c's edges it repeats the last row or column.
TLA_INLINE void TLA(combine_tile)(tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks, int row,
                                  int col, int across) {
    const TLA_SPACE tla_real *u_rows[TLA_COMBINE_TILE], *old_cols[TLA_COMBINE_TILE];
    tla_real sums[TLA_COMBINE_TILE][TLA_COMBINE_TILE] = {{0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_COMBINE_TILE; i++) {
        u_rows[i] = tla_at(u, tla_min(row + i, c.rows - 1), 0);
        old_cols[i] = tla_at(old, 0, tla_min(col + i * across, c.cols - 1));
    }
    for (int k = 0; k < u.cols; k++) {
        const tla_long pick = picks[k] * old.stride;
        TLA_UNROLL
        for (int i = 0; i < TLA_COMBINE_TILE; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_COMBINE_TILE; j++)
                sums[i][j] = tla_fma(u_rows[i][k], old_cols[j][pick], sums[i][j]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_COMBINE_TILE; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_COMBINE_TILE; j++)
            if (row + i < c.rows && col + j * across < c.cols) *tla_at(c, row + i, col + j * across) = sums[i][j];
    }
}

TLA_INLINE void TLA(combine)(tla_team team, tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks) {
    if (2 * c.cols > TLA_SMALL_MERGE) {
        TLA(product)(team, c, tla_plain(u), TLA(picked)(tla_plain(old), picks, u.cols), TLA_SET);
        return;
    }
    const int across = tla_ceil_div(c.cols, TLA_COMBINE_TILE);
    const tla_spread s = tla_spread_over(team, across, 1);
    for (int row = s.row * TLA_COMBINE_TILE; row < c.rows; row += s.row_step * TLA_COMBINE_TILE)
        for (int col = s.col; col < across; col += s.col_step) TLA(combine_tile)(c, u, old, picks, row, col, across);
    tla_sync();
}
