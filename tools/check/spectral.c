// The gradients of eigh, the SVD and polar under check.
#include "routine.h"

// Whether two values are so close that their term may be undetermined. The last singular value is also compared with 0.
static bool is_crowded(const answer *r, wide s, bool singular) {
    const long double close = 256 * epsilon_of(r->p->type) * largest(s);
    bool crowded = singular && *at(s, s.rows - 1, 0) <= close;
    for (int i = 1; i < s.rows; i++) crowded |= fabsl(*at(s, i, 0) - *at(s, i - 1, 0)) <= close;
    return crowded;
}

// The matrix of 1 / 2(s_j + sign s_i), times the entries of X - X'.
static wide divided_skew(wide s, int sign, wide x, long double *size) {
    const wide skew = minus(x, transpose(x)), factors = scaled(0, skew);
    for (int i = 0; i < s.rows; i++)
        for (int j = 0; j < s.rows; j++) {
            *at(factors, i, j) = i == j ? 0 : 0.5L / (*at(s, j, 0) + sign * *at(s, i, 0));
            *at(skew, i, j) *= *at(factors, i, j);
        }
    *size += norm(factors);
    return skew;
}

static tla_status eigh_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// The results' gradients have entries below 2, so the size of the terms is that of the divisors' inverses.
static long double eigh_residual(const answer *r) {
    const wide w = input(r, "eigh_auto:w"), v = input(r, "eigh_auto:v"), v_t = transpose(v);
    if (isnan(largest(r->out[0])) && is_crowded(r, w, false)) return 0;
    long double size = 1;
    const wide c = plus(diagonal_of(input(r, "diagonal")), divided_skew(w, -1, times(v_t, input(r, "general")), &size));
    return largest(minus(r->out[0], times(v, times(c, v_t)))) / (w.rows * size);
}

static tla_status svd_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_svd_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

// The vectors of the tall matrix, which svd_wide finds from its transpose, and the gradient of the longer ones.
#define LONGER "svd_wide:v"
#define SHORTER "svd_wide:u"
#define OF_LONGER "qr:f->a"

static long double tall_residual(const answer *r, wide da) {
    const wide s = input(r, "svd_wide:s"), u = input(r, LONGER), v_t = transpose(input(r, SHORTER));
    if (isnan(largest(da)) && is_crowded(r, s, true)) return 0;
    const wide du = input(r, OF_LONGER), p = times(transpose(u), du), q = times(v_t, input(r, "general"));
    long double size = 1;
    const wide together = divided_skew(s, -1, plus(p, q), &size), apart = divided_skew(s, 1, minus(p, q), &size);
    const wide c = plus(diagonal_of(input(r, "diagonal")), plus(together, apart)), inverses = scaled(0, s);
    for (int i = 0; i < s.rows && u.rows > u.cols; i++) *at(inverses, i, 0) = 1 / *at(s, i, 0);
    const wide beyond = times(minus(du, times(u, p)), diagonal_of(inverses));
    return largest(minus(da, times(plus(times(u, c), beyond), v_t))) / (u.rows * (size + largest(inverses)));
}

static long double svd_residual(const answer *r) { return tall_residual(r, r->out[0]); }
static long double svd_wide_residual(const answer *r) { return tall_residual(r, transpose(r->out[0])); }

static tla_status polar_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// dA = R(S + Y), where S is dH's symmetric part, and HY + YH = K - K' for K = R'dR - SH.
static long double polar_residual(const answer *r) {
    const wide r_t = transpose(input(r, "polar:r")), h = input(r, "polar:h"), s = symmetric_part(input(r, "general"));
    const wide y = minus(times(r_t, r->out[0]), s), dr = input(r, "definite"), k = minus(times(r_t, dr), times(s, h));
    const wide error = minus(plus(times(h, y), times(y, h)), minus(k, transpose(k)));
    return norm(error) / (4 * h.rows * (norm(h) * (norm(y) + norm(s)) + norm(dr)));
}

static tla_status eigh_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static tla_status svd_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_svd_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

static tla_status polar_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// These seeds are of no invariant loss, so at close values nothing is promised but a finite result.
static long double unless_finite(wide da) { return isfinite(largest(da)) ? 0 : INFINITY; }

static long double eigh_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "eigh_auto:w"), false) ? unless_finite(r->out[0]) : eigh_residual(r);
}

static long double svd_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "svd_wide:s"), true) ? unless_finite(r->out[0]) : svd_residual(r);
}

// clang-format off
#define SEED (IN | OPTIONAL)
#define GRADIENT (IN | OUT | OPTIONAL)

#define OF_EIGH {{"w", "n1", IN, "eigh_auto:w"}, {"v", "nn", IN, "eigh_auto:v"}, {"dw", "n1", SEED, "diagonal"}, \
                 {"dv", "nn", SEED, "general"}, {"da", "nn", GRADIENT}}
#define OF_SVD {{"s", "n1", IN, "svd_wide:s"}, {"u", "mn", IN, LONGER}, {"v", "nn", IN, SHORTER}, \
                {"ds", "n1", SEED, "diagonal"}, {"du", "mn", SEED, OF_LONGER}, {"dv", "nn", SEED, "general"}, \
                {"da", "mn", GRADIENT}}
#define OF_POLAR {{"r", "nn", IN, "polar:r"}, {"h", "nn", IN, "polar:h"}, {"dr", "nn", SEED, "definite"}, \
                  {"dh", "nn", SEED, "general"}, {"da", "nn", GRADIENT}}

const check_routine spectral_routines[] = {
    {"eigh_backward", "tla_eigh_backward", eigh_backward, eigh_residual, OF_EIGH,
     "TEAM(eigh_backward)(team, w, v, dw, dv, da, work)",
     .work = "tla_eigh_backward_work_size(n)", .most_n = 141, .mixes_degrees = true},
    {"svd_backward", "tla_svd_backward", svd_backward, svd_residual, OF_SVD,
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 71, .mixes_degrees = true},
    {"svd_wide_backward", "tla_svd_backward", svd_backward, svd_wide_residual,
     {{"s", "n1", IN, "svd_wide:s"}, {"u", "nn", IN, SHORTER}, {"v", "mn", IN, LONGER}, {"ds", "n1", SEED, "diagonal"},
      {"du", "nn", SEED, "general"}, {"dv", "mn", SEED, OF_LONGER}, {"da", "nm", GRADIENT}},
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(n, m)", .most_n = 40, .mixes_degrees = true},
    {"polar_backward", "tla_polar_backward", polar_backward, polar_residual, OF_POLAR,
     "TEAM(polar_backward)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 40, .mixes_degrees = true},
    {"eigh_backward_invariant", "tla_eigh_backward_invariant", eigh_invariant, eigh_invariant_residual, OF_EIGH,
     "TEAM(eigh_backward_invariant)(team, w, v, dw, dv, da, work)",
     .work = "tla_eigh_backward_work_size(n)", .most_n = 40, .mixes_degrees = true},
    {"svd_backward_invariant", "tla_svd_backward_invariant", svd_invariant, svd_invariant_residual, OF_SVD,
     "TEAM(svd_backward_invariant)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 40, .mixes_degrees = true},
    {"polar_backward_invariant", "tla_polar_backward_invariant", polar_invariant, polar_residual, OF_POLAR,
     "TEAM(polar_backward_invariant)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 20, .mixes_degrees = true},
    {0}};
// clang-format on
