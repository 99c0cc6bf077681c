// A = QR for one tile of rows, with a column in each work-item's registers, where a sum over rows needs no reduction.
// For each panel, with the arithmetic of factor.h:
//
//   1. In turn, each of its work-items posts its column and finds the reflector, which the later ones apply.
//   2. They turn their columns into V, and post that.
//   3. The work-items on their right apply V as a block.
//   4. The panel's rows are finished: all post them, and move the rest of their column up in their place.
//
// So every index into the registers is a constant, though the loop over panels stays a loop. `height`, a constant,
// is the rows that registers hold. Rows go in bands of TLA_QR_PANEL, and zeros fill the last, which change no sum.

// A factor in local memory, by columns. The pitch keeps pairs aligned, and spreads a row over the banks.
#define TLA_QR_PITCH(height) ((height) + 2)

typedef struct {
    int rows, cols;  // the same for all subgroups of a team
    TLA_LOCAL tla_real *columns, *tau;
    TLA_LOCAL tla_real *spare;  // TLA_QR_PANEL * (TLA_QR_PANEL + 1) reals, or as another user of it says
} TLA_P(posted_qr);

// Adds to the sum the products of a posted band and one in registers, from entry `from` on, a constant.
TLA_INLINE tla_real TLA_P(add_band)(tla_real sum, const TLA_LOCAL tla_real *posted, const tla_real *own,
                                    const int from) {
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_BAND; i += 2) {
        if (i + 1 < from) continue;
        const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(posted + i);
        if (i >= from) sum = tla_fma(pair.first, own[i], sum);
        sum = tla_fma(pair.second, own[i + 1], sum);
    }
    return sum;
}

TLA_INLINE void TLA_P(read_band)(const TLA_LOCAL tla_real *posted, tla_real *band) {
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_BAND; i += 2) {
        const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(posted + i);
        band[i] = pair.first;
        band[i + 1] = pair.second;
    }
}

// The reflector for a posted x of `count` entries, which is scaled in place if it has to be.
TLA_INLINE TLA_P(reflector) TLA_P(posted_reflector)(tla_real head, tla_real squares, TLA_LOCAL tla_real *x, int count) {
    TLA_RP(bits) largest = count > 0 ? -1 : 0;
    TLA_P(scaling) scaling = {1, 1};
    if (count > 0 && TLA_P(needs_scaling)(head, squares)) {
        TLA_ROLLED
        for (int i = 0; i < count; i++) largest = TLA_P(larger)(largest, TLA_P(magnitude)(x[i]));
        scaling = TLA_P(column_scaling)(head, largest, count + 1);
        squares = 0;
        TLA_ROLLED
        for (int i = 0; i < count; i++) {
            x[i] = tla_mul(x[i], scaling.down);
            squares = tla_fma(x[i], x[i], squares);
        }
    }
    return TLA_P(reflector_for)(head, largest, scaling, squares);
}

// Posts a column of `rows` from below its entry k on, a constant, and returns its reflector.
TLA_INLINE TLA_P(reflector)
    TLA_P(post_reflector)(const tla_real *column, const int k, int rows, const int height, TLA_LOCAL tla_real *posted) {
    tla_real squares = 0;
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_BAND) {
        if (top > 0 && top >= rows) continue;
        TLA_P(post_row)(posted + top, column + top, k + 1 - top, TLA_QR_BAND);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_BAND; i++)
            if (top + i > k) squares = tla_fma(column[top + i], column[top + i], squares);
    }
    return TLA_P(posted_reflector)(column[k], squares, posted + (k + 1), rows - k - 1);
}

// Applies that reflector to another column.
TLA_INLINE void TLA_P(reflect_column)(tla_real *column, const int k, int rows, const int height,
                                      const TLA_LOCAL tla_real *posted, tla_real tau, tla_real ratio) {
    tla_real sum = 0;
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_BAND)
        if (top == 0 || top < rows) sum = TLA_P(add_band)(sum, posted + top, column + top, k + 1 - top);
    const tla_real weight = tla_mul(tau, tla_fma(ratio, 0 + sum, column[k]));
    column[k] = tla_fma(-1, weight, column[k]);
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_BAND) {
        if (top > 0 && top >= rows) continue;
        tla_real x[TLA_QR_BAND];
        TLA_P(read_band)(posted + top, x);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_BAND; i++)
            if (top + i > k) column[top + i] = tla_fma(-tla_mul(x[i], ratio), weight, column[top + i]);
    }
}

// Turns the posted x below entry `place` into v, also in `column`. The posted one gets v's zeros and its one too.
TLA_INLINE void TLA_P(post_vector)(tla_real *column, int place, int rows, const int height, tla_real ratio,
                                   TLA_LOCAL tla_real *posted) {
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_BAND) {
        if (top > 0 && top >= rows) continue;
        tla_real v[TLA_QR_BAND];
        TLA_P(read_band)(posted + top, v);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_BAND; i++) {
            const bool below = top > 0 || i > place;
            v[i] = below ? tla_mul(v[i], ratio) : i == place ? 1 : 0;
            if (below) column[top + i] = v[i];
        }
        TLA_P(post_row)(posted + top, v, 0, TLA_QR_BAND);
    }
}

// Applies a whole panel's V to the columns whose `place` is beyond it. The panel's own columns give V'V meanwhile:
// what they hold of R meets only zeros.
TLA_INLINE void TLA_P(reflect_columns)(tla_subgroup subgroup, tla_real *column, int place, int rows, const int height,
                                       const TLA_LOCAL tla_real *v, const TLA_LOCAL tla_real *tau,
                                       TLA_LOCAL tla_real *gram) {
    const int pitch = TLA_QR_PITCH(height);
    tla_real y[TLA_QR_PANEL] = {0};
    tla_subgroup_sync(subgroup);
    TLA_UNROLL
    for (int top = 0; top < height; top += TLA_QR_BAND) {
        if (top >= rows || place < 0) continue;
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) y[k] = TLA_P(add_band)(y[k], v + (k * pitch + top), column + top, 0);
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_QR_PANEL; k++) y[k] = 0 + y[k];
    if (place >= 0 && place < TLA_QR_PANEL) TLA_P(post_row)(gram + place * TLA_QR_PANEL, y, 0, TLA_QR_PANEL);
    tla_subgroup_sync(subgroup);
    if (place >= TLA_QR_PANEL) {
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            y[k] = tla_mul(tau[k], y[k]);
            TLA_P(subtract_posted)(y, y[k], gram + k * TLA_QR_PANEL, k + 1, TLA_QR_PANEL);
        }
        TLA_UNROLL
        for (int top = 0; top < height; top += TLA_QR_BAND) {
            if (top >= rows) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_QR_PANEL; k++)
                TLA_P(subtract_posted)(column + top, y[k], v + (k * pitch + top), 0, TLA_QR_BAND);
        }
    }
    tla_subgroup_sync(subgroup);
}

// Factors the subgroup's balanced columns into f. On return each work-item sees its own column and tau there.
TLA_INLINE void TLA_P(qr_in_registers)(tla_subgroup subgroup, tla_real *column, const int height, TLA_P(posted_qr) f) {
    const int pitch = TLA_QR_PITCH(height);
    TLA_LOCAL tla_real *ratios = f.spare, *gram = f.spare + TLA_QR_PANEL;
    int first = 0;
    TLA_ROLLED
    do {
        const int rows = f.rows - first, count = tla_min(f.cols - first, TLA_QR_PANEL), place = subgroup.rank - first;
        TLA_LOCAL tla_real *panel = f.columns + first * (pitch + 1), *own = panel + place * pitch, *tau = f.tau + first;
        const bool in_panel = place >= 0 && place < count;
        const unsigned own_turn = in_panel ? 1U << place : 0;
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            // Given place == k, NVIDIA's compiler would index the column by `place`, and so move it to memory.
            if ((1U << k & own_turn) != 0) {
                const TLA_P(reflector) h = TLA_P(post_reflector)(column, k, rows, height, panel + k * pitch);
                column[k] = h.beta;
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
        if (place >= 0) TLA_P(post_row)(own, column, 0, TLA_QR_BAND);
        TLA_UNROLL
        for (int i = TLA_QR_BAND; i < height; i++) column[i - TLA_QR_BAND] = column[i];
        first += TLA_QR_PANEL;
    } while (subgroup.size > TLA_QR_PANEL && first < f.cols);
}

// B = Q'B for a factor that a subgroup has posted, a column of B at a time. Each work-item has one reflector, and every
// few rows of the column. For each panel, with the arithmetic of factor.h:
//
//   1. Its work-items sum their v'b.
//   2. In turn, each tells the subgroup its entry of y, which the later ones take from their sums.
//   3. b -= Vy.

typedef struct {
    tla_real tau;
    tla_real overlaps[TLA_QR_PANEL - 1];  // its products with the first reflectors of its panel
} TLA_P(own_reflector);

// Writes V's zeros and ones over R's entries within each panel, and finds V'V.
TLA_INLINE TLA_P(own_reflector) TLA_P(uncover_reflectors)(tla_subgroup subgroup, const int height, TLA_P(posted_qr) f) {
    const int pitch = TLA_QR_PITCH(height), place = subgroup.rank & (TLA_QR_PANEL - 1), first = subgroup.rank - place;
    const TLA_LOCAL tla_real *panel = f.columns + first * pitch;
    TLA_LOCAL tla_real *own = f.columns + subgroup.rank * pitch;
    TLA_P(own_reflector) h = {subgroup.rank < f.cols ? f.tau[subgroup.rank] : 0, {0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i <= place) own[first + i] = i == place ? 1 : 0;
    tla_subgroup_sync(subgroup);
    TLA_ROLLED
    for (int top = first; top < f.rows && subgroup.rank < f.cols; top += TLA_QR_BAND) {
        tla_real v[TLA_QR_BAND];
        TLA_P(read_band)(own + top, v);
        TLA_UNROLL
        for (int k = 0; k + 1 < TLA_QR_PANEL; k++)
            h.overlaps[k] = TLA_P(add_band)(h.overlaps[k], panel + (k * pitch + top), v, 0);
    }
    TLA_UNROLL
    for (int k = 0; k + 1 < TLA_QR_PANEL; k++) h.overlaps[k] = 0 + h.overlaps[k];
    return h;
}

// b holds the rows subgroup.rank, subgroup.rank + subgroup.size, ... of the column, and zeros beyond it.
// f.spare holds `height` + TLA_QR_PANEL reals; it must be free on entry, and is free on return.
TLA_INLINE void TLA_P(reflect_side)(tla_subgroup subgroup, const int height, TLA_P(posted_qr) f,
                                    const TLA_P(own_reflector) *h, tla_real *b) {
    const int pitch = TLA_QR_PITCH(height);
    TLA_LOCAL tla_real *posted = f.spare, *slots = f.spare + height;
    int first = 0;
    TLA_ROLLED
    do {
        TLA_UNROLL
        for (int i = 0; i < height / subgroup.size; i++) posted[subgroup.rank + i * subgroup.size] = b[i];
        tla_subgroup_sync(subgroup);
        const int count = tla_min(f.cols - first, TLA_QR_PANEL);
        const bool in_panel = subgroup.rank >= first && subgroup.rank < first + count;
        tla_real sum = 0;
        TLA_ROLLED
        for (int top = first; top < f.rows && in_panel; top += TLA_QR_BAND) {
            tla_real v[TLA_QR_BAND];
            TLA_P(read_band)(f.columns + (subgroup.rank * pitch + top), v);
            sum = TLA_P(add_band)(sum, posted + top, v, 0);
        }
        sum = 0 + sum;
        const TLA_LOCAL tla_real *v = f.columns + (first * pitch + subgroup.rank);
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            const tla_real y = TLA_P(subgroup_read)(subgroup, tla_mul(h->tau, sum), first + k, slots + k);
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
