#include "batch.h"

#include <stdlib.h>
#include <string.h>

#include "bands.h"
#include "system.h"

operand usual_answer(const batch *b) {
    if (b->stride[C]) return C;
    if (b->stride[B]) return B;
    if (b->stride[RCOND]) return RCOND;
    return b->problem.work == NORM ? NORM_OF_A : A;
}

static batch allocate_batch(const problem *p, int64_t first, bool as_lapack) {
    batch b = {.problem = *p, .first = first, .total = p->batch, .as_lapack = as_lapack};
    for (operand which = A; which < OPERAND_COUNT; which++) {
        const shape s = as_lapack && is_banded(p->work) ? lapack_band_shape(p, which) : operand_shape(p, which);
        b.shapes[which] = s;
        b.stride[which] = (size_t)s.rows * (size_t)s.cols * entry_bytes(p, which);
        b.data[which] = allocate_pages(operand_bytes(&b, which));
        if (which > B) memset(b.data[which], 0, operand_bytes(&b, which));
    }
    b.answer = usual_answer(&b);
    return b;
}

batch new_batch(const problem *p, int64_t first) { return allocate_batch(p, first, false); }
batch new_lapack_batch(const problem *p, int64_t first) { return allocate_batch(p, first, true); }

// The count is odd, so that an index that wraps at a power of two meets another matrix.
batch new_sample(const problem *p) {
    enum { SAMPLE_BYTES = 4 << 20, FEWEST = 7 };
    const int64_t fitting = SAMPLE_BYTES / (int64_t)bytes_of_inputs(p);
    const int64_t wanted = fitting > FEWEST ? fitting : FEWEST;
    problem part = *p;
    part.batch = (wanted < p->batch / 2 ? wanted : p->batch / 2) | 1;
    batch b = new_batch(&part, 0);
    b.total = p->batch;
    return b;
}

void free_batch(batch *b) {
    for (operand which = A; which < OPERAND_COUNT; which++) free(b->data[which]);
    for (operand which = A; which <= B; which++) free(b->saved[which]);
    *b = (batch){0};
}

tla_array matrix_in(const batch *b, operand which, void *data, int64_t index) {
    const shape s = b->shapes[which];
    const bool by_columns = b->column_major != (which == D && b->as_lapack && b->problem.work == SVD);
    return dense_view((char *)data + b->stride[which] * (size_t)index, type_in(&b->problem, which), 1, s.rows, s.cols,
                      by_columns);
}

static int64_t fill_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    for (operand which = A; which <= B; which++)
        for (int64_t i = begin; i < end && b->stride[which]; i++) {
            const tla_array to = matrix_in(b, which, b->data[which], i);
            generate_input(&b->problem, which, b->first + i, &to);
        }
    return 0;
}

static int64_t fill_banded_part(const void *data, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) fill_banded_system(data, i);
    return 0;
}

void fill_inputs(const batch *b) {
    in_parallel(b->problem.batch, is_banded(b->problem.work) ? fill_banded_part : fill_part, b);
}

void save_inputs(batch *b) {
    for (operand which = A; which <= B; which++) {
        if (!b->saved[which]) b->saved[which] = allocate_pages(operand_bytes(b, which));
        memcpy(b->saved[which], b->data[which], operand_bytes(b, which));
    }
}

// One call of memcpy bypasses the caches above a size that depends on the machine. Small pieces leave them in the same
// state for both sides, however the batch is shared out.
static int64_t restore_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const size_t piece = 1 << 16;
    for (operand which = A; which <= B; which++) {
        const size_t stop = b->stride[which] * (size_t)end;
        for (size_t at = b->stride[which] * (size_t)begin; at < stop; at += piece)
            memcpy((char *)b->data[which] + at, (char *)b->saved[which] + at, stop - at < piece ? stop - at : piece);
    }
    return 0;
}

void restore_inputs(const batch *b) { in_parallel(b->problem.batch, restore_part, b); }
