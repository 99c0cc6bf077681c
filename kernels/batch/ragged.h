// Leads a work-group through its part of a ragged batch, as schedule.h describes. Each step is a small uniform batch
// with a job of its own, so no entry knows of ragged ones:
//
//   for (tla_cursor cursor = tla_first_cursor(&task); tla_next_step(team, &task, &cursor);)
//       kernel(team, tla_task_at(&task, &cursor, &job));
//
// Each profile's moves.h supplies two functions:
//
//   tla_move_matrices(team, move)          copies a step's matrices to the staging area, or back
//   tla_expect(memory, placement, offset)  may start to fetch a matrix that the next step uses where it lies

typedef struct {
    const TLA_GLOBAL tla_assignment *assignment;
    tla_long first;  // of this step's matrices
    int count;
} tla_cursor;

typedef struct {
    TLA_GLOBAL void *given, *staged;
    const TLA_GLOBAL tla_placement *placement;
    const TLA_GLOBAL tla_count *list;
    tla_long start;  // in the staging area
    tla_cursor cursor;
    bool back;
} tla_move;

TLA_INLINE const TLA_GLOBAL void *tla_scheduled(const tla_task *task, tla_long position) {
    return (const TLA_GLOBAL char *)task->buffers[TLA_SCHEDULE] + position;
}

TLA_INLINE const TLA_GLOBAL tla_placement *tla_placement_of(const tla_task *task, const tla_cursor *cursor, int arg) {
    return (const TLA_GLOBAL tla_placement *)tla_scheduled(task, cursor->assignment->placements) + arg;
}

TLA_INLINE const TLA_GLOBAL tla_count *tla_list_of(const tla_task *task, const TLA_GLOBAL tla_placement *p) {
    return p->list ? (const TLA_GLOBAL tla_count *)tla_scheduled(task, p->list) : 0;
}

TLA_INLINE tla_long tla_given_offset(const TLA_GLOBAL tla_placement *p, const TLA_GLOBAL tla_count *list,
                                     tla_long index) {
    return list ? list[index] : p->given.offset + index * p->given.batch_stride;
}

// 0 for entries, and else the bit of the placement's way that says what its elements are.
TLA_INLINE int tla_element_of(tla_long way) { return (int)way & (TLA_OF_INTEGERS | (TLA_IS_REAL ? 0 : TLA_OF_REALS)); }

TLA_INLINE int tla_bytes_of(int element) {
    return element == TLA_OF_INTEGERS ? (int)sizeof(int) : TLA_ENTRY_BYTES / (element ? TLA_PARTS : 1);
}

TLA_INLINE tla_long tla_staged_offset(const tla_task *task, const TLA_GLOBAL tla_placement *p) {
    const int per_entry = TLA_ENTRY_BYTES / tla_bytes_of(tla_element_of(p->way));
    return tla_offset_of(task, TLA_STAGING, task->group) * per_entry + p->seen.offset;
}

// Moves the element at these offsets.
TLA_INLINE void tla_move_element(const tla_move *move, int element, tla_long given, tla_long staged) {
    TLA_GLOBAL void *const from = move->back ? move->staged : move->given;
    TLA_GLOBAL void *const to = move->back ? move->given : move->staged;
    const tla_long source = move->back ? staged : given, target = move->back ? given : staged;
    if (element == TLA_OF_INTEGERS) ((TLA_GLOBAL int *)to)[target] = ((const TLA_GLOBAL int *)from)[source];
#if !TLA_IS_REAL
    else if (element == TLA_OF_REALS)
        ((TLA_GLOBAL tla_real *)to)[target] = ((const TLA_GLOBAL tla_real *)from)[source];
#endif
    else
        ((TLA_GLOBAL tla_entry *)to)[target] = ((const TLA_GLOBAL tla_entry *)from)[source];
}

#if TLA_COOPERATIVE
#include "gpu/moves.h"
#else
#include "cpu/moves.h"
#endif

TLA_FUNCTION void tla_move_operands(tla_team team, const tla_task *task, tla_cursor cursor, bool back) {
    for (int arg = 0; arg < cursor.assignment->operands && cursor.count > 0; arg++) {
        const TLA_GLOBAL tla_placement *p = tla_placement_of(task, &cursor, arg);
        if (!back && p->list && !(p->way & TLA_STAGED) && cursor.first + 1 < cursor.assignment->end)
            tla_expect((TLA_GLOBAL char *)task->buffers[arg], p, tla_list_of(task, p)[cursor.first + 1]);
        if (!(p->way & (back ? TLA_MOVES_OUT : TLA_MOVES_IN))) continue;
        const tla_move move = {task->buffers[arg],
                               task->buffers[TLA_STAGING],
                               p,
                               tla_list_of(task, p),
                               tla_staged_offset(task, p),
                               cursor,
                               back};
        tla_move_matrices(team, &move);
    }
}

TLA_INLINE const TLA_GLOBAL tla_assignment *tla_assignment_at(const tla_task *task, tla_long index) {
    return (const TLA_GLOBAL tla_assignment *)tla_scheduled(task, task->job->layouts[TLA_SCHEDULE].offset) + index;
}

TLA_INLINE tla_cursor tla_first_cursor(const tla_task *task) {
    const TLA_GLOBAL tla_assignment *assignment = tla_assignment_at(task, task->group);
    return TLA_MAKE(tla_cursor){assignment, assignment->first, 0};
}

// Delivers the results of the last step, and fetches the inputs of the next. Returns whether there is one.
TLA_INLINE bool tla_next_step(tla_team team, const tla_task *task, tla_cursor *cursor) {
    tla_move_operands(team, task, *cursor, true);
    tla_sync();
    cursor->first += cursor->count;
    if (cursor->first == cursor->assignment->end && cursor->assignment->next) {
        cursor->assignment = tla_assignment_at(task, cursor->assignment->next);
        cursor->first = cursor->assignment->first;
    }
    const tla_long left = cursor->assignment->end - cursor->first;
    cursor->count = (int)(left < cursor->assignment->step ? left : cursor->assignment->step);
    tla_move_operands(team, task, *cursor, false);
    tla_sync();
    return cursor->count > 0;
}

TLA_INLINE tla_layout tla_layout_at(const tla_task *task, const tla_cursor *cursor, int arg) {
    const TLA_GLOBAL tla_placement *p = tla_placement_of(task, cursor, arg);
    const TLA_GLOBAL tla_count *list = tla_list_of(task, p);
    tla_layout layout = p->seen;
    if (p->way & TLA_STAGED) {
        layout.offset = tla_staged_offset(task, p);
    } else if (p->way & TLA_OF_SLOT) {
        layout.offset = tla_offset_of(task, arg, task->group);
    } else {
        layout.offset = tla_given_offset(p, list, cursor->first);
        // Listed matrices come one at a time, and the stride tells which to preload.
        if (list && cursor->first + 1 < cursor->assignment->end)
            layout.batch_stride = list[cursor->first + 1] - layout.offset;
    }
    return layout;
}

// The task of this step. `job` must last as long as that.
TLA_INLINE tla_task tla_task_at(const tla_task *task, const tla_cursor *cursor, tla_job *job) {
    tla_task step = *task;
    *job = *task->job;
    job->batch = job->chunk = cursor->count;
    step.job = job;
    step.group = 0;
    TLA_UNROLL
    for (int arg = 0; arg < TLA_STAGING; arg++) {
        if (arg >= cursor->assignment->operands) continue;
        job->layouts[arg] = tla_layout_at(task, cursor, arg);
        if (tla_placement_of(task, cursor, arg)->way & TLA_STAGED) step.buffers[arg] = task->buffers[TLA_STAGING];
    }
    return step;
}
