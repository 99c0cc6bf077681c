#include "solver.h"

#include <math.h>
#include <stdlib.h>

#include "entry.h"
#include "residual.h"

enum { PROBES = 4 };  // random vectors; all of them must be unlucky for a verdict to be wrong

// A small condition number clears a matrix. A large one does not convict it: even after scaling, that of a sparse
// matrix may come from the units of its rows and columns. So we take a known x, form Ax with an error of one rounding
// in each entry of A, solve, and see how much of x comes back wrong. That error is the next x, so a few rounds of this
// power iteration find the worst direction and the natural size of each unknown. For a singular matrix the error never
// shrinks.

typedef struct {
    long double complex x[PROBES];
    long double size;   // the unknown's scale: its largest x, and never zero
    long double terms;  // the equation's scale: the sum of |a| * size along its row
} unknown;

static void start_probes(const tla_array *a, int64_t m, unknown *u) {
    uint64_t state = 0;
    for (int64_t col = 0; col < a->cols; col++) {
        long double largest = DBL_TRUE_MIN;
        for (int64_t row = 0; row < a->rows; row++) largest = worse(largest, size_at(a, m, row, col));
        u[col].size = 1 / largest;
        for (int k = 0; k < PROBES; k++) u[col].x[k] = u[col].size * random_weight(&state);
    }
}

// Scales x so that it and Ax lie in the middle of the exponent range.
static void centre_probes(const tla_array *a, int64_t m, unknown *u) {
    long double least = INFINITY, most = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        long double terms = 0;
        for (int64_t col = 0; col < a->cols; col++) terms += size_at(a, m, row, col) * u[col].size;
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
            long double complex sum = u[row].terms * epsilon_of(type_of(*a)) * random_weight(&state);
            for (int64_t col = 0; col < a->cols; col++) sum += product(dense_get_complex(a, m, row, col), u[col].x[k]);
            dense_set_complex(b, m, row, k, (double complex)sum);
        }
}

// Replaces x by its error, and returns the largest ratio of the two.
static long double error_growth(const tla_array *solved, int64_t m, unknown *u) {
    long double growth = 0;
    for (int64_t i = 0; i < solved->rows; i++) {
        long double size = u[i].size * epsilon_of(type_of(*solved));
        for (int k = 0; k < PROBES; k++) {
            u[i].x[k] -= dense_get_complex(solved, m, i, k);
            size = worse(size, absolute(u[i].x[k]));
        }
        growth = worse(growth, size / u[i].size);
        u[i].size = size;
    }
    return growth;
}

// An error that does not shrink is a null vector of A, unless the factor is to blame. Growth or uneven rows do that.
static diagnosis explain_error(const solver *s, int64_t m, const unknown *u) {
    const tla_array *a = &s->a;
    long double misfit = 0, least_row = INFINITY, largest_row = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        long double complex sum = 0;
        long double terms = 0, largest = 0;
        for (int64_t col = 0; col < a->cols; col++) {
            const double complex entry = dense_get_complex(a, m, row, col);
            sum += product(entry, u[col].x[0]);
            terms += larger_part(entry) * u[col].size;
            largest = worse(largest, larger_part(entry));
        }
        misfit = worse(misfit, relative(absolute(sum), terms));
        least_row = fminl(least_row, largest);
        largest_row = fmaxl(largest_row, largest);
    }
    if (!(misfit > 1e-3)) return SINGULAR;
    if (has_grown(s, m)) return GROWN;
    return largest_row * epsilon_of(type_of(*a)) > least_row ? MISPIVOTED : SINGULAR;
}

// An estimate may be off by a factor of 10, and is that of another matrix if growth has spoilt the factor.
static bool is_cleared(const solver *s, const tla_array *rcond, const tla_array *error, int64_t m) {
    const double eps = epsilon_of(type_of(s->a));
    bool cleared = rcond && dense_get(rcond, m, 0, 0) > 1000 * eps && !has_grown(s, m);
    for (int64_t col = 0; error && col < error->rows; col++) cleared &= dense_get(error, m, col, 0) < 10 * eps;
    return cleared;
}

// `found` has SINGULAR for each matrix in doubt, and keeps that where the probes' error does not shrink.
static void probe(const solver *s, diagnosis *found) {
    // One round with less growth than this clears a matrix. The first is stricter, as its x is merely random.
    static const double harmless[] = {1e-3, 0.1, 0.1, 0.1, 0.1};
    const tla_array *a = &s->a;
    const int64_t n = a->rows;
    unknown *unknowns = allocate(a->batch * n, sizeof *unknowns);
    const tla_array posed = dense_zeros(type_of(*a), a->batch, n, PROBES), solved = dense_copy(&posed, type_of(*a));
    bool in_doubt = true;
    for (size_t round = 0; in_doubt && round < sizeof harmless / sizeof *harmless; round++) {
        for (int64_t m = 0; m < a->batch; m++) {
            if (found[m] == SOUND) continue;
            if (round == 0) start_probes(a, m, unknowns + m * n);
            centre_probes(a, m, unknowns + m * n);
            pose_probes(a, m, unknowns + m * n, round + 1, &posed);
        }
        solve_with(s, &posed, &solved);
        in_doubt = false;
        for (int64_t m = 0; m < a->batch; m++) {
            if (found[m] != SOUND && error_growth(&solved, m, unknowns + m * n) < harmless[round]) found[m] = SOUND;
            in_doubt |= found[m] != SOUND;
        }
    }
    for (int64_t m = 0; m < a->batch && s->method != BY_CHOLESKY; m++)
        if (found[m] != SOUND) found[m] = explain_error(s, m, unknowns + m * n);
    free(posed.data);
    free(solved.data);
    free(unknowns);
}

diagnosis *diagnose(const solver *s, const tla_array *rcond, const tla_array *error) {
    diagnosis *found = allocate(s->a.batch, sizeof *found);
    bool in_doubt = false;
    for (int64_t m = 0; m < s->a.batch; m++) {
        found[m] = dense_get(&s->lu.info, m, 0, 0) != 0 || is_cleared(s, rcond, error, m) ? SOUND : SINGULAR;
        in_doubt |= found[m] != SOUND;
    }
    if (in_doubt) probe(s, found);
    return found;
}
