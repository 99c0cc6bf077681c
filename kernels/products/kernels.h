// The kernels of products and sums.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

TLA_INLINE bool is_commuted(const tla_task *task) { return !TLA_IS_REAL && task->job->mode & MATMUL_COMMUTED; }

// Products with a team for each result, or for a slice of one.

// This part's share of C = left * right, which is cut across its longer side.
TLA_INLINE void sliced_product(tla_team team, const tla_task *task, tla_matrix c, tla_operand left, tla_operand right,
                               int span) {
    const tla_range all_rows = {0, c.rows}, all_cols = {0, c.cols};
    const tla_range rows = c.rows > c.cols ? tla_slice(task, c.rows) : all_rows;
    const tla_range cols = c.rows > c.cols ? all_cols : tla_slice(task, c.cols);
    const int height = rows.to - rows.from, breadth = cols.to - cols.from, depth = TLA(breadth)(&left);
    const int mode = task->job->mode, how = (mode & TLA_MODE_BITS) | (is_commuted(task) ? TLA_COMMUTED : 0);
    left.form ^= TLA_P(conjugation)(mode, TLA_CONJUGATE_A);
    right.form ^= TLA_P(conjugation)(mode, TLA_CONJUGATE_B);
    if (height > 0 && breadth > 0)
        TLA(product_in_spans)(team, tla_block(c, rows.from, cols.from, height, breadth),
                              tla_part(left, rows.from, 0, height, depth),
                              tla_part(right, 0, cols.from, depth, breadth), how, span);
}

TLA_INLINE tla_operand either_order(const tla_task *task, int arg) {
    return tla_formed(tla_as_stored(task, arg), tla_is_column_major(task, arg) ? TLA_TRANSPOSED : 0);
}

// A launch that has only some of the terms gets the number of all in job->step.
TLA_INLINE void entry_matmul(tla_team team, const tla_task *task) {
    const int depth = tla_max(task->job->step, tla_cols_in(task, MATMUL_A));
    tla_preload_all(team, task, MATMUL_B, MATMUL_A, MATMUL_C);
    sliced_product(team, task, tla_argument(task, MATMUL_C), either_order(task, MATMUL_A), either_order(task, MATMUL_B),
                   task->job->mode & MATMUL_ONE_CHAIN ? 0 : tla_span_terms(depth));
}
TLA_KERNEL(matmul, 1)

TLA_INLINE void entry_block_sum(tla_team team, const tla_task *task) {
    const TLA(block_sum_options) options = {tla_argument(task, BLOCK_SUM_WEIGHTS).data,
                                            tla_integers(task, BLOCK_SUM_ROWS), tla_rows_in(task, BLOCK_SUM_ROWS), 0};
    tla_preload_all(team, task, BLOCK_SUM_V, BLOCK_SUM_U, BLOCK_SUM_G);
    sliced_product(team, task, tla_argument(task, BLOCK_SUM_G), TLA(sum_left)(tla_argument(task, BLOCK_SUM_U), options),
                   TLA(sum_right)(tla_argument(task, BLOCK_SUM_V), options), 0);
}
TLA_KERNEL(block_sum, 1)

TLA_INLINE void entry_diag_add(tla_team team, const tla_task *task) {
    TLA(diag_add)(team, tla_as_stored(task, DIAG_ADD_A), tla_scale_of(task), tla_argument(task, DIAG_ADD_D));
}
TLA_KERNEL(diag_add, 1)

// One row of each of the task's matrices.
TLA_INLINE tla_matrix same_rows(const tla_task *task, int arg, int row) {
    const tla_matrix first = tla_argument(task, arg);
    return first.data
               ? TLA(strided_view)(tla_at(first, row, 0), task->lanes, first.cols, task->job->layouts[arg].batch_stride)
               : first;
}

// This part's rows of an operand. One that is left out stays so.
TLA_INLINE tla_matrix own_rows(const tla_task *task, int arg) {
    const tla_matrix whole = tla_argument(task, arg);
    const tla_range rows = tla_slice(task, whole.rows);
    return whole.data ? TLA(rows_of)(whole, rows.from, rows.to) : whole;
}

// A team takes job->block small matrices row by row, or else a slice of a large one.
TLA_INLINE void entry_combine(tla_team team, const tla_task *task) {
    const bool many = task->job->block > 0;
    const tla_long step = tla_is_given(task, COMBINE_A) ? task->job->layouts[COMBINE_A].col_stride : 1;
    for (int row = 0; row < (many ? tla_rows_in(task, COMBINE_B) : 1); row++) {
        tla_matrix a = many ? same_rows(task, COMBINE_A, row) : own_rows(task, COMBINE_A);
        tla_matrix b = many ? same_rows(task, COMBINE_B, row) : own_rows(task, COMBINE_B);
        if (many && b.stride == b.cols && step == 1 && a.stride == a.cols) {  // dense ones go as one long row
            b.cols *= b.rows;
            b.rows = 1;
        }
        TLA(combine_entries)(team, tla_scale_of(task), a, step, tla_second_scale_of(task), b);
    }
}
TLA_KERNEL(combine, tla_max(given.job->block, 1))

// Products and sums with a lane for each small result.

TLA_INLINE void conjugate_as_flagged(int mode, int flag, int count, tla_vector *x) {
    if (!TLA_V(conjugation)(mode, flag)) return;
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) x[i] = tla_vconj(x[i]);
}

#if TLA_LANES_IN_MEMORY

// The terms pass through in runs, each of which continues the sums.
enum { LANE_RUN = 32 };

// Reads a run of terms of an operand that has `total` of them in each of `lines`. They lie `along` its stored rows, or
// down its stored columns. The grid has a row for each term.
TLA_FUNCTION TLA_V(grid) read_terms(tla_team team, const tla_task *task, int arg, bool along, int lines, int total,
                                    tla_range run, tla_vector *to) {
    const int count = run.to - run.from;
    if (!along || count == total || lines == 1)
        tla_read_lanes(team, tla_lane_entries(task, arg, (tla_long)run.from * lines, count * lines), 1, to);
    else
        for (int i = 0; i < lines; i++)
            tla_read_lanes(team, tla_lane_entries(task, arg, (tla_long)i * total + run.from, count), 1, to + i * count);
    return TLA_MAKE(TLA_V(grid)){to, along ? 1 : lines, along ? count : 1};
}

// C = AB in any of the modes, as one chain. With `is_sum`, A is given as its adjoint, and may have weights.
TLA_FUNCTION void multiply_lanes(tla_team team, const tla_task *task, bool is_sum, int a, int b, int c) {
    const int m = tla_rows_in(task, c), k = tla_cols_in(task, c), terms = tla_rows_in(task, b);
    const int how = task->job->mode ^ (is_sum ? TLA_CONJUGATE_A : 0), mode = how & TLA_MODE_BITS;
    const bool weighted = is_sum && tla_is_given(task, BLOCK_SUM_WEIGHTS), commuted = is_commuted(task);
    // Commuted factors make the sums of C's transpose.
    const tla_flat of_c = tla_lane_entries(task, c, 0, m * k);
    const int step = tla_lane_is_column_major(task, c) == commuted ? 1 : commuted ? m : k;
    TLA_ENTRIES(of_a, LANE_RUN * TLA_LANE_MAX_N);
    TLA_ENTRIES(of_b, LANE_RUN * TLA_LANE_MAX_K);
    TLA_ENTRIES(sums, TLA_LANE_MAX_N * TLA_LANE_MAX_K);
    tla_vector weights[LANE_RUN];
    if (mode != TLA_SET) tla_read_lanes(team, of_c, step, sums);
    for (int i = 0; i < m * k && mode == TLA_SET; i++) sums[i] = tla_splat(0);
    for (tla_range run = {0, 0}; run.from < terms; run.from = run.to) {
        run.to = run.from + tla_min(LANE_RUN, terms - run.from);
        const int count = run.to - run.from;
        const TLA_V(grid) left =
            read_terms(team, task, a, tla_lane_is_column_major(task, a) == is_sum, m, terms, run, of_a);
        const TLA_V(grid) right = read_terms(team, task, b, tla_lane_is_column_major(task, b), k, terms, run, of_b);
        conjugate_as_flagged(how, TLA_CONJUGATE_A, count * m, of_a);
        conjugate_as_flagged(how, TLA_CONJUGATE_B, count * k, of_b);
        if (weighted) read_terms(team, task, BLOCK_SUM_WEIGHTS, false, 1, terms, run, weights);
        for (int term = 0; term < count && weighted; term++)
            for (int i = 0, at = term * left.down; i < m; i++, at += left.across)
                of_a[at] = tla_vmul(weights[term], of_a[at]);
        for (int i = 0; i < count * m && mode != TLA_SUBTRACT; i++) of_a[i] = tla_vneg(of_a[i]);
        const TLA_V(grid) first = commuted ? right : left, rows = {first.first, first.across, first.down};
        const int height = commuted ? k : m, breadth = commuted ? m : k;
        TLA_V(subtract_products)(sums, breadth, height, breadth, &rows, commuted ? &left : &right, count);
    }
    tla_write_lanes(team, sums, step, of_c);
}

TLA_INLINE void entry_lane_matmul(tla_team team, const tla_task *task) {
    multiply_lanes(team, task, false, MATMUL_A, MATMUL_B, MATMUL_C);
}

TLA_INLINE void entry_lane_block_sum(tla_team team, const tla_task *task) {
    multiply_lanes(team, task, true, BLOCK_SUM_U, BLOCK_SUM_V, BLOCK_SUM_G);
}

#else

// A CPU's build for one size takes only squares.
TLA_INLINE void entry_lane_matmul(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, MATMUL_A);
    const int m = TLA_BY_SIDE ? n : tla_rows_in(task, MATMUL_A), k = TLA_BY_SIDE ? n : tla_lane_k(task, MATMUL_C);
    const int how = task->job->mode, mode = how & TLA_MODE_BITS;
    TLA_ENTRIES(a, TLA_BY_SIDE ? TLA_SQUARE : TLA_LANE_MAX_N * TLA_MOST_N);
    TLA_ENTRIES(b, TLA_BY_SIDE ? TLA_SQUARE : TLA_SIDES);
    TLA_ENTRIES(c, TLA_BY_SIDE ? TLA_SQUARE : TLA_LANE_MAX_N * TLA_MOST_K);
    tla_read_entries(team, task, MATMUL_A, m, n, a);
    tla_read_entries(team, task, MATMUL_B, n, k, b);
    if (mode != TLA_SET) tla_read_entries(team, task, MATMUL_C, m, k, c);
    conjugate_as_flagged(how, TLA_CONJUGATE_A, m * n, a);
    conjugate_as_flagged(how, TLA_CONJUGATE_B, n * k, b);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n * k; i++) b[i] = mode == TLA_SUBTRACT ? b[i] : tla_vneg(b[i]);  // the dots are subtracted
    for (int i = 0; i < m; i++) {
        if (mode == TLA_SET)
            for (int j = 0; j < k; j++) c[i * k + j] = tla_splat(0);
        const TLA_V(run) columns = {b, k}, row = {a + i * n, 1};
        if (is_commuted(task))
            TLA_V(subtract_dots)(c + i * k, 1, k, columns, 1, row, n, 0);
        else
            TLA_V(subtract_formed_dots)(c + i * k, 1, k, columns, 1, row, n, 0, TLA_COMMUTED);
    }
    tla_write_entries(team, task, MATMUL_C, m, k, c);
}

// The rows pass through in runs, each of which continues the sum. The host keeps a list of rows away from here.
TLA_INLINE void entry_lane_block_sum(tla_team team, const tla_task *task) {
    enum { run = 8 };
    const int p = tla_lane_n(task, BLOCK_SUM_U), q = tla_lane_k(task, BLOCK_SUM_G),
              rows = tla_rows_in(task, BLOCK_SUM_U);
    TLA_ENTRIES(u, run * TLA_MOST_N);
    TLA_ENTRIES(v, run * TLA_MOST_K);
    TLA_ENTRIES(g, TLA_SIDES);
    tla_vector weights[run];
    const int how = task->job->mode;
    const bool weighted = tla_is_given(task, BLOCK_SUM_WEIGHTS);
    TLA_V(lane_block_sum_options) options = {weighted ? weights : 0, 0, 0, (how & TLA_MODE_BITS) == TLA_ADD};
    if (options.accumulate) tla_read_entries(team, task, BLOCK_SUM_G, p, q, g);
    for (int first = 0; first < rows; first += run) {
        const int count = tla_min(run, rows - first);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_U, (tla_long)first * p, count * p), 1, u);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_V, (tla_long)first * q, count * q), 1, v);
        if (weighted) tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_WEIGHTS, first, count), 1, weights);
        conjugate_as_flagged(how, TLA_CONJUGATE_A, count * p, u);
        conjugate_as_flagged(how, TLA_CONJUGATE_B, count * q, v);
        TLA_V(lane_block_sum)(count, p, q, u, v, g, options);
        options.accumulate = 1;
    }
    tla_write_entries(team, task, BLOCK_SUM_G, p, q, g);
}

#endif

TLA_LANE_KERNEL(lane_matmul)
TLA_LANE_KERNEL(lane_block_sum)

// Products that are too small for the engine's tiles. A team takes job->block of them at once, and a work-item sums
// four entries of one: in rows i and i + 1, and columns j and j + apart. It reads the operands through the cache.

TLA_INLINE TLA_GLOBAL tla_entry *entry_in(const tla_task *task, int arg, tla_long item, int row, int col) {
    const tla_layout *layout = &task->job->layouts[arg];
    return (TLA_GLOBAL tla_entry *)task->buffers[arg] +
           (tla_offset_of(task, arg, item) + row * layout->row_stride + col * layout->col_stride);
}

// Where C has no second row or column, the first stands for it.
TLA_INLINE void sum_four(const tla_task *task, tla_long item, const int *rows, const int *cols, const bool commuted) {
    const tla_long a_step = task->job->layouts[MATMUL_A].col_stride, b_step = task->job->layouts[MATMUL_B].row_stride;
    const int how = task->job->mode, mode = how & TLA_MODE_BITS, depth = tla_cols_in(task, MATMUL_A);
    const tla_real sign = mode == TLA_SUBTRACT ? -1 : 1;
    const TLA_GLOBAL tla_entry *upper = entry_in(task, MATMUL_A, item, rows[0], 0),
                               *lower = entry_in(task, MATMUL_A, item, rows[1], 0);
    const TLA_GLOBAL tla_entry *left = entry_in(task, MATMUL_B, item, 0, cols[0]),
                               *right = entry_in(task, MATMUL_B, item, 0, cols[1]);
    TLA_GLOBAL tla_entry *entries[4];
    tla_entry sums[4];
    TLA_UNROLL
    for (int i = 0; i < 4; i++) {
        entries[i] = entry_in(task, MATMUL_C, item, rows[i / 2], cols[i % 2]);
        sums[i] = mode == TLA_SET ? 0 : *entries[i];
    }
    for (int k = 0; k < depth; k++, upper += a_step, lower += a_step, left += b_step, right += b_step) {
        const tla_entry a[2] = {*upper, *lower}, b[2] = {tla_scaled(sign, *left), tla_scaled(sign, *right)};
        TLA_UNROLL
        for (int i = 0; i < 4; i++) {
            const tla_entry x = TLA_P(as_flagged)(how, TLA_CONJUGATE_A, a[i / 2]);
            const tla_entry y = TLA_P(as_flagged)(how, TLA_CONJUGATE_B, b[i % 2]);
            sums[i] = commuted ? tla_fma(y, x, sums[i]) : tla_fma(x, y, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < 4; i++) *entries[i] = sums[i];
}

TLA_INLINE void entry_small_matmul(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, MATMUL_C), k = tla_cols_in(task, MATMUL_C);
    const int apart = (k + 1) / 2, fours = (m + 1) / 2 * apart;  // in each matrix
    for (int four = tla_rank(team); four < task->lanes * fours; four += tla_size(team)) {
        const int matrix = four / fours, place = four % fours, row = 2 * (place / apart), col = place % apart;
        const int rows[2] = {row, tla_min(row + 1, m - 1)}, cols[2] = {col, col + apart < k ? col + apart : col};
        if (is_commuted(task))  // which makes it a constant
            sum_four(task, task->item + matrix, rows, cols, true);
        else
            sum_four(task, task->item + matrix, rows, cols, false);
    }
}
TLA_KERNEL(small_matmul, given.job->block)

#include "../batch/end.h"
