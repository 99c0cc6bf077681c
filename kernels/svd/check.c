// The SVD, and what rests on it, under check.
#include "../../tools/check/registration.h"

static tla_status svd_jacobi(tla_context *ctx, const tla_array *const *x) {
    return tla_svd(ctx, x[0], x[1], x[3], x[4], x[2], TLA_SVD_JACOBI);
}
static tla_status svd_bidiagonal(tla_context *ctx, const tla_array *const *x) {
    return tla_svd(ctx, x[0], x[1], x[3], x[4], x[2], TLA_SVD_BIDIAGONAL);
}
static tla_status svd_wide(tla_context *ctx, const tla_array *const *x) {
    return tla_svd(ctx, x[0], x[1], x[3], x[4], x[2], TLA_SVD_AUTO);
}

static long double orthogonality(wide q) { return norm(minus(identity_like(q), times(transpose(q), q))) / q.rows; }

// LAPACK's tests allow an SVD twice the error of a factorisation, in units of twice the size.
static long double triplet_residual(const answer *r, wide a) {
    const wide s = r->out[0], u = r->out[2], v = r->out[3];
    for (int i = 0; i < s.rows; i++)
        if (*at(s, i, 0) < (i + 1 < s.rows ? *at(s, i + 1, 0) : 0)) return INFINITY;
    return worse(factor_residual(a, times(times(u, diagonal_of(s)), transpose(v))),
                 worse(orthogonality(u), orthogonality(v))) /
           4;
}

static long double svd_residual(const answer *r) { return triplet_residual(r, input(r, "tall")); }
static long double svd_wide_residual(const answer *r) { return triplet_residual(r, input(r, "tall'")); }

static tla_status polar(tla_context *ctx, const tla_array *const *x) {
    return tla_polar(ctx, x[0], x[1], x[2], x[3], 1);
}

static long double polar_residual(const answer *r) {
    const wide rotation = r->out[0], h = r->out[1];
    if (largest(minus(h, transpose(h))) != 0) return INFINITY;
    return worse(factor_residual(input(r, "general"), times(rotation, h)), orthogonality(rotation)) / 4;
}

static tla_status min_norm(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_min_norm(ctx, x[0], x[1], -1, x[2], x[3], x[4]);
}

// What is left of B must be orthogonal to A's columns, but for the singular values that the cutoff drops.
static long double normal_residual(wide a, wide b, wide x) {
    return norm(times(transpose(a), minus(b, times(a, x)))) /
           (norm(transpose(a)) * (norm(a) * norm(x) + norm(b)) * (a.rows + a.cols));
}

static long double min_norm_residual(const answer *r) {
    return normal_residual(input(r, "tall"), input(r, "tall_b"), r->out[0]);
}
static long double min_norm_wide_residual(const answer *r) {
    return normal_residual(input(r, "tall'"), input(r, "b"), r->out[0]);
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

static long double svd_backward_residual(const answer *r) { return tall_residual(r, r->out[0]); }
static long double svd_wide_backward_residual(const answer *r) { return tall_residual(r, transpose(r->out[0])); }

static tla_status polar_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// dA = R(S + Y), where S is dH's symmetric part, and HY + YH = K - K' for K = R'dR - SH.
static long double polar_backward_residual(const answer *r) {
    const wide r_t = transpose(input(r, "polar:r")), h = input(r, "polar:h"), s = symmetric_part(input(r, "general"));
    const wide y = minus(times(r_t, r->out[0]), s), dr = input(r, "definite"), k = minus(times(r_t, dr), times(s, h));
    const wide error = minus(plus(times(h, y), times(y, h)), minus(k, transpose(k)));
    return norm(error) / (4 * h.rows * (norm(h) * (norm(y) + norm(s)) + norm(dr)));
}

static tla_status svd_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_svd_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

static tla_status polar_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double svd_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "svd_wide:s"), true) ? unless_finite(r->out[0]) : svd_backward_residual(r);
}

// clang-format off
#define TRIPLETS(a, source, u, v) {"a", a, IN | FACTORISED, source}, {"s", "n1", OUT}, INFO_OUT, \
                                  {"u", u, OUT | OPTIONAL}, {"v", v, OUT | OPTIONAL}
#define RANK_AND_INFO {"rank", "11", OUT | COUNTS}, INFO_OUT

static const check_routine routines[] = {
    {"svd_jacobi", "tla_svd", svd_jacobi, svd_residual,
     {TRIPLETS("mn", "tall", "mn", "nn")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_JACOBI)",
     "LANE(svd)(m, n, a, s, u, v, work, info)", "tla_svd_work_size(m, n, TLA_SVD_JACOBI)",
     .most_n = 40, .rescales = true},
    {"svd_bidiagonal", "tla_svd", svd_bidiagonal, svd_residual,
     {TRIPLETS("mn", "tall", "mn", "nn")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_BIDIAGONAL)",
     .work = "tla_svd_work_size(m, n, TLA_SVD_BIDIAGONAL)", .most_n = 141, .rescales = true},
    {"svd_wide", "tla_svd", svd_wide, svd_wide_residual,
     {TRIPLETS("nm", "tall'", "nn", "mn")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_AUTO)",
     .work = "tla_svd_work_size(n, m, TLA_SVD_AUTO)", .most_n = 40, .rescales = true},
    {"polar", "tla_polar", polar, polar_residual,
     {{"a", "nn", IN | FACTORISED, "general"}, {"r", "nn", OUT, .replaces = "a"}, {"h", "nn", OUT | OPTIONAL}, INFO_OUT},
     "TEAM(polar)(team, a, r, h, work, info, 1)",
     "LANE(polar)(n, a, r, h, work, info, 1)", "tla_polar_work_size(n)", .most_n = 40, .rescales = true},
    {"min_norm", "tla_lstsq_min_norm", min_norm, min_norm_residual,
     {{"a", "mn", IN | FACTORISED, "tall"}, {"b", "mk", IN, "tall_b"}, {"x", "nk", OUT, .replaces = "b"}, RANK_AND_INFO},
     "TEAM(lstsq_min_norm)(team, a, b, -1, x, rank, work, info)",
     .work = "tla_lstsq_min_norm_work_size(m, n, k)", .most_n = 71, .rescales = true},
    {"min_norm_wide", "tla_lstsq_min_norm", min_norm, min_norm_wide_residual,
     {{"a", "nm", IN | FACTORISED, "tall'"}, {"b", "nk", IN, "b"}, {"x", "mk", OUT}, RANK_AND_INFO},
     "TEAM(lstsq_min_norm)(team, a, b, -1, x, rank, work, info)",
     .work = "tla_lstsq_min_norm_work_size(n, m, k)", .most_n = 40, .rescales = true},
    {0}};

#define OF_SVD {{"s", "n1", IN, "svd_wide:s"}, {"u", "mn", IN, LONGER}, {"v", "nn", IN, SHORTER}, \
                {"ds", "n1", SEED, "diagonal"}, {"du", "mn", SEED, OF_LONGER}, {"dv", "nn", SEED, "general"}, \
                {"da", "mn", GRADIENT}}
#define OF_POLAR {{"r", "nn", IN, "polar:r"}, {"h", "nn", IN, "polar:h"}, {"dr", "nn", SEED, "definite"}, \
                  {"dh", "nn", SEED, "general"}, {"da", "nn", GRADIENT}}

static const check_routine gradients[] = {
    {"svd_backward", "tla_svd_backward", svd_backward, svd_backward_residual, OF_SVD,
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 71, .mixes_degrees = true},
    {"svd_wide_backward", "tla_svd_backward", svd_backward, svd_wide_backward_residual,
     {{"s", "n1", IN, "svd_wide:s"}, {"u", "nn", IN, SHORTER}, {"v", "mn", IN, LONGER}, {"ds", "n1", SEED, "diagonal"},
      {"du", "nn", SEED, "general"}, {"dv", "mn", SEED, OF_LONGER}, {"da", "nm", GRADIENT}},
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(n, m)", .most_n = 40, .mixes_degrees = true},
    {"polar_backward", "tla_polar_backward", polar_backward, polar_backward_residual, OF_POLAR,
     "TEAM(polar_backward)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 40, .mixes_degrees = true},
    {"svd_backward_invariant", "tla_svd_backward_invariant", svd_invariant, svd_invariant_residual, OF_SVD,
     "TEAM(svd_backward_invariant)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 40, .mixes_degrees = true},
    {"polar_backward_invariant", "tla_polar_backward_invariant", polar_invariant, polar_backward_residual, OF_POLAR,
     "TEAM(polar_backward_invariant)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 20, .mixes_degrees = true},
    {0}};

// Merges that rotate close values into each other.
static const pinned_size sizes[] = {{{75, 75, 1, 1}, "clustered"}, {{0}}};
// clang-format on

const check_suite svd_checks[] = {{routines, sizes}, {gradients}, {0}};
