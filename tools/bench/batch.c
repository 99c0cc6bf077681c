#include "batch.h"

#include <stdlib.h>
#include <string.h>

#include "system.h"

static operand usual_answer(const problem *p) {
    if (matrix_bytes(p, C)) return C;
    if (matrix_bytes(p, B)) return B;
    if (matrix_bytes(p, RCOND)) return RCOND;
    return p->work == NORM ? NORM_OF_A : A;
}

batch new_batch(const problem *p, int64_t first) {
    batch b = {.problem = *p, .first = first, .answer = usual_answer(p)};
    for (operand which = A; which < OPERAND_COUNT; which++) {
        b.stride[which] = matrix_bytes(p, which);
        b.data[which] = allocate(operand_bytes(&b, which));
        if (which > B) memset(b.data[which], 0, operand_bytes(&b, which));
    }
    return b;
}

void free_batch(batch *b) {
    for (operand which = A; which < OPERAND_COUNT; which++) free(b->data[which]);
    for (operand which = A; which <= B; which++) free(b->saved[which]);
    *b = (batch){0};
}

// Goes by strips of rows, so that a transposition uses whole cache lines.
static void transfer(const batch *b, operand which, int64_t index, double *values, bool store) {
    const shape s = operand_shape(&b->problem, which);
    const bool by_columns = b->column_major != (which == D && b->transposed_v);
    const int64_t strip = 8, row_stride = by_columns ? 1 : s.cols, col_stride = by_columns ? s.rows : 1;
    double *doubles = matrix_at(b, which, index);
    float *floats = matrix_at(b, which, index);
    for (int64_t top = 0; top < s.rows; top += strip)
        for (int64_t j = 0; j < s.cols; j++)
            for (int64_t i = top; i < top + strip && i < s.rows; i++) {
                const int64_t place = i * row_stride + j * col_stride;
                double *value = &values[i * s.cols + j];
                if (!store)
                    *value = b->problem.f64 ? doubles[place] : floats[place];
                else if (b->problem.f64)
                    doubles[place] = *value;
                else
                    floats[place] = (float)*value;
            }
}

void read_matrix(const batch *b, operand which, int64_t index, double *values) {
    transfer(b, which, index, values, false);
}

static int64_t fill_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    for (operand which = A; which <= B; which++) {
        double *values = allocate(b->stride[which] / element_bytes(&b->problem, which) * sizeof *values);
        for (int64_t i = begin; i < end && b->stride[which]; i++) {
            generate_input(&b->problem, which, b->first + i, values);
            transfer(b, which, i, values, true);
        }
        free(values);
    }
    return 0;
}

void fill_inputs(const batch *b) { in_parallel(b->problem.batch, fill_part, b); }

void save_inputs(batch *b) {
    for (operand which = A; which <= B; which++) {
        if (!b->saved[which]) b->saved[which] = allocate(operand_bytes(b, which));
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
