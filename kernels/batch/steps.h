// What the factorisations have in common when several work-groups share one, with a launch for each step.
//
// Step 0 loads the input. In each later one, all parts apply the block that the step before factored, each to its own
// columns. Part 0 takes the next block first and factors it, so that no part waits for a panel.

// The columns [first, last) are factored and to be applied, and [last, next) are to be factored.
typedef struct {
    int first, last, next;
    tla_range own;  // this part's columns right of those
    bool finishing;
} tla_stage;

// For a factor of n columns. `cost` is that of updating and factoring a block, in quarters of the cost of updating it.
TLA_INLINE tla_stage tla_stage_of(const tla_task *task, int n, int cost, bool tapering) {
    const int block = task->job->block, step = task->job->step;
    const int last = tla_min((step - 1) * block, n), next = tla_min(last + block, n);
    const tla_stage stage = {tla_max(step - 2, 0) * block, last, next,
                             tla_slice_after(task, next, step > 1 ? n : next, cost * block / 4, tapering),
                             step + 1 == tla_step_count(n, block)};
    return stage;
}

// A part's columns come in two passes: the next block, which is empty but for part 0, and its own.
TLA_INLINE tla_range tla_columns_of_pass(const tla_task *task, tla_stage stage, int pass) {
    const tla_range ahead = {stage.last, task->part == 0 ? stage.next : stage.last};
    return pass ? stage.own : ahead;
}

// Copies this part's rows of the input to the factor.
TLA_INLINE void tla_load_step(tla_team team, const tla_task *task, tla_matrix a, tla_matrix factor) {
    const tla_range rows = tla_slice(task, a.rows);
    TLA(bring)(team, TLA(rows_of)(a, rows.from, rows.to), TLA(rows_of)(factor, rows.from, rows.to));
}
