#include "copies.h"

#include <stdlib.h>

#include "array.h"
#include "error.h"
#include "guard.h"
#include "methods.h"

enum { STAGE_BYTES = 16 << 20 };  // of a strided host array that cross to or from a device at once

TEAMLA_ENTRY(batch, repack);

enum { BOTH = 1U << REPACK_FROM | 1U << REPACK_TO };

// Matrix i becomes row i of all matrices. Those of an interleaved batch are then column-major, and quick to transpose.
static tla_array by_rows_of_the_batch(tla_array a) {
    tla_array turned = a;
    turned.batch = a.rows;
    turned.rows = a.batch;
    turned.batch_stride = a.row_stride;
    turned.row_stride = a.batch_stride;
    return teamla_tidy(turned);
}

// Copies between two arrays of one shape and any strides, which the runner can reach.
static tla_status repack(teamla_runner *runner, const tla_array *from, const tla_array *to) {
    static const teamla_routine routine = {
        .parameters = {[REPACK_FROM] = {"from", SHAPE(m, n), READS}, [REPACK_TO] = {"to", SHAPE(m, n), WRITES}},
        .methods = {BY_SLICES(repack, teamla_fit_slices_of_rows, .either_order = BOTH),
                    BY_TEAM(repack, .either_order = BOTH)}};
    const bool turns = from->batch == to->batch && (is_interleaved(from) || is_interleaved(to));
    const tla_array source = turns ? by_rows_of_the_batch(*from) : *from,
                    target = turns ? by_rows_of_the_batch(*to) : *to;
    const teamla_operands operands = {.type = to->type == TLA_I32 ? TLA_F32 : (tla_type)to->type,
                                      .sizes = {target.batch, target.rows, target.cols},
                                      .arrays = {[REPACK_FROM] = source, [REPACK_TO] = target}};
    teamla_plan plan = teamla_plan_for(runner, &routine, &operands, 0);
    plan.is_overhead = true;
    TRY(teamla_vet(runner, &routine, &operands, &plan));
    return teamla_follow(runner, &plan, &operands);
}

tla_status teamla_vet_copy(teamla_runner *runner, const tla_array *from, const tla_array *to) {
    return from->buffer && to->buffer && !is_empty(to) ? REHEARSE(runner, repack(runner, from, to)) : TLA_OK;
}

// Both arrays are dense; one is on the host, and the other is in a spare.
static tla_status transfer(const teamla_runner *runner, const tla_array *from, const tla_array *to) {
    const tla_array *there = to->buffer ? to : from, *here = to->buffer ? from : to;
    TRY(backend_of(runner)->transfer(runner, there->buffer, there->offset * element_bytes(to->type), first_byte(here),
                                     to->batch * matrix_bytes(to), here == to));
    return teamla_wait(runner);
}

// The same for a host array with any strides, by way of a dense copy in `stage`.
static tla_status transfer_through(const teamla_runner *runner, void *stage, tla_array from, tla_array to) {
    const tla_array dense = teamla_tidy(tla_host_array(stage, (tla_type)to.type, to.batch, to.rows, to.cols));
    if (to.buffer) {
        TRY(repack(runner->host, &from, &dense));
        return transfer(runner, &dense, &to);
    }
    TRY(transfer(runner, &from, &dense));
    return repack(runner->host, &dense, &to);
}

tla_status teamla_copy(teamla_runner *runner, const tla_array *from, const tla_array *to) {
    if (is_empty(to)) return TLA_OK;
    if (!from->buffer == !to->buffer) return repack(runner, from, to);
    if (is_dense(from) && is_dense(to)) return transfer(runner, from, to);

    const int64_t step = least(most(STAGE_BYTES / matrix_bytes(to), 1), to->batch);
    void *stage = malloc((size_t)(step * matrix_bytes(to)));
    tla_status status = stage ? TLA_OK : OUT_OF_MEMORY(step * matrix_bytes(to));
    for (int64_t first = 0; first < to->batch && status == TLA_OK; first += step) {
        const int64_t count = least(step, to->batch - first);
        status = transfer_through(runner, stage, teamla_piece(*from, first, count), teamla_piece(*to, first, count));
    }
    free(stage);
    return status;
}

// Matrices [first, end) of `ragged` and their dense copies in `stage`.
static void pack(const tla_array *ragged, int64_t first, int64_t end, char *stage, bool back) {
    const int64_t bytes = element_bytes(ragged->type);
    for (const tla_extent *e = extents_of(ragged) + first; e < extents_of(ragged) + end; e++) {
        const bool dense = e->row_stride == e->cols;
        const size_t run = (size_t)((dense ? e->rows : 1) * e->cols * bytes);
        for (int64_t row = 0; row < (dense ? 1 : e->rows) && run; row++, stage += run) {
            char *own = first_byte(ragged) + (e->offset + row * e->row_stride) * bytes;
            memcpy(back ? own : stage, back ? stage : own, run);
        }
    }
}

static tla_status transfer_packed(const teamla_runner *runner, const tla_array *ragged, const tla_array *packed,
                                  int64_t first, int64_t end, bool back) {
    const tla_extent *extents = extents_of(packed);
    const int64_t start = extents[first].offset,
                  count = extents[end - 1].offset + extent_span(&extents[end - 1]) - start;
    if (count == 0) return TLA_OK;
    const tla_array there = tla_device_array(packed->buffer, start, (tla_type)packed->type, 1, 1, count);
    const tla_array stage = tla_host_array(malloc((size_t)matrix_bytes(&there)), (tla_type)packed->type, 1, 1, count);
    if (!stage.data) return OUT_OF_MEMORY(matrix_bytes(&there));
    if (!back) pack(ragged, first, end, stage.data, false);
    const tla_status status = back ? transfer(runner, &there, &stage) : transfer(runner, &stage, &there);
    if (back && status == TLA_OK) pack(ragged, first, end, stage.data, true);
    free(stage.data);
    return status;
}

tla_status teamla_copy_ragged(const teamla_runner *runner, const tla_array *ragged, const tla_array *packed,
                              bool back) {
    const tla_extent *extents = extents_of(packed);
    const int64_t most_entries = STAGE_BYTES / element_bytes(packed->type);
    for (int64_t first = 0, end = 1; first < packed->batch; first = end++) {
        while (end < packed->batch &&
               extents[end].offset + extent_span(&extents[end]) - extents[first].offset <= most_entries)
            end++;
        TRY(transfer_packed(runner, ragged, packed, first, end, back));
    }
    return TLA_OK;
}

tla_status teamla_broadcast(teamla_runner *runner, const tla_array *one, const tla_array *to) {
    if (!one->buffer == !to->buffer) return repack(runner, one, to);
    const tla_array stage =
        teamla_tidy(tla_host_array(malloc((size_t)matrix_bytes(to)), (tla_type)to->type, 1, to->rows, to->cols));
    tla_status status = stage.data ? transfer(runner, one, &stage) : OUT_OF_MEMORY(matrix_bytes(to));
    if (status == TLA_OK) status = repack(runner->host, &stage, to);
    free(stage.data);
    return status;
}
