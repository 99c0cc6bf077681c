// A sweep through memory meets the rows of all matrices in the order of their addresses.
#include <inttypes.h>
#include <stdlib.h>

#include "error.h"
#include "heap.h"
#include "overlap.h"

// An operand as the sweep sees it. Addresses are in bytes, and each buffer has a range of its own.
typedef struct {
    const teamla_parameter *parameter;
    const tla_array *array;
    int64_t origin;      // the address of element 0 of its memory
    int64_t start, end;  // of all its matrices
    bool ascends;        // each matrix starts after the one before has ended
    int replaced_by;     // the output that is in place of it, or -1
    bool is_covered;     // by that output, in every row
} territory;

// Runs of bytes at equal distances.
typedef struct {
    int64_t bytes, pitch, count;
    int64_t index;
    const territory *owner;
} comb;

static bool is_output(const territory *t) { return t->parameter->role & WRITES; }

static int64_t start_of(const territory *t, int64_t index) {
    return t->origin + offset_of(t->array, index) * element_bytes(t->array->type);
}

static territory survey(const teamla_routine *routine, const teamla_location *where, const tla_array *arrays, int arg) {
    const tla_array *a = &arrays[arg];
    const int64_t bytes = element_bytes(a->type);
    int64_t range = 0;
    while (where[range].root != where[arg].root) range++;
    const int64_t base = (range << 58) + (where[arg].byte & (((int64_t)1 << 57) - 1));  // without a pointer's tag
    territory t = {&routine->parameters[arg], a, base - a->offset * bytes, base, base + span_of(a) * bytes, true, -1};
    if (!is_ragged(a) || is_empty(a)) return t;
    int64_t first = INT64_MAX, end = 0;
    for (const tla_extent *e = extents_of(a); e < extents_of(a) + a->batch; e++) {
        if (!e->rows || !e->cols) continue;
        t.ascends &= e->offset >= end;
        first = least(first, e->offset);
        end = e->offset + extent_span(e);
    }
    t.start += first * bytes;
    return t;
}

static bool meet(const territory *a, const territory *b) {
    return a->start < a->end && b->start < b->end && a->start < b->end && b->start < a->end;
}

// Notes whether each matrix of the output is in place of the input's.
static bool replaces(const territory *output, territory *input) {
    const tla_array *out = output->array, *in = input->array;
    if (out->batch != in->batch) return false;
    input->is_covered = is_ragged(out) && out->reserved[0] == in->reserved[0] && extents_of(out) == extents_of(in) &&
                        start_of(output, 0) == start_of(input, 0);
    if (input->is_covered) return true;
    bool covered = true;
    for (int64_t i = 0; i < out->batch; i++) {
        const tla_array to = teamla_matrix_at(out, i), from = teamla_matrix_at(in, i);
        covered &= to.rows >= from.rows;
        if (is_empty(&to) || is_empty(&from)) continue;
        if (start_of(output, i) != start_of(input, i) || !teamla_lies_in_place(&to, &from)) return false;
    }
    input->is_covered = covered;
    return true;
}

static bool has_odd_strides(const tla_array *a) { return a->col_stride != 1 && a->row_stride != 1; }

// Adds the rows of a matrix that no output replaces.
static void add_matrix(const territory *all, int arg, int64_t index, comb *combs, teamla_heap *heap) {
    const territory *t = &all[arg];
    tla_array m = teamla_matrix_at(t->array, index);
    const int64_t bytes = element_bytes(m.type);
    const int64_t replaced = t->replaced_by < 0 ? 0 : teamla_matrix_at(all[t->replaced_by].array, index).rows;
    if (is_empty(&m) || replaced >= m.rows) return;
    const int64_t start = start_of(t, index) + replaced * m.row_stride * bytes;
    m.rows -= replaced;
    if (is_column_major(&m)) m = tla_transposed(m);
    const bool odd = m.col_stride != 1;  // then each row is a comb of entries
    comb c = {(odd ? 1 : m.cols) * bytes, (odd ? m.col_stride : m.row_stride) * bytes, odd ? m.cols : m.rows, index, t};
    if (c.pitch <= c.bytes) c = (comb){c.bytes + (c.count - 1) * c.pitch, 1, 1, index, t};
    for (int64_t row = 0; row < (odd ? m.rows : 1); row++) {
        combs[heap->count] = c;
        heap_push(heap, (teamla_node){start + row * m.row_stride * bytes, heap->count});
    }
}

static tla_status refuse(const territory *all, const comb *output, const comb *other) {
    const bool replaceable = output->owner->parameter->replaces >> (other->owner - all) & 1;
    return REFUSE("matrix %" PRId64 " of %s overlaps matrix %" PRId64 " of %s%s", output->index,
                  output->owner->parameter->name, other->index, other->owner->parameter->name,
                  replaceable ? ", and the two are not the very same array" : "");
}

static tla_status sweep(const territory *all, comb *combs, teamla_heap *heap) {
    teamla_node written = {0}, touched = {0};  // how far those reach so far, and which combs got there
    while (heap->count > 0) {
        const teamla_node top = heap_pop(heap);
        comb *c = &combs[top.value];
        if (top.key < written.key) return refuse(all, &combs[written.value], c);
        if (top.key < touched.key && is_output(c->owner)) return refuse(all, c, &combs[touched.value]);
        // All its runs that start before anything else does pass at once.
        const int64_t runs =
            heap->count && c->count > 1 ? least((heap->nodes[0].key - top.key) / c->pitch + 1, c->count) : c->count;
        const teamla_node reached = {top.key + (runs - 1) * c->pitch + c->bytes, top.value};
        if (reached.key > touched.key) touched = reached;
        if (is_output(c->owner)) written = reached;
        c->count -= runs;
        if (c->count > 0) heap_push(heap, (teamla_node){top.key + runs * c->pitch, top.value});
    }
    return TLA_OK;
}

static tla_status sweep_over(const territory *all, unsigned suspects) {
    size_t count = 0;
    for (int arg = 0; suspects >> arg; arg++) {
        const tla_array *a = all[arg].array;
        if (has_bit(suspects, arg)) count += (size_t)(a->batch * (has_odd_strides(a) ? a->rows : 1));
    }
    if (count == 0) return TLA_OK;
    comb *combs = calloc(count, sizeof *combs);
    teamla_heap heap = {calloc(count, sizeof *heap.nodes)};
    tla_status status = combs && heap.nodes ? TLA_OK : NO_MEMORY_FOR("the search for overlaps");
    for (int arg = 0; suspects >> arg && status == TLA_OK; arg++)
        for (int64_t i = 0; has_bit(suspects, arg) && i < all[arg].array->batch; i++)
            add_matrix(all, arg, i, combs, &heap);
    if (status == TLA_OK) status = sweep(all, combs, &heap);
    free(combs);
    free(heap.nodes);
    return status;
}

tla_status teamla_check_ragged_overlaps(const teamla_routine *routine, const teamla_location *where,
                                        teamla_operands *operands) {
    territory all[TLA_MAX_OPERANDS];
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) all[arg] = survey(routine, where, operands->arrays, arg);
    unsigned suspects = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const territory *output = &all[arg];
        if (!is_output(output)) continue;
        if (!output->ascends) suspects |= 1U << arg;
        for (int other = 0; other < TLA_MAX_OPERANDS; other++) {
            territory *operand = &all[other];
            if (other == arg || !meet(output, operand)) continue;
            if (has_bit(output->parameter->replaces, other) && replaces(output, operand)) {
                operand->replaced_by = arg;
                operands->in_place |= 1U << arg;
                if (operand->is_covered) continue;
            }
            if (is_ragged(output->array) || is_ragged(operand->array)) suspects |= 1U << arg | 1U << other;
        }
    }
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)  // an output stands for the rows that it replaces
        if (has_bit(suspects, arg) && all[arg].replaced_by >= 0) suspects |= 1U << all[arg].replaced_by;
    return sweep_over(all, suspects);
}
