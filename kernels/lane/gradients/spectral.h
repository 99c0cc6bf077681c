// The gradients of eigh, the SVD and polar for one thread, in the order of team/spectral/spectral.h.

// U is m x r and V is r x r. A gradient that is left out is null.
typedef struct {
    int of, m, r;
    int transposed;  // dA is r x m
    const tla_vector *s, *u, *v, *ds, *du, *dv;
} TLA_V(lane_triplets);

// The r x r matrix X'dX, for m x r operands.
TLA_LANE_FUNCTION void TLA_V(project_lanes)(int m, int r, const tla_vector *x, const tla_vector *dx,
                                            tla_vector *product) {
    for (int i = 0; i < r; i++)
        for (int j = 0; j < r; j++) {
            const TLA_V(run) left = {x + i, r}, right = {(dx ? dx : x) + j, r};
            product[i * r + j] = TLA_V(add_dot)(tla_splat(0), left, right, dx ? m : 0);
        }
}

// T = UC, with the part of dU that lies beyond U's columns. `work` holds (2 r + 1) r entries.
TLA_INLINE void TLA_V(couple_lanes)(TLA_V(lane_triplets) g, TLA_V(resolution) resolution, tla_vector *t,
                                    tla_vector *work) {
    const int r = g.r;
    const bool overhangs = g.m > r && g.du;
    const tla_vector zero = tla_splat(0);
    tla_vector *p = TLA_V(carve_lanes)(&work, r * r), *q = TLA_V(carve_lanes)(&work, r * r), *column = work;
    TLA_V(project_lanes)(g.m, r, g.u, g.du, p);
    TLA_V(project_lanes)(r, r, g.v, g.dv, q);
    for (int j = 0; j < r; j++) {
        for (int i = 0; i < r; i++) {
            const int ij = i * r + j, ji = j * r + i;
            const tla_vector ds = i == j && g.ds ? g.ds[i] : zero;
            const TLA_V(value_pair) pair = {g.s[i], g.s[j], ds, p[ij], p[ji], q[ij], q[ji]};
            column[i] = TLA_V(coupling)(g.of, resolution, pair);
            if (overhangs) column[i] -= TLA_V(over_value)(resolution, pair.p_ij, pair.s_j);
        }
        for (int i = 0; i < g.m; i++) {
            const tla_vector beyond = overhangs ? TLA_V(over_value)(resolution, g.du[i * r + j], g.s[j]) : zero;
            const TLA_V(run) row = {g.u + i * r, 1};
            t[i * r + j] = TLA_V(add_dot)(beyond, row, TLA_MAKE(TLA_V(run)){column, 1}, r);
        }
    }
}

// `work` holds (m + 2 r + 1) r entries.
TLA_INLINE void TLA_V(triplets_backward_lanes)(TLA_V(lane_triplets) g, tla_vector *da, tla_vector *work) {
    const int m = g.m, r = g.r;
    const tla_vector largest = TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){g.s, 1}, r), one = tla_splat(1);
    const tla_mask failed = TLA_V(is_finite)(largest) == 0;
    tla_vector *t = TLA_V(carve_lanes)(&work, m * r);
    TLA_V(couple_lanes)(g, TLA_V(resolution_of)(largest, r), t, work);
    for (int i = 0; i < m; i++)
        for (int j = 0; j < (g.of == TLA_OF_EIGH ? i + 1 : r); j++) {
            const TLA_V(run) of_t = {t + i * r, 1}, of_v = {g.v + j * r, 1};
            tla_vector *entry = da + (g.transposed ? j * m + i : i * r + j);
            const tla_vector sum = TLA_V(add_dot)(g.of == TLA_OF_EIGH ? tla_splat(0) : *entry, of_t, of_v, r);
            if (g.of != TLA_OF_EIGH) {
                *entry = tla_select(failed, *entry, sum);
            } else {
                TLA_V(add_unless)(failed, one, sum, entry);
                if (j < i) TLA_V(add_unless)(failed, one, sum, da + (j * r + i));
            }
        }
}

// X = XV in place, unless x is null. `row` holds n entries.
TLA_LANE_FUNCTION void TLA_V(turn_lanes)(int n, tla_vector *x, const tla_vector *v, tla_vector *row) {
    for (int i = 0; i < n && x; i++) {
        TLA_V(copy_entries)(n, x + i * n, row);
        for (int j = 0; j < n; j++)
            x[i * n + j] =
                TLA_V(add_dot)(tla_splat(0), TLA_MAKE(TLA_V(run)){row, 1}, TLA_MAKE(TLA_V(run)){v + j, n}, n);
    }
}

// Overwrites r, h, dr and dh with the vectors and their gradients, and s with the values. `work` is an eigensolver's.
TLA_INLINE void TLA_V(polar_triplets_lanes)(int n, tla_vector *r, tla_vector *h, tla_vector *dr, tla_vector *dh,
                                            tla_vector *s, tla_vector *work) {
    tla_mask info;
    TLA_V(lane_eigh)(n, h, s, h, work, &info);
    TLA_V(turn_lanes)(n, r, h, work);
    TLA_V(turn_lanes)(n, dr, h, work);
    TLA_V(turn_lanes)(n, dh, h, work);
}
