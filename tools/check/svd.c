// The SVD, and what rests on it, under check.
#include "routine.h"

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

// clang-format off
#define TRIPLETS(a, source, u, v) {"a", a, IN | FACTORISED, source}, {"s", "n1", OUT}, INFO_OUT, \
                                  {"u", u, OUT | OPTIONAL}, {"v", v, OUT | OPTIONAL}
#define RANK_AND_INFO {"rank", "11", OUT | COUNTS}, INFO_OUT

const check_routine svd_routines[] = {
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
// clang-format on
