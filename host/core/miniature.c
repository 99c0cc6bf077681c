#include "miniature.h"

#include <float.h>

#include "memory.h"
#include "same_bits.h"

// Sizes keep their order, since a routine may need a matrix to be square or tall.
static int64_t shrunk(int64_t size, const teamla_sizes *s, int64_t side) {
    const int64_t all[] = {s->m, s->n, s->k, s->r};
    int64_t smaller = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) smaller += all[i] > side && all[i] < size;
    return size > side ? side + 1 + smaller : size;
}

static double tamed(double scale) { return fmax(fmin(scale, 4), -4); }

teamla_miniature teamla_miniature_of(const teamla_routine *routine, const teamla_operands *operands, int64_t batch,
                                     int64_t side) {
    const teamla_sizes *s = &operands->sizes;
    teamla_miniature miniature = {
        routine,
        {operands->type,
         {batch, shrunk(s->m, s, side), shrunk(s->n, s, side), shrunk(s->k, s, side), shrunk(s->r, s, side)},
         .mode = operands->mode,
         .scale = tamed(operands->scale),
         .second_scale = tamed(operands->second_scale)},
        .is_whole = most(most(s->m, s->n), most(s->k, s->r)) <= side};
    if (routine->conformed) miniature.operands.sizes = routine->conformed(miniature.operands.sizes);
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!operands->arrays[arg].type) continue;
        tla_array a = teamla_matrix_for(&routine->parameters[arg], &miniature.operands);
        a.batch = batch;
        a.offset = miniature.bytes / element_bytes(a.type);
        miniature.operands.arrays[arg] = teamla_dense_like(&a, is_column_major(&operands->arrays[arg]));
        miniature.bytes += (batch * matrix_bytes(&a) / CACHE_LINE + 1) * CACHE_LINE;
    }
    return miniature;
}

teamla_operands teamla_miniature_in(const teamla_miniature *miniature, teamla_memory memory) {
    teamla_operands operands = miniature->operands;
    for (tla_array *a = operands.arrays; a < operands.arrays + TLA_MAX_OPERANDS; a++) {
        if (!a->type) continue;
        a->data = memory.data;
        a->buffer = memory.buffer;
    }
    return operands;
}

// These two count a complex entry as two numbers.
static double get(const void *memory, int32_t type, int64_t at) {
    if (type == TLA_I32) return ((const int32_t *)memory)[at];
    return is_double(type) ? ((const double *)memory)[at] : ((const float *)memory)[at];
}

static void put(void *memory, int32_t type, int64_t at, double x) {
    if (type == TLA_I32)
        ((int32_t *)memory)[at] = (int32_t)x;
    else if (is_double(type))
        ((double *)memory)[at] = x;
    else
        ((float *)memory)[at] = (float)x;
}

// An integer is one of `rows` from its own on, as a pivot is. So an info is 0.
static double some_row(int64_t own, int64_t rows, double uniform) {
    const int64_t first = least(own, rows - 1);
    return (double)first + floor(uniform * (double)(rows - first));
}

// A diagonal, or a lone column, is positive and has gaps, as eigenvalues should. It falls in one operand and rises in
// the next, so that a pencil's eigenvalues have gaps too.
static double on_diagonal(const tla_array *a, int arg, int64_t row, double uniform) {
    const double way = ((double)row + uniform / 4) / (double)a->rows;
    return arg % 2 ? 1 + way : 2 - way;
}

// Just above the diagonal only every third row has an entry, as in a factor with 2 x 2 blocks.
static double off_diagonal(const tla_array *a, int64_t row, int64_t col, bool is_small, double uniform) {
    if (col == row + 1 && row % 3 != 0) return 0;
    return (2 * uniform - 1) * (is_small ? 0.25 / (double)most(a->rows, a->cols) : 2);
}

static double next_uniform(uint64_t *state) { return ldexp((double)(next_random(state) >> 11), -53); }

void teamla_fill_miniature(const teamla_miniature *miniature, void *memory) {
    const teamla_sizes *s = &miniature->operands.sizes;
    uint64_t state = 1;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &miniature->operands.arrays[arg];
        const teamla_parameter *parameter = &miniature->routine->parameters[arg];
        for (int64_t i = 0; i < a->batch * a->rows * a->cols; i++) {
            const int64_t matrix = i / (a->rows * a->cols), row = i / a->cols % a->rows, col = i % a->cols;
            const double uniform = next_uniform(&state);
            const int64_t reach = miniature->routine->stated_m ? row + s->r + 1 : s->m;  // a band's pivots stay in it
            const bool is_diagonal =
                parameter->is_on_diagonal ? parameter->is_on_diagonal(s, row, col) : row == col || a->cols == 1;
            const double x = a->type == TLA_I32 ? some_row(row, least(a->rows, reach), uniform)
                             : is_diagonal      ? on_diagonal(a, arg, row, uniform)
                                                : off_diagonal(a, row, col, matrix % 2 == 0, uniform);
            const int64_t at = offset_of(a, matrix) + row * a->row_stride + col * a->col_stride;
            put(memory, a->type, parts_of(a->type) * at, x);
            if (is_complex(a->type))
                put(memory, a->type, 2 * at + 1, row == col ? 0 : x * (2 * next_uniform(&state) - 1));
        }
    }
}

// Compares every `step`th matrix. Reals may differ by `tolerance` times the largest, or times 1.
static const char *first_to_differ(const teamla_miniature *miniature, const void *one, const void *other, int64_t step,
                                   double tolerance) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &miniature->operands.arrays[arg];
        if (miniature->routine->parameters[arg].role & SCRATCHED) continue;
        for (int64_t matrix = 0; matrix < a->batch; matrix += step) {
            const int64_t parts = parts_of(a->type), first = parts * offset_of(a, matrix),
                          end = first + parts * a->rows * a->cols;
            double largest = 1;
            for (int64_t at = first; at < end; at++) largest = fmax(largest, fabs(get(other, a->type, at)));
            const double allowed = a->type == TLA_I32 ? 0 : tolerance * largest;
            for (int64_t at = first; at < end; at++) {
                const double x = get(one, a->type, at), y = get(other, a->type, at);
                if (!(fabs(x - y) < allowed) && !are_the_same(x, y)) return miniature->routine->parameters[arg].name;
            }
        }
    }
    return NULL;
}

const char *teamla_other_bits(const teamla_miniature *miniature, const void *one, const void *other) {
    return first_to_differ(miniature, one, other, 1, 0);
}

const char *teamla_beyond_the_bound(const teamla_miniature *miniature, const void *one, const void *other) {
    const teamla_sizes *s = &miniature->operands.sizes;
    const double epsilon = is_double(miniature->operands.type) ? DBL_EPSILON : FLT_EPSILON;
    const int64_t n = most(most(s->m, s->n), most(s->r, 8));  // a gradient rounds many times even for n = 1
    return first_to_differ(miniature, one, other, 2, 50 * (double)n * epsilon);
}
