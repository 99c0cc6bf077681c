// A's inertia, which is D's, where a pivot that is only rounding counts as zero.
//
// The factor is that of A + E, where E is about eps |L||D||L'|. With w as row j of L^-1, pivot j is w(A + E)w', and so
// its rounding is about eps u'|D|u, where u_k sums up the terms w_i l_ik. No choice of units changes how the two
// compare. That costs a substitution, so it is found only for *suspects*: pivots far smaller than a term that went into
// them.

#define TLA_SUSPECT_FROM (TLA_BITS == 32 ? 1 << 5 : 1 << 20)  // times smaller. The rest allows for a large w
#define TLA_SIZED_COLS 1024                                   // whose sizes local memory holds at once
#define TLA_LEAST_U_BYTES 2048                                // that w must leave of it

// A row of L^-1, which is in the caller's work if there is any, and else in local memory.
typedef struct {
    TLA_SPACE tla_entry *work;
    TLA_LOCAL tla_entry *in_local;
} TLA(inverse_row);

TLA_INLINE tla_entry TLA(entry_of_w)(TLA(inverse_row) w, int k) { return w.work ? w.work[k] : w.in_local[k]; }

TLA_INLINE tla_vector TLA(load_w)(TLA(inverse_row) w, int k, int end) {
    return w.work ? tla_load_lanes(w.work + k, 0, end - k) : TLA_L(load_lanes)(w.in_local + k, 0, end - k);
}

TLA_INLINE void TLA(store_w)(TLA(inverse_row) w, int k, int end, tla_vector x) {
    if (w.work)
        tla_store_lanes(w.work + k, 0, end - k, x);
    else
        TLA_L(store_lanes)(w.in_local + k, 0, end - k, x);
}

// For a pair, that of its entry off the diagonal. A branch here would be mispredicted.
TLA_INLINE tla_real TLA(size_of_pivot)(TLA_P(row_of_d) d) {
    const TLA_RP(bits) off = TLA_P(as_bits)(TLA_P(outweigh)(TLA_P(size)(d.before), d.after));
    const TLA_RP(bits) if_single = -(TLA_RP(bits))(off == 0);  // all bits, or none
    return TLA_P(from_bits)(off | (TLA_P(as_bits)(tla_rabs(d.diagonal)) & if_single));
}

TLA_INLINE tla_real TLA(largest_in_row_of_d)(TLA_P(row_of_d) d) {
    return TLA_RP(outweigh)(TLA_P(outweigh)(TLA_P(size)(d.before), d.after), d.diagonal);
}

TLA_INLINE void TLA(mark_suspects)(tla_team team, tla_matrix a, TLA_LOCAL char *suspect) {
    TLA_LOCAL tla_real *sizes = TLA_RP(take)(&team, TLA_SIZED_COLS);
    for (int first = 0; first < a.cols; first += TLA_SIZED_COLS) {
        const int cols = tla_min(TLA_SIZED_COLS, a.cols - first);
        for (int k = tla_rank(team); k < cols; k += tla_size(team))
            sizes[k] = TLA(largest_in_row_of_d)(TLA(row_of_d_in)(a, false, first + k));
        tla_sync();
        for (int row = first + tla_rank(team); row < a.rows; row += tla_size(team)) {
            const tla_real pivot = TLA(size_of_pivot)(TLA(row_of_d_in)(a, false, row));
            const tla_real limit = pivot < TLA_P(least_normal)() ? pivot : tla_rmul(pivot, TLA_SUSPECT_FROM);
            const int end = tla_min(row - first, cols);
            tla_mask found = tla_splat_int(0);
            for (int k = 0; k < end; k += TLA_WIDTH) {
                const tla_reals l = TLA_V(signed_abs)(tla_load_lanes(tla_at(a, row, first + k), 0, end - k));
                found |= tla_rvmul(tla_rvmul(l, TLA_RL(load_lanes)(sizes + k, 0, end - k)), l) > tla_rsplat(limit);
            }
            suspect[row] = (char)(TLA_V(any)(found) || (first > 0 && suspect[row]));
        }
        tla_sync();
    }
}

// w gets these columns of a row of the inverse of the unit lower triangle l.
TLA_FUNCTION void TLA(row_of_inverse)(tla_team team, tla_matrix l, int row, tla_range cols, TLA(inverse_row) w) {
    const int own = cols.from + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    for (int k = own; k < cols.to; k += step)
        TLA(store_w)(w, k, cols.to, tla_select(tla_lanes() == row - k, TLA_V(one)(), tla_splat(0)));
    tla_sync();
    for (int done = 0; done < row - cols.from; done++) {
        const int i = row - done;
        const tla_vector known = tla_splat(TLA(entry_of_w)(w, i));
        for (int k = own; k < i; k += step)
            TLA(store_w)(w, k, i, tla_vfnma(known, tla_load_lanes(tla_at(l, i, k), 0, i - k), TLA(load_w)(w, k, i)));
        tla_sync();
    }
}

// Entries of u from `col` on, for a w that has `end` entries. Roundings add up as the root of the terms' squares. The
// mean of their sum and their largest is a little above that, and cannot overflow as soon.
TLA_INLINE tla_reals TLA(reach_of)(tla_matrix a, TLA(inverse_row) w, int col, int end) {
    tla_reals sum = tla_vabs(TLA(load_w)(w, col, end)), largest = sum;
    for (int i = col + 1; i < end; i++) {
        const tla_vector term =
            tla_vmul(tla_splat(TLA(entry_of_w)(w, i)), tla_load_lanes(tla_at(a, i, col), 0, i - col));
        sum += tla_vabs(term);
        largest = TLA_V(outweigh)(largest, term);
    }
    return tla_rvmul(tla_vsqrt(sum), tla_vsqrt(largest));
}

// sum + u |entry| v / root^2, in an order that stays within the range.
TLA_INLINE tla_real TLA(add_share)(tla_real sum, tla_real u, tla_entry entry, tla_real v, tla_real root) {
    if (TLA_P(is_zero)(entry)) return sum;
    const tla_real own = tla_sqrt(TLA_P(outweigh)(TLA_P(least_normal)(), entry));  // subnormals round no finer
    return tla_rfma(tla_rmul(u, own) / root, tla_rmul(v, own) / root, sum);
}

// Whether D's entry (j, j + off), which is not zero, is only rounding. `off` is 0 or 1. The two rows of a pair take
// turns in w, for as many columns of u as local memory holds.
// NOLINTNEXTLINE(readability-non-const-parameter): w writes to `work`
TLA_FUNCTION bool TLA(is_only_rounding)(tla_team team, tla_matrix a, int j, int off, TLA_SPACE tla_entry *work) {
    const int end = j + off + 1;
    const TLA(inverse_row) w = {work, TLA_P(take)(&team, work ? 0 : end)};
    const int width = team.scratch_bytes / 128 * (64 / (int)sizeof(tla_real)), apart = off * width;
    TLA_LOCAL tla_real *u = TLA_RP(take)(&team, 2 * width);
    const TLA_P(row_of_d) own = TLA(row_of_d_in)(a, false, j);
    const tla_real root = tla_sqrt(off ? tla_abs(own.after) : tla_rabs(own.diagonal));
    tla_real sum = 0, left_before = 0, right_before = 0;
    for (int first = 0; first < end; first += width) {
        const int cols = tla_min(width, end - first);
        TLA_ROLLED
        for (int i = 0; i <= off; i++) {
            TLA_WHEN (off || first == 0) TLA(row_of_inverse)(team, a, j + i, TLA_MAKE(tla_range){first, end}, w);
            for (int k = tla_rank(team) * TLA_WIDTH; k < cols; k += tla_size(team) * TLA_WIDTH)
                TLA_RL(store)(u + i * apart + k, TLA(reach_of)(a, w, first + k, end));
            tla_sync();
        }
        for (int k = 0; k < cols; k++) {
            const TLA_P(row_of_d) d = TLA(row_of_d_in)(a, false, first + k);
            const tla_real left = u[k], right = u[apart + k];
            sum = TLA(add_share)(sum, left, TLA_P(from_real)(d.diagonal), right, root);
            sum = TLA(add_share)(sum, left_before, d.before, right, root);
            sum = TLA(add_share)(sum, left, d.before, right_before, root);
            left_before = left;
            right_before = right;
        }
        tla_sync();
    }
    return TLA_RP(is_finite)(sum) && tla_rmul(sum, tla_rmul(TLA_EPSILON, 2 + tla_sqrt((tla_real)end))) >= 1;
}

// The largest term that the columns before `end` put into entry (i, j).
TLA_INLINE tla_real TLA(largest_term)(tla_matrix a, int i, int j, int end) {
    tla_real largest = 0;
    for (int k = 0; k < end; k++) {
        const tla_real size = TLA(largest_in_row_of_d)(TLA(row_of_d_in)(a, false, k));
        largest = TLA_P(outweigh)(largest, tla_mul(tla_scaled(size, *tla_at(a, i, k)), tla_conj(*tla_at(a, j, k))));
    }
    return largest;
}

// Whether pivot j stands over an entry that is no rounding, and through it makes up a real part of a later pivot. So it
// goes with a singular Hessian and constraints in tiny units: whatever signs rounding has given the first pivots, the
// later ones balance them.
TLA_FUNCTION bool TLA(is_coupled)(tla_matrix a, int j, const TLA_LOCAL char *suspect) {
    const TLA_P(row_of_d) d = TLA(row_of_d_in)(a, false, j);
    const int last = j + TLA_P(begins_pair)(d);
    const tla_real pivot = TLA(size_of_pivot)(d), share = TLA_LITERAL(1.0) / TLA_SUSPECT_FROM;
    if (tla_rmul(tla_rabs(TLA_P(real_part)(*tla_at(a, last, last))), share) > pivot)
        return false;  // half of this pair is no rounding
    for (int i = last + 1; i < a.rows; i++) {
        if (suspect[i]) continue;
        const tla_real l = tla_abs(*tla_at(a, i, j)), entry = tla_rmul(l, pivot);
        if (tla_rmul(entry, l) > tla_rmul(TLA(size_of_pivot)(TLA(row_of_d_in)(a, false, i)), share) &&
            entry > tla_rmul(TLA(largest_term)(a, i, last, j), share))
            return true;
    }
    return false;
}

// Counts the positive, negative and zero eigenvalues. A D that is not finite, or whose pairs overlap, has none.
// A pair has one of each sign, unless its entry off the diagonal is only rounding: that splits it into single pivots.
// `work` is n entries, or null. Without it, a suspect whose w is too long for local memory leaves all counts 0 too.
TLA_FUNCTION void TLA(ldl_inertia)(tla_team team, tla_matrix a, TLA_SPACE int *counts, TLA_SPACE tla_entry *work) {
    TLA_LOCAL char *suspect = (TLA_LOCAL char *)tla_take_bytes(&team, a.rows);
    TLA(mark_suspects)(team, a, suspect);
    const int longest_w = work ? a.cols : (team.scratch_bytes - TLA_LEAST_U_BYTES) / (int)sizeof(tla_entry);
    int positive = 0, negative = 0, sound = 1;
    bool split = false;    // whether row j belongs to a pair that is split
    bool coupled = false;  // from a coupled pivot on, every sign counts
    for (int j = 0; j < a.cols; j++) {
        const TLA_P(row_of_d) d = TLA(row_of_d_in)(a, false, j);
        const int opens = TLA_P(begins_pair)(d), closes = TLA_P(ends_pair)(d);
        const tla_real diagonal = d.diagonal;
        bool vanishes = false;
        if ((split || ((suspect[j] | suspect[j + opens]) && !coupled)) && sound) {
            const bool in_doubt = !closes && (opens || diagonal != 0);
            sound = !in_doubt || j + opens < longest_w;
            const bool is_rounding = in_doubt && sound && TLA(is_only_rounding)(team, a, j, opens, work);
            coupled |= is_rounding && TLA(is_coupled)(a, j, suspect);
            split |= is_rounding && opens && !coupled;
            vanishes = split ? diagonal != 0 && TLA(is_only_rounding)(team, a, j, 0, work) : is_rounding && !coupled;
        }
        // Signs and pairs come at random, so they are counted without a branch.
        const int paired = (opens | closes) & (split == 0), single = (paired | vanishes) == 0;
        positive += (paired & opens) | (single & (diagonal > 0));
        negative += (paired & closes) | (single & (diagonal < 0));
        sound &= TLA_P(is_finite_row)(d) & !TLA_P(is_malformed_row)(d);
        split &= opens;
    }
    if (tla_rank(team) == 0) {
        counts[0] = sound ? positive : 0;
        counts[1] = sound ? negative : 0;
        counts[2] = sound ? a.cols - positive - negative : 0;
    }
    tla_sync();
}
