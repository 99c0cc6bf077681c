#include "singularity.h"

#include <math.h>
#include <stdlib.h>

#include "console.h"
#include "residual.h"

enum { PROBES = 4 };  // random vectors; all of them must be unlucky for a verdict to be wrong

void solve_with(const solver *s, const tla_array *b, const tla_array *x) {
    if (s->cholesky)
        require(tla_cho_solve(s->ctx, &(tla_cholesky_factor){s->lu.a, s->lu.info}, b, x));
    else
        require((s->transposed ? tla_lu_solve_t : tla_lu_solve)(s->ctx, &s->lu, b, x));
}

// A condition number would blame a matrix for the units of its rows and columns. Instead we take a known x, form Ax
// with an error of one rounding in each entry of A, solve, and see how much of x comes back wrong. That error is the
// next x, so a few rounds of this power iteration find the worst direction and the natural size of each unknown. For
// a singular matrix the error never shrinks.

typedef struct {
    long double x[PROBES];
    long double size;   // the unknown's scale: its largest x, and never zero
    long double terms;  // the equation's scale: the sum of |a| * size along its row
} unknown;

static void start_probes(const tla_array *a, int64_t m, unknown *u) {
    uint64_t state = 0;
    for (int64_t col = 0; col < a->cols; col++) {
        long double largest = DBL_TRUE_MIN;
        for (int64_t row = 0; row < a->rows; row++) largest = worse(largest, fabs(dense_get(a, m, row, col)));
        u[col].size = 1 / largest;
        for (int k = 0; k < PROBES; k++) u[col].x[k] = u[col].size * random_weight(&state);
    }
}

// Scales x so that it and Ax lie in the middle of the exponent range.
static void centre_probes(const tla_array *a, int64_t m, unknown *u) {
    long double least = INFINITY, most = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        long double terms = 0;
        for (int64_t col = 0; col < a->cols; col++) terms += fabs(dense_get(a, m, row, col)) * u[col].size;
        least = fminl(least, fminl(terms, u[row].size));
        most = fmaxl(most, fmaxl(terms, u[row].size));
        u[row].terms = terms;
    }
    const long double scale = 1 / sqrtl(least * most);
    for (int64_t i = 0; i < a->rows; i++) {
        for (int k = 0; k < PROBES; k++) u[i].x[k] *= scale;
        u[i].size *= scale;
        u[i].terms *= scale;
    }
}

static void pose_probes(const tla_array *a, int64_t m, const unknown *u, uint64_t state, const tla_array *b) {
    for (int64_t row = 0; row < a->rows; row++)
        for (int k = 0; k < PROBES; k++) {
            long double sum = u[row].terms * epsilon_of(type_of(a)) * random_weight(&state);
            for (int64_t col = 0; col < a->cols; col++) sum += dense_get(a, m, row, col) * u[col].x[k];
            dense_set(b, m, row, k, (double)sum);
        }
}

// Replaces x by its error, and returns the largest ratio of the two.
static long double error_growth(const tla_array *solved, int64_t m, unknown *u) {
    long double growth = 0;
    for (int64_t i = 0; i < solved->rows; i++) {
        long double size = u[i].size * epsilon_of(type_of(solved));
        for (int k = 0; k < PROBES; k++) {
            u[i].x[k] -= dense_get(solved, m, i, k);
            size = worse(size, fabsl(u[i].x[k]));
        }
        growth = worse(growth, size / u[i].size);
        u[i].size = size;
    }
    return growth;
}

bool has_grown(const solver *s, const tla_array *a, int64_t m) {
    double before = 0, after = 0;
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t col = 0; col < a->cols; col++) {
            before = fmax(before, fabs(dense_get(a, m, row, col)));
            if (col >= row) after = fmax(after, fabs(dense_get(&s->lu.a, m, row, col)));
        }
    return !s->cholesky && after > (double)a->rows * before;
}

// An error that does not shrink is a null vector of A, unless the factor is to blame. Growth or uneven rows do that.
static diagnosis explain_error(const solver *s, const tla_array *a, int64_t m, const unknown *u) {
    long double misfit = 0, least_row = INFINITY, largest_row = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        long double sum = 0, terms = 0, largest = 0;
        for (int64_t col = 0; col < a->cols; col++) {
            const double entry = dense_get(a, m, row, col);
            sum += entry * u[col].x[0];
            terms += fabs(entry) * u[col].size;
            largest = worse(largest, fabs(entry));
        }
        misfit = worse(misfit, relative(fabsl(sum), terms));
        least_row = fminl(least_row, largest);
        largest_row = fmaxl(largest_row, largest);
    }
    if (!(misfit > 1e-3)) return SINGULAR;
    if (has_grown(s, a, m)) return GROWN;
    return largest_row * epsilon_of(type_of(a)) > least_row ? MISPIVOTED : SINGULAR;
}

diagnosis *diagnose(const solver *s, const tla_array *a) {
    // One round with less growth than this clears a matrix. The first is stricter, as its x is merely random.
    static const double harmless[] = {1e-3, 0.1, 0.1, 0.1, 0.1};
    const int64_t n = a->rows;
    diagnosis *found = allocate(a->batch, sizeof *found);
    unknown *unknowns = allocate(a->batch * n, sizeof *unknowns);
    const tla_array probes = dense_zeros(type_of(a), a->batch, n, PROBES);
    for (int64_t m = 0; m < a->batch; m++) {
        found[m] = dense_get(&s->lu.info, m, 0, 0) == 0 ? SINGULAR : SOUND;
        start_probes(a, m, unknowns + m * n);
    }
    bool in_doubt = true;
    for (size_t round = 0; in_doubt && round < sizeof harmless / sizeof *harmless; round++) {
        for (int64_t m = 0; m < a->batch; m++) {
            if (found[m] == SOUND) continue;
            centre_probes(a, m, unknowns + m * n);
            pose_probes(a, m, unknowns + m * n, round + 1, &probes);
        }
        solve_with(s, &probes, &probes);
        in_doubt = false;
        for (int64_t m = 0; m < a->batch; m++) {
            if (found[m] != SOUND && error_growth(&probes, m, unknowns + m * n) < harmless[round]) found[m] = SOUND;
            in_doubt |= found[m] != SOUND;
        }
    }
    for (int64_t m = 0; m < a->batch && !s->cholesky; m++)
        if (found[m] != SOUND) found[m] = explain_error(s, a, m, unknowns + m * n);
    free(probes.data);
    free(unknowns);
    return found;
}

// With R's columns scaled to length 1, column j of its inverse is the combination of the first j columns that comes
// nearest to zero, over its distance from zero. Solving R'y = z for a random z gives its length in y[j], near enough.
int first_dependent_column(const tla_array *factor, int64_t m) {
    // QR adds up tiles of 64 rows, and then the tiles. In a column of equal entries the roundings all go one way.
    const double rows = (double)factor->rows,
                 noise = epsilon_of(type_of(factor)) * (8 + fmin(rows, 64) / 2 + rows / 64);
    long double(*y)[PROBES] = allocate(factor->cols, sizeof *y);
    uint64_t state = 0;
    int dependent = 0;
    for (int col = 0; col < factor->cols && !dependent; col++) {
        const long double diagonal = dense_get(factor, m, col, col);
        long double squares = diagonal * diagonal, sum[PROBES] = {0};
        for (int row = 0; row < col; row++) {
            const long double r = dense_get(factor, m, row, col);
            squares += r * r;
            for (int k = 0; k < PROBES; k++) sum[k] += r * y[row][k];
        }
        for (int k = 0; k < PROBES; k++) {
            y[col][k] = (sqrtl(squares) * random_weight(&state) - sum[k]) / diagonal;
            if (!(fabsl(y[col][k]) * noise < 1)) dependent = col + 1;
        }
    }
    free(y);
    return dependent;
}
