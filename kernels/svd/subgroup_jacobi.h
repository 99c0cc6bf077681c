// Jacobi's method with a column of X and one of V in each work-item's registers, and the arithmetic of jacobi.h. Both
// work-items of a pair find its rotation, and each mixes its partner's columns into its own.
//
// Columns have TLA_SUBGROUP entries. Zeros fill them, which change only the sign of a product that is zero anyway.

#include "../qr/subgroup_columns.h"

typedef struct {
    tla_subgroup subgroup;
    int n;
    TLA_LOCAL tla_entry *square;  // TLA_SUBGROUP rows that are TLA_SQUARE_PITCH apart
    TLA_LOCAL tla_real *reals;    // one for each work-item of the subgroup
    TLA_LOCAL tla_real *votes;    // the same for the whole team
} jacobi_subgroup;

#define TLA_SQUARE_PITCH TLA_QR_PITCH(TLA_SUBGROUP)

// Posts a real for the subgroup to read. That ends with the next call.
TLA_INLINE const TLA_LOCAL tla_real *posted_reals(const jacobi_subgroup *j, tla_real own) {
    tla_subgroup_sync(j->subgroup);
    j->reals[j->subgroup.rank] = own;
    tla_subgroup_sync(j->subgroup);
    return j->reals;
}

// The column that this work-item's meets in a step, or itself.
TLA_INLINE int partner_in_step(const jacobi_subgroup *j, int step) {
    const int own = j->subgroup.rank, sum = step + 1 < j->n ? step + 1 : 0;
    return own >= j->n ? own : sum - own + (own > sum ? j->n : 0);
}

TLA_INLINE void mix_with_partner(tla_entry *column, tla_real kept, tla_entry taken, const tla_entry *other) {
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) column[i] = TLA_P(add_scaled)(kept, column[i], tla_mul(taken, other[i]));
}

// Rotates this work-item's columns with its partner's, of which `other` holds X's. A pair that is not `oblique` takes
// the identity.
TLA_INLINE void rotate_with_partner(const jacobi_subgroup *j, int partner, TLA_P(gram) g, bool oblique, tla_real *scale,
                                    tla_entry *x, tla_entry *other, bool with_v, tla_entry *v) {
    const bool is_p = j->subgroup.rank < partner;
    tla_real other_scale;
    TLA_RP(subgroup_trade)(j->subgroup, scale, 1, partner, j->reals, &other_scale);
    tla_real p_scale = is_p ? *scale : other_scale, q_scale = is_p ? other_scale : *scale;
    TLA_P(column_rotation) r = {{1, 1, 0, 0}, {1, 1, 0, 0}};
    if (oblique) r = TLA_P(orthogonalize)(g, 1, &p_scale, &q_scale);  // the others might divide by zero, which is slow
    *scale = is_p ? p_scale : q_scale;
    mix_with_partner(x, is_p ? r.of_x.pp : r.of_x.qq, is_p ? r.of_x.pq : r.of_x.qp, other);
    TLA_WHEN (with_v) {
        TLA_P(subgroup_trade)(j->subgroup, v, TLA_SUBGROUP, partner, j->square, other);
        mix_with_partner(v, r.of_v.pp, is_p ? r.of_v.pq : r.of_v.qp, other);
    }
}

// Returns whether this work-item's pair needed a rotation.
TLA_INLINE bool step_by_subgroup(const jacobi_subgroup *j, int step, tla_real strictness, tla_real *scale, tla_entry *x,
                                 bool with_v, tla_entry *v) {
    const int partner = partner_in_step(j, step);
    const bool is_p = j->subgroup.rank < partner;
    tla_entry other[TLA_SUBGROUP];
    TLA_P(subgroup_trade)(j->subgroup, x, TLA_SUBGROUP, partner, j->square, other);
    TLA_P(gram) seen = {0, 0, 0};
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) TLA_P(add_to_gram)(&seen, x[i], other[i]);
    tla_entry partners = seen.pq;  // a complex q'p is rounded otherwise than p'q
    if (!TLA_IS_REAL) TLA_P(subgroup_trade)(j->subgroup, &seen.pq, 1, partner, j->square, &partners);
    const TLA_P(gram) g = {is_p ? seen.pp : seen.qq, is_p ? seen.qq : seen.pp, is_p ? seen.pq : partners};
    const bool oblique = TLA_P(are_oblique)(g, strictness) && partner != j->subgroup.rank;
    TLA_WHEN (tla_subgroups_may(j->subgroup, oblique))
        rotate_with_partner(j, partner, g, oblique, scale, x, other, with_v, v);
    return oblique;
}

// The sweeps go on until no subgroup of the team rotates. Returns whether this one has converged.
TLA_INLINE bool sweep_by_subgroup(tla_team team, const jacobi_subgroup *j, tla_real *scale, tla_entry *x, bool with_v,
                                  tla_entry *v) {
    const tla_real strictness = TLA_P(strictness)(j->n);
    bool any, own;
    int sweeps = 0;
    TLA_ROLLED
    do {
        bool rotated = false;
        int step = 0;
        TLA_ROLLED
        do rotated |= step_by_subgroup(j, step, strictness, scale, x, with_v, v);
        while (++step < j->n);
        j->votes[team.rank] = rotated;
        tla_sync();
        any = own = false;
        TLA_ROLLED
        for (int index = 0; index < TLA_SUBGROUPS; index++) {
            tla_real count = 0;
            TLA_UNROLL
            for (int i = 0; i < TLA_SUBGROUP; i++) count += j->votes[index * TLA_SUBGROUP + i];
            any |= count > 0;
            own |= count > 0 && index == j->subgroup.index;
        }
        tla_sync();
    } while (any && ++sweeps < TLA_JACOBI_SWEEPS);
    return !own;
}

// Where a stable sort puts this work-item's column, the longest first.
typedef struct {
    int place;
    int overtaken;  // earlier columns that end behind it
} column_ranking;

TLA_INLINE column_ranking rank_by_subgroup(const jacobi_subgroup *j, tla_real length) {
    const TLA_LOCAL tla_real *lengths = posted_reals(j, length);
    const int own = j->subgroup.rank;
    column_ranking ranking = {own, 0};
    TLA_OVERLAPPED
    for (int i = 0; i < TLA_SUBGROUP; i++) {
        ranking.overtaken += i < own && lengths[i] < length;
        ranking.place += i > own && lengths[i] > length;
    }
    ranking.place -= ranking.overtaken;
    return ranking;
}

// Hands this work-item's column to the one of rank `place`, with positive zeros.
TLA_INLINE void send_column(const jacobi_subgroup *j, int place, tla_entry *column) {
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) column[i] = TLA_P(positive_zero)(column[i]);
    TLA_P(post_row)(j->square + place * TLA_SQUARE_PITCH, column, 0, TLA_SUBGROUP);
    tla_subgroup_sync(j->subgroup);
    TLA_UNROLL
    for (int top = 0; top < TLA_SUBGROUP; top += TLA_QR_RUN)
        TLA_P(read_run)(j->square + (j->subgroup.rank * TLA_SQUARE_PITCH + top), column + top);
    tla_subgroup_sync(j->subgroup);
}

// As times_q, for a column in each work-item's registers, and a factor that qr_in_registers has just made. R is lost.
// `overlaps` holds TLA_QR_PANEL entries for each work-item.
TLA_INLINE void times_posted_q(tla_subgroup subgroup, TLA_P(posted_qr) f, const int height, const bool of_identity,
                               TLA_LOCAL tla_entry *overlaps, tla_entry *column) {
    const int pitch = TLA_QR_PITCH(height);
    const TLA_P(own_reflector) h = TLA_P(uncover_reflectors)(subgroup, height, f);
    TLA_UNROLL
    for (int k = 0; k + 1 < TLA_QR_PANEL; k++) overlaps[subgroup.rank * TLA_QR_PANEL + k] = h.overlaps[k];
    tla_subgroup_sync(subgroup);
    const int last = (of_identity ? tla_min(subgroup.rank, f.cols - 1) : f.cols - 1) / TLA_QR_PANEL * TLA_QR_PANEL;
    TLA_ROLLED
    for (int first = (f.cols - 1) / TLA_QR_PANEL * TLA_QR_PANEL; first >= 0; first -= TLA_QR_PANEL) {
        const int count = first > last ? 0 : tla_min(f.cols - first, TLA_QR_PANEL);
        const TLA_LOCAL tla_entry *panel = f.columns + first * pitch;
        tla_entry y[TLA_QR_PANEL] = {0};
        TLA_UNROLL
        for (int top = 0; top < height; top += TLA_QR_RUN) {
            if (top < first || top >= f.rows) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_QR_PANEL; k++)
                y[k] = TLA_P(add_run)(y[k], panel + (k * pitch + top), column + top, 0);
        }
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) y[k] = TLA_P(sum_of_tile)(y[k]);
        TLA_UNROLL
        for (int done = 1; done <= TLA_QR_PANEL; done++) {
            const int k = TLA_QR_PANEL - done;
            if (k >= count) continue;
            y[k] = tla_mul(f.tau[first + k], y[k]);
            TLA_UNROLL
            for (int i = 0; i + 1 < TLA_QR_PANEL; i++)
                if (i < k) y[i] = tla_fma(-tla_conj(overlaps[(first + k) * TLA_QR_PANEL + i]), y[k], y[i]);
        }
        TLA_UNROLL
        for (int top = 0; top < height; top += TLA_QR_RUN) {
            if (top < first || top >= f.rows) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_QR_PANEL; k++)
                if (k < count) TLA_P(deduct_run)(column + top, panel + (k * pitch + top), y[k], 0);
        }
    }
    tla_subgroup_sync(subgroup);
}

// What a work-item has of T diag(scales) = U diag(s) V', besides its columns of U and V.
typedef struct {
    tla_real value;
    bool converged;
    bool negates;  // a real det U det V is negative if an odd number of work-items say so
} subgroup_triplet;

// Replaces this work-item's column x of T by that of U, which had so many rows. f is the local memory for a QR factor,
// over j->square. Columns beyond n are zeros on entry, and undefined on return.
TLA_INLINE subgroup_triplet jacobi_svd_by_subgroup(tla_team team, const jacobi_subgroup *j, int rows, tla_real scale,
                                                   TLA_P(posted_qr) f, TLA_LOCAL tla_entry *overlaps, bool with_u,
                                                   tla_entry *x, bool with_v, tla_entry *v) {
    const int own = j->subgroup.rank;
    const tla_real lift = TLA_P(jacobi_lift)(rows);
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) {
        x[i] = tla_scaled(lift, x[i]);
        v[i] = TLA_P(from_real)(i == own ? 1 : 0);
    }
    subgroup_triplet found;
    found.converged = sweep_by_subgroup(team, j, &scale, x, with_v, v);

    tla_real squares = 0;
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) squares = TLA_P(add_squared)(x[i], squares);
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++) x[i] = TLA_P(is_alive)(squares) ? x[i] : 0;
    const tla_real length = TLA_P(length_of)(squares, lift, scale);
    const column_ranking ranking = rank_by_subgroup(j, length);
    tla_subgroup_sync(j->subgroup);
    j->reals[ranking.place] = length;
    send_column(j, ranking.place, v);
    found.value = j->reals[own];
    found.negates = ranking.overtaken % 2 != 0;

    TLA_WHEN (with_u) {
        send_column(j, ranking.place, x);
        TLA_P(qr_in_registers)(j->subgroup, x, TLA_SUBGROUP, f);
        const tla_real sign = own < j->n ? TLA_P(sign_of)(f.columns[own * (TLA_SQUARE_PITCH + 1)]) : 1;
        found.negates ^= (sign < 0) ^ (own < j->n && TLA_P(is_nonzero)(f.tau[own]));
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++) x[i] = TLA_P(from_real)(i == own ? 1 : 0);
        times_posted_q(j->subgroup, f, TLA_SUBGROUP, true, overlaps, x);
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++) x[i] = tla_scaled(sign, x[i]);
    }
    return found;
}
