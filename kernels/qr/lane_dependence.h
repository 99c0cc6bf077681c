// Finds the first column of A that depends on earlier ones to within QR's rounding, from R alone.
//
// R's columns have the lengths of A's. Scale them to 1. Then column j of the inverse holds the combination of the first
// j columns that comes nearest to zero, over its distance from zero. Its size is the *growth*, which shows a dependence
// even where the diagonal does not, as when a column is the difference of two nearly equal ones. Solving R'y = z for a
// *probe* z, whose entries are below 1, gives a lower bound of each growth in y.

// There are two probes. One takes its signs so that y grows, and one takes them at random.
typedef struct {
    tla_vector greedy, random;
} TLA_V(probes);

// What a column's entries above the diagonal add up to, times a power of two that brings its diagonal entry near 1.
// Their squares then overflow only if it is dependent.
typedef struct {
    tla_reals down, squares;
    TLA_V(probes) sums;  // the products with y
} TLA_V(probed_column);

TLA_INLINE TLA_V(probed_column) TLA_V(start_probing)(tla_vector diagonal) {
    const tla_vector zero = tla_splat(0);
    const tla_reals down = TLA_V(scaling_for)(TLA_V(as_bits)(TLA_V(size)(diagonal))).down;
    const TLA_V(probed_column) c = {down, tla_rsplat(0), {zero, zero}};
    return c;
}

// The entries come from the top, each with its row's y.
TLA_INLINE void TLA_V(probe_entry)(TLA_V(probed_column) *c, tla_vector entry, TLA_V(probes) y) {
    const tla_vector x = tla_vscaled(c->down, tla_vconj(entry));
    c->squares = TLA_V(add_squared)(x, c->squares);
    c->sums.greedy = tla_vfma(x, y.greedy, c->sums.greedy);
    c->sums.random = tla_vfma(x, y.random, c->sums.random);
}

// What column j's entry of y needs apart from its sums.
typedef struct {
    tla_vector inverse;
    tla_reals growth;          // as far as the diagonal shows it
    tla_reals greedy, random;  // the entries of z, times that growth
} TLA_V(probed_diagonal);

// The entries of z are multiples of 1/4096 from a hash of j. The greedy one is in [1/2, 1), and the other in (-1, 1).
TLA_INLINE TLA_V(probed_diagonal) TLA_V(probe_diagonal)(TLA_V(probed_column) c, tla_vector diagonal, int j) {
    const unsigned mixed = (unsigned)(j + 1) * 2654435761U, hash = (mixed ^ mixed >> 15) * 2246822519U;
    const tla_real unit = TLA_LITERAL(1.0) / 4096, greedy = tla_rmul((tla_real)(2048 + (hash >> 9 & 2047)), unit);
    const tla_real random = tla_rmul((tla_real)((int)(hash >> 20) * 2 - 4095), unit);
    const tla_vector x = tla_vscaled(c.down, tla_vconj(diagonal)), inverse = tla_vdivide(TLA_V(one)(), x);
    const tla_reals growth = tla_rvmul(tla_vsqrt(TLA_V(add_squared)(x, c.squares)), tla_vabs(inverse));
    const TLA_V(probed_diagonal) d = {inverse, growth, tla_rvmul(growth, tla_rsplat(greedy)),
                                      tla_rvmul(growth, tla_rsplat(random))};
    return d;
}

// The nearest of 1, -1, i and -i. It serves a probe nearly as well as x's sign, and needs no root and no division.
TLA_INLINE tla_vector TLA_V(nearest_unit)(tla_vector x) {
    if (TLA_IS_REAL) return TLA_V(sign)(x);
    const tla_reals re = TLA_V(real_part)(x), im = TLA_V(imaginary_part)(x), zero = tla_rsplat(0);
    const tla_vector real = TLA_V(from_real)(TLA_RV(sign)(re)), imaginary = TLA_V(from_parts)(zero, TLA_RV(sign)(im));
    return tla_select(tla_rvabs(im) > tla_rvabs(re), imaginary, real);
}

TLA_INLINE TLA_V(probes) TLA_V(solve_probes)(TLA_V(probed_diagonal) d, TLA_V(probes) sums) {
    const tla_vector rest = tla_vneg(tla_vmul(sums.greedy, d.inverse));
    const TLA_V(probes) y = {TLA_V(add_scaled)(d.greedy, TLA_V(nearest_unit)(rest), rest),
                             tla_vfnma(sums.random, d.inverse, TLA_V(from_real)(d.random))};
    return y;
}

// The share of a column of m rows that rounding can change, with a margin of 2. In a tile of equal entries, all
// roundings go one way.
TLA_INLINE tla_real TLA_V(column_noise)(int m) {
    return tla_rmul((tla_real)(12 + tla_min(m, TLA_SUM_TILE)), TLA_EPSILON / 2);
}

// A column that is not finite, or has a zero on the diagonal, is not independent either.
TLA_INLINE tla_mask TLA_V(is_independent)(int m, TLA_V(probed_diagonal) d, TLA_V(probes) y) {
    const tla_reals growth = TLA_V(outweigh)(TLA_V(outweigh)(tla_rvabs(d.growth), y.greedy), y.random);
    return tla_rvmul(growth, tla_rsplat(TLA_V(column_noise)(m))) < tla_rsplat(1);
}

// Whether no probe could find a dependent column, which spares most small matrices the probes' roots and divisions.
// With columns of length at most 1, no growth exceeds sqrt(e n) / |det R|. A product out of range clears nothing.
TLA_INLINE tla_mask TLA_V(is_clearly_independent)(int m, int n, const tla_vector *r) {
    tla_reals of_diagonal = tla_rsplat(1), of_columns = of_diagonal;  // products of squares
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        tla_reals squares = TLA_V(add_squared)(r[j * n + j], tla_rsplat(0));
        of_diagonal = tla_rvmul(of_diagonal, squares);
        TLA_UNROLL_SMALL
        for (int i = 0; i < j; i++) squares = TLA_V(add_squared)(r[i * n + j], squares);
        of_columns = tla_rvmul(of_columns, squares);
    }
    const tla_real noise = TLA_V(column_noise)(m), least = tla_rmul((tla_real)(8 * n), tla_rmul(noise, noise));
    return of_diagonal > TLA_RV(outweigh)(TLA_V(least_normal)(), tla_rvmul(of_columns, tla_rsplat(least)));
}

// The first column, from 1, that is not independent in the factor of an m x n matrix; or 0.
TLA_LANE_FUNCTION tla_mask TLA_V(first_dependent_lanes)(int m, int n, const tla_vector *r) {
    tla_mask info = tla_splat_int(0);
    if (!TLA_V(any)(TLA_V(is_clearly_independent)(m, n, r) == 0)) return info;
    TLA_V(probes) y[TLA_LONGEST_LANE];
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        TLA_V(probed_column) c = TLA_V(start_probing)(r[j * n + j]);
        TLA_UNROLL_SMALL
        for (int i = 0; i < j; i++) TLA_V(probe_entry)(&c, r[i * n + j], y[i]);
        const TLA_V(probed_diagonal) d = TLA_V(probe_diagonal)(c, r[j * n + j], j);
        y[j] = TLA_V(solve_probes)(d, c.sums);
        info = TLA_V(first_failure)(info, TLA_V(is_independent)(m, d, y[j]), j);
    }
    return info;
}
