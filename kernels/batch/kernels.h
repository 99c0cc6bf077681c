// Two kernels that serve the host layer itself.

#include "job.h"

#include "begin.h"

#if TLA_IS_REAL
typedef TLA_RP(bits) tla_moved;
#else
typedef tla_entry tla_moved;
#endif

// Copies between any strides. It moves bits, so the float kernel serves integers too.
TLA_INLINE void entry_repack(tla_team team, const tla_task *task) {
    enum { strip_rows = 16 };  // rows that move together, so a column-major side uses whole cache lines
    const tla_layout *from = &task->job->layouts[REPACK_FROM], *to = &task->job->layouts[REPACK_TO];
    const TLA_GLOBAL tla_moved *source = (const TLA_GLOBAL tla_moved *)tla_argument(task, REPACK_FROM).data;
    TLA_GLOBAL tla_moved *target = (TLA_GLOBAL tla_moved *)tla_argument(task, REPACK_TO).data;
    const tla_range rows = tla_slice(task, to->rows);
    if (tla_copy_transposing(task, REPACK_FROM, REPACK_TO, rows)) return;
    const tla_spread s = tla_spread_over(team, to->cols, 1);
    for (int top = rows.from + s.row * strip_rows; top < rows.to; top += s.row_step * strip_rows)
        for (int col = s.col; col < to->cols; col += s.col_step)
            for (int row = top; row < tla_min(top + strip_rows, rows.to); row++)
                target[row * to->row_stride + col * to->col_stride] =
                    source[row * from->row_stride + col * from->col_stride];
}
TLA_KERNEL(repack, 1)

// The operations that the same bits rest on.
TLA_INLINE void entry_self_test(tla_team team, const tla_task *task) {
    const tla_matrix in = tla_argument(task, SELF_TEST_INPUTS), out = tla_argument(task, SELF_TEST_RESULTS);
    for (int col = tla_rank(team) * TLA_WIDTH; col < in.cols; col += tla_size(team) * TLA_WIDTH) {
        const tla_vector a = tla_load(tla_at(in, 0, col)), b = tla_load(tla_at(in, 1, col));
        const tla_vector c = tla_load(tla_at(in, 2, col));
        const tla_vector results[SELF_TEST_RESULT_ROWS] = {tla_vfma(a, b, c), tla_vadd(tla_vmul(a, b), c),
                                                           tla_vsub(a, c), tla_vdivide(a, b),
                                                           TLA_V(from_real)(tla_vsqrt(tla_vabs(a)))};
        for (int i = 0; i < SELF_TEST_RESULT_ROWS; i++) tla_store(tla_at(out, i, col), results[i]);
    }
}
TLA_KERNEL(self_test, 1)

#include "end.h"
