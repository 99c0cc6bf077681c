// The kernels of banded systems. Each serves many routines, by the job's mode.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "../instances/scalar.h"

#define TLA_CELL TLA
#include "kernel_system.h"
#undef TLA_CELL

#include "../instances/wide.h"

#if TLA_COOPERATIVE
#define TLA_CELL TLA
#else
#define TLA_CELL TLA_WIDE
#include "no_vectors.h"

#include "cells.h"

#include "kernel_system.h"
#endif

// A slot's scratch starts with a cell for the info. That and the factor last from one launch to the next, and serve
// all of the slot's systems if they have the same matrix.
TLA_INLINE bool has_factor_already(const tla_task *task) {
    const tla_layout *layouts = task->job->layouts;
    const bool is_shared =
        !layouts[BAND_MAIN].batch_stride && !layouts[BAND_BELOW].batch_stride && !layouts[BAND_ABOVE].batch_stride;
    return is_shared && task->item > task->slot * task->job->chunk;
}

// A launch takes `block` steps, from `step` on; or all, without a block.
TLA_INLINE void entry_bands(tla_team team, const tla_task *task) {
    const tla_job *job = task->job;
    TLA_GLOBAL tla_entry *work = tla_argument_at(task, BAND_WORK, task->slot).data;
    TLA(band_system) s = TLA(system_of)(task, 0, 1);
    const bool has_blocks = TLA_BAND_HAS_LU + TLA_BAND_HAS_CHOLESKY > 0;
    TLA(place_for_team)(&s, work + BAND_INFO_ENTRIES, has_blocks ? tla_band_block(s.how, s.below) : 0);
    if (has_factor_already(task) && !TLA(is_one_chain)(&s)) s.loads = s.factors = false;
    const int all = tla_band_steps(s.how, s.n);
    const tla_range steps = {job->step, job->block ? tla_min(job->step + job->block, all) : all};
    int info = steps.from > 0 ? *(TLA_GLOBAL int *)work : TLA(first_info)(task, &s, 0, 1, (TLA_GLOBAL int *)work);
    info = TLA(take_team_steps)(team, &s, steps, info);
    if (tla_rank(team) == 0) TLA(leave_info)(task, &s, 0, 1, (TLA_GLOBAL int *)work, info);
}
TLA_KERNEL(bands, 1)

// A lane for each narrow system. Work-items beyond the batch repeat its last, since they share the others' barriers.
TLA_INLINE void entry_lane_bands(tla_team team, const tla_task *task) {
    const int step = tla_size(team), first = tla_min(tla_rank(team), task->lanes - 1);
    const int lanes = TLA_COOPERATIVE ? first == tla_rank(team) : task->lanes;
    TLA_GLOBAL tla_vector *work =
        (TLA_GLOBAL tla_vector *)tla_argument_at(task, BAND_WORK, task->slot).data + tla_rank(team);
    TLA_CELL(band_system) s = TLA_CELL(system_of)(task, first, lanes);
    TLA_CELL(place_unknowns)(&s, TLA_CELL(place_factor)(&s, work + step, step, 0), step);
    if (has_factor_already(task)) s.loads = s.factors = false;
    team.rank = 0, team.size = 1;
    tla_mask info = TLA_CELL(first_info)(task, &s, first, lanes, (TLA_GLOBAL tla_mask *)work);
    info = TLA_CELL(take_steps)(team, &s, TLA_MAKE(tla_range){0, tla_band_steps(s.how, s.n)}, info);
    TLA_CELL(leave_info)(task, &s, first, lanes, (TLA_GLOBAL tla_mask *)work, info);
}
TLA_KERNEL(lane_bands, tla_size(team) * TLA_WIDTH)

#if TLA_COOPERATIVE
#include "gpu_tridiagonal.h"
#else
#include "cpu_tridiagonal.h"
#endif

#undef TLA_CELL

TLA_INLINE void entry_band_cho_logdet(tla_team team, const tla_task *task) {
    const tla_matrix l = tla_argument(task, BAND_FACTOR);
    TLA(band_cho_logdet)(team, l.data, task->job->layouts[BAND_FACTOR].col_stride, l.cols,
                         *tla_integers(task, BAND_INFO), tla_real_argument(task, BAND_LOGDET).data);
}
TLA_KERNEL(band_cho_logdet, 1)

#include "../batch/end.h"
