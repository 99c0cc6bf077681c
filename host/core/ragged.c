// Brings a ragged batch within the device's reach, whole or piece by piece.
#include <stdlib.h>

#include "call.h"
#include "copies.h"
#include "error.h"
#include "guard.h"
#include "memory.h"
#include "zero_copy.h"

// A matrix that the whole batch shares is copied or repacked once.
static tla_status place_shared(teamla_runner *runner, teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array given = operands->arrays[arg];
        if (given.batch != 1 || is_empty(&given) || (!is_foreign(runner, &given) && has_dense_matrices(&given)))
            continue;
        TRY(teamla_spare_array(runner, KEPT_SPARES + arg, given, &operands->arrays[arg]));
        TRY(teamla_copy(runner, &given, &operands->arrays[arg]));
    }
    return TLA_OK;
}

// How many matrices from `first` on have copies within the budget, or else one.
static int64_t piece_size(const teamla_runner *runner, const teamla_operands *operands, unsigned foreign,
                          int64_t first) {
    int64_t end = first;
    for (int64_t left = teamla_memory_budget(runner); end < operands->sizes.batch; end++) {
        for (int arg = 0; foreign >> arg; arg++) {
            if (!has_bit(foreign, arg)) continue;
            const tla_array matrix = teamla_shaped_as(operands->arrays[arg], end);
            left -= matrix_bytes(&matrix);
        }
        if (left < 0) break;
    }
    return most(end - first, 1);
}

// A spare that can hold a dense copy of each matrix. A ragged one gets its extents written to `extents`.
static tla_status spare_for(teamla_runner *runner, int arg, const tla_array *a, tla_extent *extents, tla_array *spare) {
    if (!is_ragged(a)) return teamla_spare_array(runner, KEPT_SPARES + arg, *a, spare);
    int64_t end = 0;
    for (int64_t i = 0; i < a->batch; i++) {
        const tla_extent *e = &extents_of(a)[i];
        extents[i] = (tla_extent){end, e->rows, e->cols, e->cols};
        end += e->rows * e->cols;
    }
    TRY(teamla_spare_array(runner, KEPT_SPARES + arg, tla_host_array(NULL, (tla_type)a->type, 1, 1, end), spare));
    spare->batch = a->batch;
    spare->reserved[0] = a->reserved[0];
    set_extents(spare, extents);
    return TLA_OK;
}

static tla_status copy(teamla_runner *runner, const tla_array *own, const tla_array *spare, bool back) {
    if (runner->rehearsals) return TLA_OK;
    if (is_ragged(own)) return teamla_copy_ragged(runner, own, spare, back);
    return back ? teamla_copy(runner, spare, own) : teamla_copy(runner, own, spare);
}

static tla_status run_on_copies(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *piece,
                                unsigned foreign, tla_extent *extents) {
    teamla_operands copies = *piece;
    copies.in_place &= ~foreign;
    for (int arg = 0; foreign >> arg; arg++) {
        if (!has_bit(foreign, arg)) continue;
        TRY(spare_for(runner, arg, &piece->arrays[arg], extents, &copies.arrays[arg]));
        if (is_ragged(&piece->arrays[arg])) extents += piece->sizes.batch;
        if (routine->parameters[arg].role & READS) TRY(copy(runner, &piece->arrays[arg], &copies.arrays[arg], false));
    }
    TRY(teamla_run_launch_groups(runner, routine, &copies));
    for (int arg = 0; foreign >> arg; arg++)
        if (has_bit(foreign, arg) && routine->parameters[arg].role & WRITES)
            TRY(copy(runner, &piece->arrays[arg], &copies.arrays[arg], true));
    return TLA_OK;
}

static tla_status run_piece(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                            unsigned foreign, int64_t first, int64_t count) {
    teamla_operands piece = *operands;
    teamla_groups groups = {0};
    piece.sizes.batch = count;
    piece.groups = &groups;
    size_t ragged = 0;
    for (tla_array *a = piece.arrays; a < piece.arrays + TLA_MAX_OPERANDS; a++) {
        *a = teamla_piece(*a, first, count);
        ragged += is_ragged(a);
    }
    tla_extent *extents = malloc(ragged * (size_t)count * sizeof *extents);
    tla_status status = extents ? teamla_narrow_groups(operands->groups, first, count, &groups)
                                : NO_MEMORY_FOR("the extents of a ragged batch's copy");
    if (status == TLA_OK) status = run_on_copies(runner, routine, &piece, foreign, extents);
    teamla_free_groups(&groups);
    free(extents);
    return status;
}

static tla_status run_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands,
                             unsigned foreign) {
    for (int64_t first = 0, count = 0; first < operands->sizes.batch; first += count) {
        count = piece_size(runner, operands, foreign, first);
        TRY(run_piece(runner, routine, operands, foreign, first, count));
    }
    return TLA_OK;
}

// The device can reach these operands, but for host arrays that it could not map.
static tla_status run_mapped(teamla_runner *runner, const teamla_routine *routine, teamla_operands *operands) {
    TRY(place_shared(runner, operands));
    unsigned foreign = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        foreign |= (unsigned)(is_foreign(runner, &operands->arrays[arg]) && !is_empty(&operands->arrays[arg])) << arg;
    if (!foreign) return teamla_run_launch_groups(runner, routine, operands);
    // A later piece may need a kernel that the first does not.
    if (piece_size(runner, operands, foreign, 0) < operands->sizes.batch)
        TRY(REHEARSE(runner, run_pieces(runner, routine, operands, foreign)));
    return run_pieces(runner, routine, operands, foreign);
}

tla_status teamla_run_ragged(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    bool zero_copy = false;
    if (teamla_has_foreign_arrays(runner, operands)) TRY(teamla_has_zero_copy(runner, &zero_copy));
    teamla_operands problem = *operands;
    teamla_mappings mappings = {0};
    tla_status status = zero_copy ? teamla_map(runner, routine, problem.arrays, &mappings) : TLA_OK;
    if (status == TLA_OK) status = run_mapped(runner, routine, &problem);
    return teamla_unmap(runner, &mappings, status);
}
