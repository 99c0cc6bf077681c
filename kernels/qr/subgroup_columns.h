// A = QR for one tile of rows, with a column in each work-item's registers, where a sum over rows needs no reduction.
// For each panel, with the arithmetic of factor.h:
//
//   1. One after another, its work-items post their column and find its reflector, which the later ones apply.
//   2. They make V of their columns, and post that.
//   3. The work-items on their right apply V as a block.
//   4. The panel's rows are finished: all post them, and move the rest of their column up in their place.
//
// So every index into the registers is a constant, though the loop over panels stays a loop. `height`, a constant,
// is the rows that registers hold. Rows go in runs of TLA_QR_RUN, and zeros fill the last, which change no sum.
#ifndef TEAMLA_QR_SUBGROUP_COLUMNS_H
#define TEAMLA_QR_SUBGROUP_COLUMNS_H

// A factor in local memory, by columns. The pitch keeps pairs aligned, and spreads a row over the banks.
#define TLA_QR_PITCH(height) ((height) + 2)

typedef struct {
    int rows, cols;  // the same for all subgroups of a team
    TLA_LOCAL tla_entry *columns, *tau;
    TLA_LOCAL tla_entry *spare;  // TLA_QR_PANEL * (TLA_QR_PANEL + 1) entries, or as another user of it says
} TLA_P(posted_qr);

// The sum over a matrix's only tile is still added to +0, as reflector.h orders it, and so is never -0.
TLA_INLINE tla_entry TLA_P(sum_of_tile)(tla_entry sum) { return tla_splat(0) + sum; }

// sum + posted'own, for a posted run and one in registers, from entry `from` on, a constant.
TLA_INLINE tla_entry TLA_P(add_run)(tla_entry sum, const TLA_LOCAL tla_entry *posted, const tla_entry *own,
                                    const int from) {
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_RUN; i += 2) {
        if (i + 1 < from) continue;
        const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(posted + i);
        if (i >= from) sum = tla_fma(tla_conj(pair.first), own[i], sum);
        sum = tla_fma(tla_conj(pair.second), own[i + 1], sum);
    }
    return sum;
}

TLA_INLINE void TLA_P(read_run)(const TLA_LOCAL tla_entry *posted, tla_entry *run) {
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_RUN; i += 2) {
        const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(posted + i);
        run[i] = pair.first;
        run[i + 1] = pair.second;
    }
}

// sum + own'posted.
TLA_INLINE tla_entry TLA_P(add_own_run)(tla_entry sum, const tla_entry *own, const TLA_LOCAL tla_entry *posted) {
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_RUN; i += 2) {
        const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(posted + i);
        sum = tla_fma(tla_conj(own[i + 1]), pair.second, tla_fma(tla_conj(own[i]), pair.first, sum));
    }
    return sum;
}

// own -= posted weight, for a run from entry `from` on, a constant.
TLA_INLINE void TLA_P(deduct_run)(tla_entry *own, const TLA_LOCAL tla_entry *posted, tla_entry weight, const int from) {
    tla_entry run[TLA_QR_RUN];
    TLA_P(read_run)(posted, run);
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_RUN; i++)
        if (i >= from) own[i] = tla_fma(-run[i], weight, own[i]);
}

// The reflector for a posted x of `count` entries, which is scaled in place if it has to be.
TLA_INLINE TLA_P(reflector)
    TLA_P(posted_reflector)(tla_entry head, tla_real squares, TLA_LOCAL tla_entry *x, int count) {
    tla_mask matters = count > 0;
    TLA_P(scaling) scaling = {1, 1};
    if (matters && TLA_P(needs_scaling)(head, squares)) {
        TLA_RP(bits) largest = 0;
        TLA_ROLLED
        for (int i = 0; i < count; i++) largest = TLA_P(larger)(largest, TLA_P(magnitude)(x[i]));
        matters = largest != 0;
        scaling = TLA_P(column_scaling)(head, largest, count + 1);
        squares = 0;
        TLA_ROLLED
        for (int i = 0; i < count; i++) {
            x[i] = tla_scaled(scaling.down, x[i]);
            squares = TLA_P(add_squared)(x[i], squares);
        }
    }
    return TLA_P(reflector_for)(head, matters, scaling, squares);
}

// Posts a column of `rows` from below its entry k on, a constant, and returns its reflector.
TLA_INLINE TLA_P(reflector) TLA_P(post_reflector)(const tla_entry *column, const int k, int rows, const int height,
                                                  TLA_LOCAL tla_entry *posted) {
    tla_real squares = 0;
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_RUN) {
        if (top > 0 && top >= rows) continue;
        TLA_P(post_row)(posted + top, column + top, k + 1 - top, TLA_QR_RUN);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_RUN; i++)
            if (top + i > k) squares = TLA_P(add_squared)(column[top + i], squares);
    }
    return TLA_P(posted_reflector)(column[k], squares, posted + (k + 1), rows - k - 1);
}

// Applies that reflector to another column.
TLA_INLINE void TLA_P(reflect_column)(tla_entry *column, const int k, int rows, const int height,
                                      const TLA_LOCAL tla_entry *posted, tla_entry tau, tla_entry ratio) {
    tla_entry sum = 0;
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_RUN)
        if (top == 0 || top < rows) sum = TLA_P(add_run)(sum, posted + top, column + top, k + 1 - top);
    const tla_entry weight = TLA_P(column_weight)(tau, ratio, column[k], TLA_P(sum_of_tile)(sum));
    column[k] = TLA_P(add_scaled)(-1, weight, column[k]);
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_RUN) {
        if (top > 0 && top >= rows) continue;
        tla_entry x[TLA_QR_RUN];
        TLA_P(read_run)(posted + top, x);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_RUN; i++)
            if (top + i > k) column[top + i] = tla_fma(-tla_mul(x[i], ratio), weight, column[top + i]);
    }
}

// Makes v of the posted x below entry `place`, also in `column`. The posted one gets v's zeros and its one too.
TLA_INLINE void TLA_P(post_vector)(tla_entry *column, int place, int rows, const int height, tla_entry ratio,
                                   TLA_LOCAL tla_entry *posted) {
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_RUN) {
        if (top > 0 && top >= rows) continue;
        tla_entry v[TLA_QR_RUN];
        TLA_P(read_run)(posted + top, v);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_RUN; i++) {
            const bool below = top > 0 || i > place;
            v[i] = below ? tla_mul(v[i], ratio) : TLA_P(from_real)(i == place ? 1 : 0);
            if (below) column[top + i] = v[i];
        }
        TLA_P(post_row)(posted + top, v, 0, TLA_QR_RUN);
    }
}

// Applies a whole panel's V to the columns whose `place` is beyond it. The panel's own columns give V'V meanwhile:
// what they hold of R meets only zeros.
TLA_INLINE void TLA_P(reflect_columns)(tla_subgroup subgroup, tla_entry *column, int place, int rows, const int height,
                                       const TLA_LOCAL tla_entry *v, const TLA_LOCAL tla_entry *tau,
                                       TLA_LOCAL tla_entry *gram) {
    const int pitch = TLA_QR_PITCH(height);
    tla_entry y[TLA_QR_PANEL] = {0};
    tla_subgroup_sync(subgroup);
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_RUN) {
        if (top >= rows || place < 0) continue;
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) y[k] = TLA_P(add_run)(y[k], v + (k * pitch + top), column + top, 0);
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_QR_PANEL; k++) y[k] = TLA_P(sum_of_tile)(y[k]);
    if (place >= 0 && place < TLA_QR_PANEL) TLA_P(post_row)(gram + place * TLA_QR_PANEL, y, 0, TLA_QR_PANEL);
    tla_subgroup_sync(subgroup);
    if (place >= TLA_QR_PANEL) {
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            y[k] = tla_mul(tla_conj(tau[k]), y[k]);
            TLA_P(deduct_run)(y, gram + k * TLA_QR_PANEL, y[k], k + 1);
        }
        TLA_UNROLL
        for (int top = 0; top < height; top += TLA_QR_RUN) {
            if (top >= rows) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_QR_PANEL; k++) TLA_P(deduct_run)(column + top, v + (k * pitch + top), y[k], 0);
        }
    }
    tla_subgroup_sync(subgroup);
}

// Factors the subgroup's balanced columns into f. On return each work-item sees its own column and tau there.
TLA_INLINE void TLA_P(qr_in_registers)(tla_subgroup subgroup, tla_entry *column, const int height, TLA_P(posted_qr) f) {
    const int pitch = TLA_QR_PITCH(height);
    TLA_LOCAL tla_entry *ratios = f.spare, *gram = f.spare + TLA_QR_PANEL;
    int first = 0;
    TLA_ROLLED
    do {
        const int rows = f.rows - first, count = tla_min(f.cols - first, TLA_QR_PANEL), place = subgroup.rank - first;
        TLA_LOCAL tla_entry *panel = f.columns + first * (pitch + 1), *own = panel + place * pitch,
                            *tau = f.tau + first;
        const bool in_panel = place >= 0 && place < count;
        const unsigned own_bit = in_panel ? 1U << place : 0;
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            // Given place == k, NVIDIA's compiler would index the column by `place`, and so move it to memory.
            if ((1U << k & own_bit) != 0) {
                const TLA_P(reflector) h = TLA_P(post_reflector)(column, k, rows, height, panel + k * pitch);
                column[k] = TLA_P(from_real)(h.beta);
                tau[k] = h.tau;
                ratios[k] = h.ratio;
            }
            tla_subgroup_sync(subgroup);
            if (k + 1 < TLA_QR_PANEL && place > k && place < count)
                TLA_P(reflect_column)(column, k, rows, height, panel + k * pitch, tau[k], ratios[k]);
        }
        if (in_panel) TLA_P(post_vector)(column, place, rows, height, ratios[place], own);
        const bool last = first + TLA_QR_PANEL >= f.cols;
        if (subgroup.size > TLA_QR_PANEL)
            TLA_P(reflect_columns)(subgroup, column, last ? -1 : place, rows, height, panel, tau, gram);
        if (place >= 0) TLA_P(post_row)(own, column, 0, TLA_QR_RUN);
        TLA_UNROLL
        for (int i = TLA_QR_RUN; i < height; i++) column[i - TLA_QR_RUN] = column[i];
        first += TLA_QR_PANEL;
    } while (subgroup.size > TLA_QR_PANEL && first < f.cols);
}

// B = Q'B for a factor that a subgroup has posted, a column of B at a time. Each work-item has one reflector, and every
// few rows of the column. For each panel, with the arithmetic of factor.h:
//
//   1. Its work-items sum their v'b.
//   2. One after another, they tell the subgroup their entry of y, which the later ones take from their sums.
//   3. b -= Vy.

typedef struct {
    tla_entry tau;
    tla_entry overlaps[TLA_QR_PANEL - 1];  // its products with the first reflectors of its panel
} TLA_P(own_reflector);

// Writes V's zeros and ones over R's entries within each panel, and finds V'V.
TLA_INLINE TLA_P(own_reflector) TLA_P(uncover_reflectors)(tla_subgroup subgroup, const int height, TLA_P(posted_qr) f) {
    const int pitch = TLA_QR_PITCH(height), place = subgroup.rank & (TLA_QR_PANEL - 1), first = subgroup.rank - place;
    const TLA_LOCAL tla_entry *panel = f.columns + first * pitch;
    TLA_LOCAL tla_entry *own = f.columns + subgroup.rank * pitch;
    TLA_P(own_reflector) h = {subgroup.rank < f.cols ? f.tau[subgroup.rank] : 0, {0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i <= place) own[first + i] = TLA_P(from_real)(i == place ? 1 : 0);
    tla_subgroup_sync(subgroup);
    TLA_ROLLED
    for (int top = first; top < f.rows && subgroup.rank < f.cols; top += TLA_QR_RUN) {
        tla_entry v[TLA_QR_RUN];
        TLA_P(read_run)(own + top, v);
        TLA_UNROLL
        for (int k = 0; k + 1 < TLA_QR_PANEL; k++)
            h.overlaps[k] = TLA_P(add_own_run)(h.overlaps[k], v, panel + (k * pitch + top));
    }
    TLA_UNROLL
    for (int k = 0; k + 1 < TLA_QR_PANEL; k++) h.overlaps[k] = TLA_P(sum_of_tile)(h.overlaps[k]);
    return h;
}

// b holds the rows subgroup.rank, subgroup.rank + subgroup.size, ... of the column, and zeros beyond it.
// f.spare holds `height` + TLA_QR_PANEL entries; it must be free on entry, and is free on return.
TLA_INLINE void TLA_P(reflect_side)(tla_subgroup subgroup, const int height, TLA_P(posted_qr) f,
                                    const TLA_P(own_reflector) *h, tla_entry *b) {
    const int pitch = TLA_QR_PITCH(height);
    TLA_LOCAL tla_entry *posted = f.spare, *slots = f.spare + height;
    int first = 0;
    TLA_ROLLED
    do {
        TLA_UNROLL
        for (int i = 0; i < height / subgroup.size; i++) posted[subgroup.rank + i * subgroup.size] = b[i];
        tla_subgroup_sync(subgroup);
        const int count = tla_min(f.cols - first, TLA_QR_PANEL);
        const bool in_panel = subgroup.rank >= first && subgroup.rank < first + count;
        tla_entry sum = 0;
        TLA_ROLLED
        for (int top = first; top < f.rows && in_panel; top += TLA_QR_RUN) {
            tla_entry v[TLA_QR_RUN];
            TLA_P(read_run)(f.columns + (subgroup.rank * pitch + top), v);
            sum = TLA_P(add_own_run)(sum, v, posted + top);
        }
        sum = TLA_P(sum_of_tile)(sum);
        const TLA_LOCAL tla_entry *v = f.columns + (first * pitch + subgroup.rank);
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            const tla_entry y = TLA_P(subgroup_read)(subgroup, tla_mul(tla_conj(h->tau), sum), first + k, slots + k);
            if (k + 1 < TLA_QR_PANEL) sum = tla_fma(-h->overlaps[k], y, sum);
            TLA_UNROLL
            for (int i = 0; i < height / subgroup.size; i++) {
                const int row = subgroup.rank + i * subgroup.size;
                if (k < count && row >= first && row < f.rows)
                    b[i] = tla_fma(-v[k * pitch + i * subgroup.size], y, b[i]);
            }
        }
        tla_subgroup_sync(subgroup);
        first += TLA_QR_PANEL;
    } while (subgroup.size > TLA_QR_PANEL && first < f.cols);
}

#endif
