#include "bands.h"

#include <math.h>
#include <string.h>

shape lapack_band_shape(const problem *p, operand which) {
    if (p->work == TRIDIAGONAL || which == B || which == STATUS) return operand_shape(p, which);
    if (which == A) return (shape){(p->work == BANDED ? 3 : 1) * bands_a_side(p) + 1, p->n};
    return which == IPIV && p->work == BANDED ? (shape){p->n, 1} : (shape){0, 0};
}

// The matrix [A B]. Its entries are uniform, but for one in each row and column of A that outweighs the others there.
// So A is well conditioned at any n.
typedef struct {
    problem problem;
    uint64_t key;
    bool is_hermitian;
    double large;
} augmented;

static augmented system_at(const batch *b, int64_t index) {
    const problem *p = &b->problem;
    return (augmented){*p, next_bits(&(uint64_t){(uint64_t)(b->first + index)}), !can_pivot(p->work),
                       3 * bands_a_side(p) + 1};
}

static inline uint64_t state_at(const augmented *s, int row, int col) {
    return s->key ^ ((uint64_t)row * (UINT64_C(1) << 32) + (uint32_t)col);
}

static inline double complex uniform_at(const augmented *s, int row, int col) {
    uint64_t state = state_at(s, row, col);
    const double re = next_uniform(&state);
    return CMPLX(re, s->problem.is_complex ? next_uniform(&state) : 0);
}

static inline double complex right_side(const augmented *s, int row, int col) {
    return uniform_at(s, row, s->problem.n + col);
}

// A row of A, or the column of the same number: its entries are in [first, end), and `large` is the large one.
typedef struct {
    int first, end, large;
} span;

static inline int smaller(int x, int y) { return x < y ? x : y; }

static inline span span_of(const augmented *s, int i) {
    const int n = s->problem.n, width = s->problem.width;
    const bool by_blocks = s->problem.work == BLOCKS;
    const int own = by_blocks ? i - i % width : i;
    span found = {own - smaller(own, width), smaller(own + width + (by_blocks ? width : 1), n), i};
    if (!s->problem.pivots) return found;
    // Each group of width + 1 rows is mirrored at a random place, which keeps the large entries within the bands.
    const int start = i - i % (width + 1), count = smaller(width + 1, n - start);
    found.large = start + (int)(next_below(&(uint64_t){state_at(s, start, -1)}, count) + count - (i - start)) % count;
    return found;
}

static inline double complex entry_of(const augmented *s, int row, int col, bool is_large) {
    if (is_large) return s->large;
    return s->is_hermitian && row < col ? conj(uniform_at(s, col, row)) : uniform_at(s, row, col);
}

// Where an entry of A is stored. The row may lie outside the operand, if the mirror image stands for the entry.
typedef struct {
    operand which;
    int row, col;
} place;

static inline place stored_at(const batch *b, int row, int col) {
    const problem *p = &b->problem;
    if (p->work == TRIDIAGONAL) return (place){row == col ? A : row > col ? BELOW : ABOVE, smaller(row, col), 0};
    if (p->work == BLOCKS && !b->as_lapack) {
        const int inside = col % p->width, start = col - inside;
        if (row >= start + p->width) return (place){BELOW, row - p->width, inside};
        return (place){A, row < start ? -1 : row, inside};
    }
    const int stored_below = b->upper_factor ? 0 : bands_a_side(p);
    return (place){A, b->shapes[A].rows - 1 - stored_below + row - col, col};
}

void fill_banded_system(const batch *b, int64_t index) {
    const augmented s = system_at(b, index);
    tla_array inputs[B + 1];
    for (operand which = A; which <= B; which++) inputs[which] = matrix_in(b, which, b->data[which], index);
    memset(inputs[A].data, 0, b->stride[A]);
    for (int col = 0; col < s.problem.n; col++) {
        const span rows = span_of(&s, col);
        for (int row = rows.first; row < rows.end; row++) {
            const place at = stored_at(b, row, col);
            if (at.row >= 0 && at.row < inputs[at.which].rows)
                dense_set_complex(&inputs[at.which], 0, at.row, at.col, entry_of(&s, row, col, row == rows.large));
        }
    }
    FOR_ENTRIES (inputs[B], m, i, j) dense_set_complex(&inputs[B], m, i, j, right_side(&s, (int)i, (int)j));
}

// A row's terms are of size 1 at most, and their errors add up as a random walk.
bool solves_banded_system(const batch *b, int64_t index, double tolerance) {
    const augmented s = system_at(b, index);
    const tla_array x = matrix_in(b, B, b->data[B], index);
    const double limit = tolerance * sqrt(bands_a_side(&s.problem));
    for (int row = 0; row < s.problem.n; row++) {
        const span cols = span_of(&s, row);
        for (int side = 0; side < s.problem.k; side++) {
            double complex residual = right_side(&s, row, side);
            for (int col = cols.first; col < cols.end; col++)
                residual -= entry_of(&s, row, col, col == cols.large) * dense_get_complex(&x, 0, col, side);
            if (!(fabs(creal(residual)) + fabs(cimag(residual)) < limit)) return false;
        }
    }
    return *(const int32_t *)matrix_at(b, STATUS, index) == 0;
}
