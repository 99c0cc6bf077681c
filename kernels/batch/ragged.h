// Leads a work-group through its part of a ragged batch, as schedule.h describes. Each step is a small uniform batch
// with a job of its own, so no entry knows of ragged ones:
//
//   for (tla_course course = tla_start_course(&task); tla_go_on(team, &task, &course);)
//       kernel(team, tla_task_at(&task, &course, &job));
//
// Each profile's moves.h supplies two functions:
//
//   tla_move_matrices(team, move)          copies a step's matrices to the room, or back
//   tla_expect(memory, placement, offset)  may start to fetch a matrix that the next step uses where it lies

typedef struct {
    const TLA_GLOBAL tla_shift *shift;
    tla_long first;  // of this step's matrices
    int count;
} tla_course;

typedef struct {
    TLA_GLOBAL void *given, *room;
    const TLA_GLOBAL tla_placement *placement;
    const TLA_GLOBAL tla_count *list;
    tla_long start;  // in the room
    tla_course course;
    bool back;
} tla_move;

TLA_INLINE const TLA_GLOBAL void *tla_scheduled(const tla_task *task, tla_long position) {
    return (const TLA_GLOBAL char *)task->buffers[TLA_SCHEDULE] + position;
}

TLA_INLINE const TLA_GLOBAL tla_placement *tla_placement_of(const tla_task *task, const tla_course *course, int arg) {
    return (const TLA_GLOBAL tla_placement *)tla_scheduled(task, course->shift->placements) + arg;
}

TLA_INLINE const TLA_GLOBAL tla_count *tla_list_of(const tla_task *task, const TLA_GLOBAL tla_placement *p) {
    return p->list ? (const TLA_GLOBAL tla_count *)tla_scheduled(task, p->list) : 0;
}

TLA_INLINE tla_long tla_given_offset(const TLA_GLOBAL tla_placement *p, const TLA_GLOBAL tla_count *list,
                                     tla_long index) {
    return list ? list[index] : p->given.offset + index * p->given.batch_stride;
}

TLA_INLINE tla_long tla_offset_in_room(const tla_task *task, const TLA_GLOBAL tla_placement *p) {
    const int per_real = p->way & TLA_OF_INTEGERS ? TLA_BITS / 32 : 1;
    return tla_offset_of(task, TLA_STAGING, task->group) * per_real + p->seen.offset;
}

// Moves the element at these offsets.
TLA_INLINE void tla_move_element(const tla_move *move, bool integer, tla_long given, tla_long room) {
    TLA_GLOBAL void *const from = move->back ? move->room : move->given;
    TLA_GLOBAL void *const to = move->back ? move->given : move->room;
    const tla_long source = move->back ? room : given, target = move->back ? given : room;
    if (integer)
        ((TLA_GLOBAL int *)to)[target] = ((const TLA_GLOBAL int *)from)[source];
    else
        ((TLA_GLOBAL tla_entry *)to)[target] = ((const TLA_GLOBAL tla_entry *)from)[source];
}

#if TLA_COOPERATIVE
#include "gpu/moves.h"
#else
#include "cpu/moves.h"
#endif

TLA_FUNCTION void tla_move_operands(tla_team team, const tla_task *task, tla_course course, bool back) {
    for (int arg = 0; arg < course.shift->operands && course.count > 0; arg++) {
        const TLA_GLOBAL tla_placement *p = tla_placement_of(task, &course, arg);
        if (!back && p->list && !(p->way & TLA_STAGED) && course.first + 1 < course.shift->end)
            tla_expect((TLA_GLOBAL char *)task->buffers[arg], p, tla_list_of(task, p)[course.first + 1]);
        if (!(p->way & (back ? TLA_MOVES_OUT : TLA_MOVES_IN))) continue;
        const tla_move move = {task->buffers[arg],
                               task->buffers[TLA_STAGING],
                               p,
                               tla_list_of(task, p),
                               tla_offset_in_room(task, p),
                               course,
                               back};
        tla_move_matrices(team, &move);
    }
}

TLA_INLINE const TLA_GLOBAL tla_shift *tla_shift_at(const tla_task *task, tla_long index) {
    return (const TLA_GLOBAL tla_shift *)tla_scheduled(task, task->job->layouts[TLA_SCHEDULE].offset) + index;
}

TLA_INLINE tla_course tla_start_course(const tla_task *task) {
    const TLA_GLOBAL tla_shift *shift = tla_shift_at(task, task->group);
    return TLA_MAKE(tla_course){shift, shift->first, 0};
}

// Delivers the results of the last step, and fetches the inputs of the next. Returns whether there is one.
TLA_INLINE bool tla_go_on(tla_team team, const tla_task *task, tla_course *course) {
    tla_move_operands(team, task, *course, true);
    tla_sync();
    course->first += course->count;
    if (course->first == course->shift->end && course->shift->next) {
        course->shift = tla_shift_at(task, course->shift->next);
        course->first = course->shift->first;
    }
    const tla_long left = course->shift->end - course->first;
    course->count = (int)(left < course->shift->step ? left : course->shift->step);
    tla_move_operands(team, task, *course, false);
    tla_sync();
    return course->count > 0;
}

TLA_INLINE tla_layout tla_layout_at(const tla_task *task, const tla_course *course, int arg) {
    const TLA_GLOBAL tla_placement *p = tla_placement_of(task, course, arg);
    const TLA_GLOBAL tla_count *list = tla_list_of(task, p);
    tla_layout layout = p->seen;
    if (p->way & TLA_STAGED) {
        layout.offset = tla_offset_in_room(task, p);
    } else if (p->way & TLA_OF_SLOT) {
        layout.offset = tla_offset_of(task, arg, task->group);
    } else {
        layout.offset = tla_given_offset(p, list, course->first);
        // Listed matrices come one at a time, and the stride tells which to preload.
        if (list && course->first + 1 < course->shift->end)
            layout.batch_stride = list[course->first + 1] - layout.offset;
    }
    return layout;
}

// The task of this step. `job` must last as long as that.
TLA_INLINE tla_task tla_task_at(const tla_task *task, const tla_course *course, tla_job *job) {
    tla_task step = *task;
    *job = *task->job;
    job->batch = job->chunk = course->count;
    step.job = job;
    step.group = 0;
    TLA_UNROLL
    for (int arg = 0; arg < TLA_STAGING; arg++) {
        if (arg >= course->shift->operands) continue;
        job->layouts[arg] = tla_layout_at(task, course, arg);
        if (tla_placement_of(task, course, arg)->way & TLA_STAGED) step.buffers[arg] = task->buffers[TLA_STAGING];
    }
    return step;
}
