// The gradients of eigh, the SVD and polar for one thread, in the order of gradients.h.

// U is m x r and V is r x r. A gradient that is left out is null.
typedef struct {
    int of, invariant, m, r;
    int transposed;  // dA is r x m
    const tla_reals *s, *ds;
    const tla_vector *u, *du, *v, *dv;
} TLA_V(lane_triplets);

// The r x r matrix X'dX, for m x r operands. A gradient that is left out makes sums of no terms.
TLA_LANE_FUNCTION void TLA_V(project_lanes)(int m, int r, const tla_vector *x, const tla_vector *dx,
                                            tla_vector *product) {
    for (int i = 0; i < r; i++)
        for (int j = 0; j < r; j++) {
            const TLA_V(run) left = {x + i, r}, right = {(dx ? dx : x) + j, r};
            product[i * r + j] = TLA_V(add_inner)(tla_splat(0), left, right, dx ? m : 0);
        }
}

TLA_INLINE bool TLA_V(lanes_need_judging)(TLA_V(lane_triplets) g, TLA_V(resolution) resolution) {
    tla_mask crowded = tla_splat_int(0);
    for (int i = 1; i < g.r; i++) crowded |= TLA_V(is_crowded)(resolution, g.s[i - 1], g.s[i]);
    if (g.r > 0) crowded |= TLA_V(is_nearly_singular)(resolution, g.s[0], g.s[g.r - 1]);
    return (g.du || g.dv) && TLA_V(any)(crowded);
}

// Of column j of an m x r matrix.
TLA_LANE_FUNCTION TLA_V(outline) TLA_V(outline_lanes)(TLA_V(resolution) resolution, int m, int r, const tla_reals *s,
                                                      const tla_vector *x, const tla_vector *dx, int j) {
    const tla_vector zero = tla_splat(0);
    TLA_V(outline) outline = {tla_rsplat(0), tla_rsplat(0), tla_rsplat(0), tla_splat_int(0)};
    TLA_ROLLED
    for (int i = 0; i < m; i++) TLA_V(add_component)(&outline, i, x[i * r + j], dx ? dx[i * r + j] : zero);
    TLA_ROLLED
    for (int k = 0; k < r; k++) {
        tla_vector in_row = zero;
        TLA_ROLLED
        for (int i = 0; i < m; i++) in_row = tla_select(outline.row == i, x[i * r + k], in_row);
        TLA_V(add_reach)(&outline, resolution, s[k], in_row);
    }
    return outline;
}

TLA_INLINE TLA_V(value_pair)
    TLA_V(lane_pair_at)(TLA_V(lane_triplets) g, const tla_vector *p, const tla_vector *q, int i, int j) {
    const int ij = i * g.r + j, ji = j * g.r + i;
    const tla_vector zero = tla_splat(0);
    const tla_reals ds = i == j && g.ds ? g.ds[i] : tla_rsplat(0);
    const TLA_V(value_pair) pair = {g.s[i], g.s[j], ds, p[ij], p[ji], g.dv ? q[ij] : zero, g.dv ? q[ji] : zero};
    return pair;
}

// C takes the place of Q.
TLA_INLINE void TLA_V(put_lane_pair)(int r, int i, int j, TLA_V(entry_pair) c, tla_vector *q) {
    q[j * r + i] = c.ji;
    q[i * r + j] = c.ij;
}

// Also gives the divisors of what overhangs. `noise` is scratch for r reals.
TLA_LANE_FUNCTION void TLA_V(judge_lanes)(TLA_V(lane_triplets) g, TLA_V(resolution) resolution, const tla_vector *p,
                                          tla_vector *q, tla_reals *divisors, tla_reals *noise) {
    tla_reals *blur = divisors;  // each is needed only until its divisor is found
    TLA_ROLLED
    for (int j = 0; j < g.r; j++) {
        const TLA_V(outline) u = TLA_V(outline_lanes)(resolution, g.m, g.r, g.s, g.u, g.du, j);
        const TLA_V(outline) v = TLA_V(outline_lanes)(resolution, g.r, g.r, g.s, g.v, g.dv, j);
        const TLA_V(errors) errors = TLA_V(errors_of)(resolution, g.s[j], g.ds ? g.ds[j] : tla_rsplat(0), u, v);
        blur[j] = errors.blur;
        noise[j] = errors.noise;
        TLA_ROLLED
        for (int i = 0; i <= j; i++)
            resolution.trusted = TLA_V(trust)(resolution, TLA_V(lane_pair_at)(g, p, q, i, j), blur[i], blur[j]);
    }
    TLA_ROLLED
    for (int i = 0; i < g.r; i++) {
        const TLA_V(errors) of_i = {blur[i], noise[i]};
        TLA_ROLLED
        for (int j = i; j < g.r; j++) {
            const TLA_V(errors) of_j = {blur[j], noise[j]};
            const TLA_V(value_pair) pair = TLA_V(lane_pair_at)(g, p, q, i, j);
            TLA_V(put_lane_pair)(g.r, i, j, TLA_V(judged_coupling)(resolution, pair, i == j, of_i, of_j), q);
        }
        divisors[i] = TLA_V(judged_value)(resolution, g.s[i], of_i);
    }
}

// T = UC, with the part of dU that lies beyond U's columns. `work` holds (2 r + 2) r entries.
TLA_INLINE void TLA_V(couple_lanes)(TLA_V(lane_triplets) g, TLA_V(resolution) resolution, tla_vector *t,
                                    tla_vector *work) {
    const int r = g.r;
    const bool overhangs = g.m > r && g.du;
    tla_vector *p = TLA_V(carve_lanes)(&work, r * r), *q = TLA_V(carve_lanes)(&work, r * r);
    tla_reals *divisors = TLA_V(carve_real_lanes)(&work, r), *noise = TLA_V(carve_real_lanes)(&work, r);
    TLA_V(project_lanes)(g.m, r, g.u, g.du, p);
    if (g.dv) TLA_V(project_lanes)(r, r, g.v, g.dv, q);
    if (TLA_V(lanes_need_judging)(g, resolution))
        TLA_V(judge_lanes)(g, resolution, p, q, divisors, noise);
    else
        for (int i = 0; i < r; i++) {
            for (int j = i; j < r; j++)
                TLA_V(put_lane_pair)(r, i, j, TLA_V(coupling)(resolution, TLA_V(lane_pair_at)(g, p, q, i, j)), q);
            divisors[i] = tla_rvmul(g.s[i], resolution.unit);
        }
    for (int j = 0; j < r; j++) {
        const tla_reals divisor = divisors[j];
        if (overhangs)
            for (int i = 0; i < r; i++)
                q[i * r + j] = tla_vsub(q[i * r + j], TLA_V(overhang)(resolution, p[i * r + j], divisor));
        for (int i = 0; i < g.m; i++) {
            const tla_vector beyond = overhangs ? TLA_V(overhang)(resolution, g.du[i * r + j], divisor) : tla_splat(0);
            const TLA_V(run) row = {g.u + i * r, 1}, column = {q + j, r};
            t[i * r + j] = TLA_V(add_dot)(beyond, row, column, r);
        }
    }
}

// `work` holds (m + 2 r + 2) r entries.
TLA_INLINE void TLA_V(triplets_backward_lanes)(TLA_V(lane_triplets) g, tla_vector *da, tla_vector *work) {
    const int m = g.m, r = g.r;
    const tla_reals largest = TLA_RV(largest_of_run)(TLA_MAKE(TLA_RV(run)){g.s, 1}, r), one = tla_rsplat(1);
    const tla_mask failed = TLA_RV(is_finite)(largest) == 0;
    tla_vector *t = TLA_V(carve_lanes)(&work, m * r);
    TLA_V(couple_lanes)(g, TLA_V(resolution_of)(g.of, g.invariant, largest), t, work);
    for (int i = 0; i < m; i++)
        for (int j = 0; j < (g.of == TLA_OF_EIGH ? i + 1 : r); j++) {
            const tla_vector *of_t = t + i * r, *of_v = g.v + j * r;  // for an entry of TV', or of VT'
            const tla_vector *left = g.transposed ? of_v : of_t, *right = g.transposed ? of_t : of_v;
            tla_vector *entry = da + (g.transposed ? j * m + i : i * r + j);
            tla_vector sum = g.of == TLA_OF_EIGH ? tla_splat(0) : *entry;
            TLA_UNROLL_SMALL
            for (int k = 0; k < r; k++) sum = tla_vfma(left[k], tla_vconj(right[k]), sum);
            if (g.of != TLA_OF_EIGH) {
                *entry = tla_select(failed, *entry, sum);
            } else {
                TLA_V(add_unless)(failed, one, TLA_V(real_if)(i == j, sum), entry);
                if (j < i) TLA_V(add_unless)(failed, one, tla_vconj(sum), da + (j * r + i));
            }
        }
}

// X = XV in place, unless x is null. `row` holds n entries.
TLA_LANE_FUNCTION void TLA_V(change_basis_lanes)(int n, tla_vector *x, const tla_vector *v, tla_vector *row) {
    if (!x) return;
    for (int i = 0; i < n; i++) {
        TLA_V(copy_entries)(n, x + i * n, row);
        for (int j = 0; j < n; j++)
            x[i * n + j] =
                TLA_V(add_dot)(tla_splat(0), TLA_MAKE(TLA_V(run)){row, 1}, TLA_MAKE(TLA_V(run)){v + j, n}, n);
    }
}

// Overwrites r, h, dr and dh with the vectors and their gradients, and s with the values. `work` is an eigensolver's.
TLA_INLINE void TLA_V(polar_triplets_lanes)(int n, tla_vector *r, tla_vector *h, tla_vector *dr, tla_vector *dh,
                                            tla_reals *s, tla_vector *work) {
    tla_mask info;
    TLA_V(lane_eigh)(n, h, s, h, work, &info);
    TLA_V(change_basis_lanes)(n, r, h, work);
    TLA_V(change_basis_lanes)(n, dr, h, work);
    TLA_V(change_basis_lanes)(n, dh, h, work);
}
