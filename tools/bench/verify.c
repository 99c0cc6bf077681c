// Each result is brought into teamla's conventions, and judged by its routine's residual in the registry. The band
// solves are judged in bands.c, without the registry's wide copies, which take gigabytes for a long system.
#include <err.h>
#include <inttypes.h>
#include <string.h>

#include "bands.h"
#include "registration.h"
#include "system.h"

static const double residual_limit = 50;  // in units of eps

// What the benchmark knows of its matrices allows checks that are stricter or cheaper than the registry's.

// The shortest x that minimises |Ax - b|, for an A whose singular values are zero or of one size. Conjugate gradients
// on the normal equations, which from x = 0 stay in A's row space. They stop at a relative `tolerance` of the gradient,
// since steps beyond its rounding would follow it into the null space.
static wide shortest_solution(wide a, wide b, double tolerance) {
    enum { MOST_STEPS = 200 };
    const wide a_t = transpose(a);
    const long double small = tolerance * norm(a) * norm(b);
    wide x = zeros(a.pool, a.cols, 1), direction = x;
    long double previous = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        const wide gradient = times(a_t, b);
        const long double squared = dot(gradient.entries, gradient.entries, gradient.rows);
        if (squared <= small * small) break;
        direction = plus_multiple(gradient, squared / previous, direction);
        const wide image = times(a, direction);
        const long double length = squared / dot(image.entries, image.entries, image.rows);
        x = plus_multiple(x, length, direction);
        b = plus_multiple(b, -length, image);
        previous = squared;
    }
    return x;
}

// A is well conditioned but for its null space, so X can be compared with the true solution.
static long double min_norm_error(const problem *p, const answer *r) {
    const wide a = input(r, "a"), b = input(r, "b");
    const long double rank = *r->out[1].entries, singular_value = norm(a) / sqrtl(rank);
    if (rank != rank_of_kind(works[p->work].kind, p->m, p->n)) return INFINITY;
    const wide error = minus(probed(r->out[0]), shortest_solution(a, probed(b), 2 * DBL_EPSILON));
    return norm(error) * singular_value / (sqrt(longer_side(p)) * norm(b));
}

// The columns of these matrices' inverses have norms of one size, so the last stands for them all.
static long double rcond_error(wide rcond, wide a) {
    const double tolerance = 1e-3, allowed_factor = 5;
    const wide last = zeros(a.pool, a.rows, 1);
    *at(last, a.rows - 1, 0) = 1;
    const long double ratio = *rcond.entries * one_norm(a) * one_norm(shortest_solution(a, last, tolerance));
    return ratio > 1 / allowed_factor && ratio < allowed_factor ? 0 : INFINITY;
}

// R need not be a rotation here, so H is positive semidefinite.
static long double negativity(wide h) {
    const wide x = random_vector(h.pool, h.rows);
    return fmax(0, -dot(x.entries, times(h, x).entries, h.rows)) / (h.rows * norm(h));
}

static wide top_rows(wide a, int rows) { return (wide){a.pool, rows, a.cols, a.entries}; }

static long double error_of(const problem *p, const answer *r) {
    switch (p->work) {
    case LSTSQ_MIN_NORM:
    case LSTSQ_LOW_RANK: return min_norm_error(p, r);
    case LU_RCOND:
    case CHO_RCOND: return rcond_error(r->out[0], r->original);
    case QR_RCOND: return rcond_error(r->out[0], upper(top_rows(input(r, "f->a"), p->n)));
    case SOLVE_REFINED: return r->routine->residual(r) + rcond_error(r->out[1], r->original);
    case POLAR: return r->routine->residual(r) + negativity(r->out[1]);
    default: return r->routine->residual(r);
    }
}

// LAPACK's conventions

static void reverse(wide a) {
    for (int64_t i = 0; i < entries_of(a) / 2; i++) exchange(a.entries + i, a.entries + entries_of(a) - 1 - i);
}

// A pivot out of range stays so.
static void convert_sytrf(wide f, wide pivots, bool upper_factor) {
    const int n = f.rows;
    for (int j = 0, last = 0; j < n; j = last + 1) {
        const int pivot = (int)*at(pivots, j, 0), row = upper_factor ? n - abs(pivot) : abs(pivot) - 1;
        last = j + (pivot < 0);
        *at(pivots, j, 0) = -1;
        if (row < last || row >= n) return;
        *at(pivots, j, 0) = j;
        *at(pivots, last, 0) = row;
        for (int k = 0; k < j; k++) exchange(at(f, last, k), at(f, row, k));
        for (int i = j; i <= last; i++)
            for (int k = i + 1; k < n; k++) *at(f, i, k) = 0;
        exchange(at(f, last, j), at(f, j, last));
    }
}

static void count_from_zero(wide pivots) {
    for (int i = 0; i < pivots.rows; i++) --*at(pivots, i, 0);
}

static void convert_from_lapack(const batch *b, answer *r) {
    wide *out = r->out;
    switch (b->problem.work) {
    case LU: count_from_zero(out[1]); break;
    case QR_PIVOTED: count_from_zero(out[3]); break;
    case CHOLESKY_LOWER:
    case CHOLESKY: out[0] = lower(b->upper_factor ? adjoint(out[0]) : out[0]); break;
    case SVD: out[3] = transpose(adjoint(out[3])); break;
    case POLAR: out[1] = symmetric_part(out[1]); break;
    case LDL:
        if (b->upper_factor) {  // UDU' is LDL' with all indices reversed
            reverse(r->original);
            reverse(out[0]);
            reverse(out[1]);
        }
        convert_sytrf(out[0], out[1], b->upper_factor);
        break;
    default: break;
    }
}

// The batch

static wide generated(const batch *b, operand which, int64_t index, wide_pool *pool) {
    const tla_array a = dense_zeros(precision_of(&b->problem), 1, b->shapes[which].rows, b->shapes[which].cols);
    generate_input(&b->problem, which, b->first + index, &a);
    const wide widened = widen(pool, &a, 0);
    free(a.data);
    return widened;
}

static wide read_matrix(const batch *b, operand which, void *data, int64_t index, wide_pool *pool) {
    const tla_array a = matrix_in(b, which, data, index);
    return widen(pool, &a, 0);
}

// A peer may have overwritten the factor that it took, or left its answer in the top rows of another operand.
static answer answer_at(const batch *b, const check_routine *routine, int64_t index, wide_pool *pool) {
    const work_traits *traits = &works[b->problem.work];
    answer r = {routine, precision_of(&b->problem), pool, .original = generated(b, A, index, pool)};
    wide *out = r.out;
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
        if (!routine->parameters[i].name || is_left_out(&routine->parameters[i])) continue;
        const operand which = traits->operands[i], place = which == usual_answer(b) ? b->answer : which;
        if (routine->parameters[i].role & OUT)
            *out++ = top_rows(read_matrix(b, place, b->data[place], index, pool), b->shapes[which].rows);
        else if (which == B)
            r.in[i] = generated(b, B, index, pool);
        else if (traits->takes == NO_FACTOR)
            r.in[i] = r.original;
        else
            r.in[i] = read_matrix(b, which, which == A && b->saved[A] ? b->saved[A] : b->data[which], index, pool);
    }
    if (b->as_lapack) convert_from_lapack(b, &r);
    return r;
}

static int64_t count_wrong_in_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const check_routine *routine = routine_of(b->problem.work);
    int64_t wrong = 0;
    for (int64_t index = begin; index < end; index++) {
        wide_pool pool = {.seed = ~(uint64_t)(b->first + index), .is_complex = b->problem.is_complex};
        const answer r = answer_at(b, routine, index, &pool);
        wrong += !(error_of(&b->problem, &r) < residual_limit * epsilon_of(r.type));
        drain(&pool);
    }
    return wrong;
}

static int64_t count_wrong_in_banded_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const double tolerance = residual_limit * epsilon_of(precision_of(&b->problem));
    int64_t wrong = 0;
    for (int64_t index = begin; index < end; index++) wrong += !solves_banded_system(b, index, tolerance);
    return wrong;
}

int64_t count_wrong(const batch *b) {
    const bool banded = is_banded(b->problem.work);
    return in_parallel(b->problem.batch, banded ? count_wrong_in_banded_part : count_wrong_in_part, b);
}

// Results that have the bits of right ones for the same inputs are right, which is quicker to see than a residual.
int64_t count_wrong_on_device(const batch *sample, device_reader *read, const void *side) {
    batch repeat = *sample;
    for (operand which = A; which < OPERAND_COUNT; which++) {
        repeat.data[which] = allocate_pages(operand_bytes(sample, which));
        if (sample->stride[which]) read(side, which, 0, operand_bytes(sample, which), sample->data[which]);
    }
    const int64_t period = sample->problem.batch, wrong_in_sample = count_wrong(sample);
    int64_t wrong = wrong_in_sample;
    for (int64_t first = period; first < sample->total; first += period) {
        if (sample->total - first < period) repeat.problem.batch = sample->total - first;
        bool same = true;
        for (operand which = A; which < OPERAND_COUNT; which++) {
            const size_t bytes = operand_bytes(&repeat, which);
            if (bytes) read(side, which, repeat.stride[which] * (size_t)first, bytes, repeat.data[which]);
            same &= memcmp(repeat.data[which], sample->data[which], bytes) == 0;
        }
        const bool is_whole = repeat.problem.batch == period;
        wrong += same && (is_whole || !wrong_in_sample) ? wrong_in_sample : count_wrong(&repeat);
    }
    for (operand which = A; which < OPERAND_COUNT; which++) free(repeat.data[which]);
    return wrong;
}

bool report_wrong(const problem *p, const char *side, int64_t wrong) {
    if (wrong)
        warnx("%s, %d x %d, %s: %s got %" PRId64 " of %" PRId64 " matrices wrong", works[p->work].name, p->m, p->n,
              precision_name(precision_of(p)), side, wrong, p->batch);
    return wrong;
}
