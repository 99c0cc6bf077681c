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

static long double svd_residual(const answer *r) {
    const wide s = r->out[0], u = r->out[2], v = r->out[3];
    if (!is_ascending(scaled(-1, s)) || *at(s, s.rows - 1, 0) < 0) return INFINITY;
    return worse(factor_residual(input(r, "a"), times(u, scaled_rows(s, probed(adjoint(v))))),
                 worse(orthogonality(u), orthogonality(v)));
}

// Only a real R can be a rotation.
static tla_status polar(tla_context *ctx, const tla_array *const *x) {
    return tla_polar(ctx, x[0], x[1], x[2], x[3], x[0] && !is_complex(x[0]->type));
}

static long double polar_residual(const answer *r) {
    const wide rotation = r->out[0], h = r->out[1];
    if (largest(minus(h, adjoint(h))) != 0) return INFINITY;
    return worse(factor_residual(input(r, "a"), times(rotation, probed(h))), orthogonality(rotation));
}

static tla_status min_norm(tla_context *ctx, const tla_array *const *x) {
    return tla_lstsq_min_norm(ctx, x[0], x[1], -1, x[2], x[3], x[4]);
}

// The singular values that the cutoff drops leave a residual too.
static long double min_norm_residual(const answer *r) {
    const wide a = input(r, "a");
    return least_squares_residual(a, r->out[0], input(r, "b")) / (a.rows + a.cols);
}

static tla_status svd_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_svd_backward(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

static long double tall_residual(const answer *r, wide u, wide v, wide du, wide dv, wide da) {
    const wide s = input(r, "s"), v_t = adjoint(v), p = times(adjoint(u), du), q = times(v_t, dv);
    if (isnan(largest(da)) && is_crowded(r, s, true)) return 0;
    long double size = 1;
    const wide together = divided_skew(s, -1, plus(p, q), &size), apart = divided_skew(s, 1, minus(p, q), &size);
    const wide c = plus(diagonal_of(input(r, "ds")), plus(together, apart)), inverses = scaled(0, s);
    for (int i = 0; i < s.rows && u.rows > u.cols; i++) *at(inverses, i, 0) = 1 / *at(s, i, 0);
    const wide beyond = times(minus(du, times(u, p)), diagonal_of(inverses));
    return largest(minus(da, times(plus(times(u, c), beyond), v_t))) / (u.rows * (size + largest(inverses)));
}

static long double svd_backward_residual(const answer *r) {
    const wide u = input(r, "u"), v = input(r, "v"), du = input(r, "du"), dv = input(r, "dv"), da = r->out[0];
    return u.rows >= v.rows ? tall_residual(r, u, v, du, dv, da) : tall_residual(r, v, u, dv, du, adjoint(da));
}

static tla_status polar_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// dA = R(S + Y), where S is dH's symmetric part, and HY + YH = K - K' for K = R'dR - SH.
static long double polar_backward_residual(const answer *r) {
    const wide r_t = adjoint(input(r, "r")), h = input(r, "h"), s = symmetric_part(input(r, "dh"));
    const wide y = minus(times(r_t, r->out[0]), s), dr = input(r, "dr"), k = minus(times(r_t, dr), times(s, h));
    const wide error = minus(plus(times(h, y), times(y, h)), minus(k, adjoint(k)));
    return norm(error) / (4 * h.rows * (norm(h) * (norm(y) + norm(s)) + norm(dr)));
}

// Whether H has an eigenvalue so near to 0 that its terms may be undetermined. H less that much is then not definite.
static bool is_nearly_singular(const answer *r, wide h) {
    const wide rest = minus(h, scaled(256 * epsilon_of(r->type) * one_norm(h), identity_like(h)));
    for (int j = 0; j < h.rows; j++) {
        if (*at(rest, j, j) <= 0) return true;
        for (int i = j + 1; i < h.rows; i++)
            add_multiple(rest.pool, -entry_at(rest, i, j) / *at(rest, j, j), at(rest, j, 0), at(rest, i, 0), h.cols);
    }
    return false;
}

static long double determined_polar_residual(const answer *r) {
    return isnan(largest(r->out[0])) && is_nearly_singular(r, input(r, "h")) ? 0 : polar_backward_residual(r);
}

static tla_status svd_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_svd_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4], x[5], x[6]);
}

static tla_status polar_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_polar_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double svd_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "s"), true) ? unless_finite(r->out[0]) : svd_backward_residual(r);
}

// clang-format off
#define TRIPLETS(source) {"a", source, FACTORISED}, {"s"}, {"info"}, {"u"}, {"v"}

static check_routine routines[] = {
    {"svd_jacobi", "tla_svd", svd_jacobi, svd_residual, {TRIPLETS("tall")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_JACOBI)",
     "LANE(svd)(m, n, a, s, u, v, work, info)", "tla_svd_work_size(m, n, TLA_SVD_JACOBI)",
     .most_n = 40, .slack = 4, .rescales = true},
    {"svd_bidiagonal", "tla_svd", svd_bidiagonal, svd_residual, {TRIPLETS("tall")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_BIDIAGONAL)",
     .work = "tla_svd_work_size(m, n, TLA_SVD_BIDIAGONAL)", .most_n = 141, .slack = 4, .rescales = true},
    {"svd_wide", "tla_svd", svd_wide, svd_residual, {TRIPLETS("tall'")},
     "TEAM(svd)(team, a, s, u, v, work, info, TLA_SVD_AUTO)",
     .work = "tla_svd_work_size(n, m, TLA_SVD_AUTO)", .most_n = 40, .wide = true, .slack = 4, .rescales = true},
    {"polar", "tla_polar", polar, polar_residual, {{"a", "general", FACTORISED}, {"r"}, {"h"}, {"info"}},
     "TEAM(polar)(team, a, r, h, work, info, IS_REAL)",
     "LANE(polar)(n, a, r, h, work, info, IS_REAL)", "tla_polar_work_size(n)", .most_n = 40, .slack = 4, .rescales = true},
    {"min_norm", "tla_lstsq_min_norm", min_norm, min_norm_residual,
     {{"a", "tall", FACTORISED}, {"b", "tall_b"}, {"x"}, {"rank"}, {"info"}},
     "TEAM(lstsq_min_norm)(team, a, b, -1, x, rank, work, info)",
     .work = "tla_lstsq_min_norm_work_size(m, n, k)", .most_n = 71, .rescales = true},
    {"min_norm_wide", "tla_lstsq_min_norm", min_norm, min_norm_residual,
     {{"a", "tall'", FACTORISED}, {"b", "b"}, {"x"}, {"rank"}, {"info"}},
     "TEAM(lstsq_min_norm)(team, a, b, -1, x, rank, work, info)",
     .work = "tla_lstsq_min_norm_work_size(n, m, k)", .most_n = 40, .wide = true, .rescales = true},
    {0}};

// The vectors of the tall matrix, which svd_wide finds from its transpose, and the gradient of the longer ones.
#define LONGER "svd_wide:v"
#define SHORTER "svd_wide:u"
#define OF_LONGER "qr:f->a"

#define OF_SVD {{"s", "svd_wide:s"}, {"u", LONGER}, {"v", SHORTER}, \
                {"ds", "diagonal"}, {"du", OF_LONGER}, {"dv", "general"}, {"da"}}
#define OF_POLAR {{"r", "polar:r"}, {"h", "polar:h"}, {"dr", "definite"}, {"dh", "general"}, {"da"}}

static check_routine gradients[] = {
    {"svd_backward", "tla_svd_backward", svd_backward, svd_backward_residual, OF_SVD,
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 71, .mixes_degrees = true},
    {"svd_wide_backward", "tla_svd_backward", svd_backward, svd_backward_residual,
     {{"s", "svd_wide:s"}, {"u", SHORTER}, {"v", LONGER}, {"ds", "diagonal"},
      {"du", "general"}, {"dv", OF_LONGER}, {"da"}},
     "TEAM(svd_backward)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(n, m)", .most_n = 40, .wide = true, .mixes_degrees = true},
    {"polar_backward", "tla_polar_backward", polar_backward, determined_polar_residual, OF_POLAR,
     "TEAM(polar_backward)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 40, .mixes_degrees = true},
    {"svd_backward_invariant", "tla_svd_backward_invariant", svd_invariant, svd_invariant_residual, OF_SVD,
     "TEAM(svd_backward_invariant)(team, s, u, v, ds, du, dv, da, work)",
     .work = "tla_svd_backward_work_size(m, n)", .most_n = 40, .mixes_degrees = true},
    {"polar_backward_invariant", "tla_polar_backward_invariant", polar_invariant, polar_backward_residual, OF_POLAR,
     "TEAM(polar_backward_invariant)(team, r, h, dr, dh, da, work)",
     .work = "tla_polar_backward_work_size(n)", .most_n = 20, .mixes_degrees = true},
    {0}};

// Merges that rotate close values into each other, and bundles.
static const pinned_size sizes[] = {{{75, 75, 1, 1}, "clustered"}, {{5, 1200, 2, 1}}, {{34, 1000, 1, 1}, "graded"}, {{0}}};
// clang-format on

const check_suite svd_checks[] = {{routines, sizes}, {gradients}, {0}};
