// Many tridiagonal systems on a CPU, one in each lane of the job's `block` vectors. A row waits for the division of the
// one before, so the vectors go through each row together. The slot's scratch has an equation for each vector and row.
// It is first that of A, then the held one, and then that of U, whose side becomes the unknown.

typedef TLA_GLOBAL TLA_V(equation) *tla_equations;

// An operand's column from `row` on, as a row for all of the task's systems.
TLA_INLINE TLA_CELL(strided) column_of(const tla_task *task, int arg, int row, int col) {
    return TLA_CELL(transposed_strided)(
        TLA_CELL(strided_from)(TLA_CELL(strided_argument)(task, arg, 0, task->lanes), row, col));
}

TLA_INLINE void read_column(const tla_task *task, int arg, tla_range rows, int col, TLA_GLOBAL tla_vector *to,
                            int vectors) {
    const TLA_CELL(strided) from = column_of(task, arg, rows.from, col);
    TLA_CELL(read_lanes)(&from, rows.to - rows.from, to, TLA_EQUATION_CELLS * vectors, TLA_EQUATION_CELLS);
}

TLA_INLINE void read_equations(const tla_task *task, tla_range rows, int col, tla_equations u, int vectors) {
    const int n = tla_rows_in(task, BAND_MAIN);
    const tla_range below = {tla_max(rows.from - 1, 0), rows.to - 1}, above = {rows.from, tla_min(rows.to, n - 1)};
    tla_equations top = u + (tla_long)rows.from * vectors;
    read_column(task, BAND_BELOW, below, 0, &u[(tla_long)(below.from + 1) * vectors].first, vectors);
    read_column(task, BAND_MAIN, rows, 0, &top->second, vectors);
    read_column(task, BAND_ABOVE, above, 0, &top->third, vectors);
    read_column(task, BAND_B, rows, col, &top->side, vectors);
    for (int v = 0; v < vectors && rows.to == n; v++) {
        tla_equations last = u + ((tla_long)(n - 1) * vectors + v);
        last->third = last[vectors].side = last[2 * vectors].side = tla_splat(0);
    }
    for (int v = 0; v < vectors && rows.from == 0; v++) u[v].first = u[v].second, u[v].second = u[v].third;
}

// While the divisions keep a sweep waiting, the next task's operands arrive in the order of their addresses, a vector
// for each equation. This is where one of them starts; or the scratch, if its systems are apart or outgrow the cache.
TLA_INLINE size_t next_systems(const tla_task *task, int arg, tla_equations u) {
    enum { tla_cached_rows = 4096 };
    const tla_layout *layout = &task->job->layouts[arg];
    const bool is_dense = layout->row_stride == 1 && layout->batch_stride <= layout->rows + 1;
    if (!is_dense || layout->rows > tla_cached_rows) return (size_t)u;
    return (size_t)tla_argument_at(task, arg, task->item + task->lanes).data;
}

TLA_INLINE void expect_vector(size_t start, tla_long i) { TLA_PREFETCH_FAR(start + (size_t)i * sizeof(tla_vector)); }

// Takes in the equations [from, to), each of which follows a held one. Returns the lanes whose pivots were all finite.
// A pivot of zero makes the next one NaN.
TLA_INLINE tla_mask sweep_down(const tla_task *task, tla_equations u, tla_long from, tla_long to, int vectors) {
    const size_t below = next_systems(task, BAND_BELOW, u), diagonal = next_systems(task, BAND_MAIN, u);
    const size_t above = next_systems(task, BAND_ABOVE, u);
    tla_vector zero_if_finite = tla_splat(0);
    for (tla_long i = from; i < to; i++) {
        tla_equations next = u + i, top = next - vectors;
        TLA_V(equation) held = {top->first, top->second, tla_splat(0), top->side};
        const TLA_V(equation) row = TLA_V(eliminate_unknown)(&held, *next);
        zero_if_finite = TLA_V(add_scaled)(tla_rsplat(0), row.first, zero_if_finite);
        top->first = row.first, top->second = row.second, top->third = row.third, top->side = row.side;
        next->first = held.first, next->second = held.second, next->side = held.side;
        expect_vector(below, i), expect_vector(diagonal, i), expect_vector(above, i);
    }
    return TLA_V(is_finite)(zero_if_finite);
}

// Solves the equations [from, to), of those up to `last`.
TLA_INLINE void sweep_up(const tla_task *task, tla_equations u, tla_long from, tla_long to, tla_long last,
                         int vectors) {
    const size_t b = next_systems(task, BAND_B, u), x = next_systems(task, BAND_X, u);
    enum { tla_ahead_bytes = 8192 };  // a long system's equations have left the cache
    for (tla_long i = to - 1; i >= from; i--) {
        u[i].side = TLA_V(unknown_of)(u[i], u[i + vectors].side, u[i + 2 * vectors].side);
        expect_vector(b, last - i), expect_vector(x, last - i);
        TLA_PREFETCH((size_t)&u[i].first - tla_ahead_bytes), TLA_PREFETCH((size_t)&u[i].third - tla_ahead_bytes);
    }
}

// A vector's info, if its pivots above this row are sound.
TLA_INLINE tla_mask info_from(tla_equations u, tla_long pitch, int row, int n) {
    tla_mask info = tla_splat_int(0);
    for (; row < n; row++) info = TLA_V(first_failure)(info, TLA_V(is_divisor)(u[row * pitch].first), row);
    return info;
}

// A tile's equations stay in the first-level cache from their load to their sweep. The last tile takes the rows that
// are left over, so that moves find whole squares.
TLA_INLINE tla_range rows_of_tile(int tile, int tiles, int height, int n) {
    return TLA_MAKE(tla_range){tile * height, tile + 1 < tiles ? (tile + 1) * height : n};
}

TLA_INLINE int tridiagonal_systems(const tla_task *task) { return task->job->block * TLA_WIDTH; }

TLA_INLINE void entry_lane_tridiagonal(tla_team team, const tla_task *task) {
    const int n = tla_rows_in(task, BAND_MAIN), vectors = tla_ceil_div(task->lanes, TLA_WIDTH);
    const int height = TRIDIAGONAL_TILE / vectors, tiles = tla_max(n / height, 1);
    tla_equations u = (tla_equations)tla_argument_at(task, BAND_WORK, task->slot).data;
    const tla_long pitch = vectors;
    tla_mask info[TRIDIAGONAL_VECTORS], failed[TRIDIAGONAL_VECTORS];
    (void)team;
    for (int col = 0; col < tla_cols_in(task, BAND_B); col++) {
        tla_mask is_sound = tla_splat_int(-1);
        for (int tile = 0; tile < tiles; tile++) {
            const tla_range rows = rows_of_tile(tile, tiles, height, n);
            read_equations(task, rows, col, u, vectors);
            is_sound &= sweep_down(task, u, tla_max(rows.from, 1) * pitch, rows.to * pitch, vectors);
        }
        const int first_suspect = TLA_V(any)(~is_sound) ? 0 : tla_max(n - 2, 0);  // no sweep has seen the last pivot
        for (int v = 0; v < vectors; v++) {
            info[v] = info_from(u + v, pitch, first_suspect, n);
            failed[v] = info[v] != 0;
        }
        for (int tile = tiles - 1; tile >= 0; tile--) {
            const tla_range rows = rows_of_tile(tile, tiles, height, n);
            const TLA_CELL(strided) x = column_of(task, BAND_X, rows.from, col);
            sweep_up(task, u, rows.from * pitch, rows.to * pitch, n * pitch - 1, vectors);
            TLA_CELL(write_lanes)(&u[rows.from * pitch].side, TLA_EQUATION_CELLS * vectors, TLA_EQUATION_CELLS,
                                  rows.to - rows.from, failed, &x);
        }
    }
    for (int v = 0; v < vectors; v++)
        TLA_CELL(put_integer)(TLA_CELL(integer_argument)(task, BAND_INFO, v * TLA_WIDTH, task->lanes - v * TLA_WIDTH),
                              0, info[v]);
}
TLA_KERNEL(lane_tridiagonal, tridiagonal_systems(&given))
