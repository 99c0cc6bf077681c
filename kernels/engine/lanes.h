// The one-thread forms' building blocks. Their operands are dense, row-major and in private memory; each lane of a
// tla_vector belongs to another matrix. With a constant n they unroll into registers.

// Entries `step` apart.
typedef struct {
    const tla_vector *first;
    int step;
} TLA_V(run);

// A stored entry as a form reads it.
TLA_ALWAYS_INLINE tla_vector TLA_V(read_as)(int form, tla_vector x) { return form & TLA_CONJUGATED ? tla_vconj(x) : x; }

// x over an entry of a triangle's diagonal, whose divisor_of is at hand.
TLA_ALWAYS_INLINE tla_vector TLA_V(over_prepared)(int form, tla_vector x, tla_vector diagonal, TLA_V(divisor) by) {
    return form & TLA_REAL_DIAGONAL ? TLA_V(divide_by_real)(x, TLA_V(real_part)(diagonal)) : TLA_V(divide_by)(x, by);
}

// The same from the entry as it is stored.
TLA_ALWAYS_INLINE tla_vector TLA_V(over_diagonal)(int form, tla_vector x, tla_vector stored) {
    return TLA_V(over_prepared)(form, x, stored, TLA_V(divisor_of)(TLA_V(read_as)(form, stored)));
}

// sum - xy. `how` may have TLA_CONJUGATED, for y, and TLA_COMMUTED, which makes y the first factor.
TLA_ALWAYS_INLINE tla_vector TLA_V(subtract_term)(tla_vector x, tla_vector y, tla_vector sum, const int how) {
    y = TLA_V(read_as)(how, y);
    return TLA_V(ordered_fnma)(x, y, sum, (how & TLA_COMMUTED) != 0);
}

// Subtracts from each of `count` entries, `step` apart, the dot product of `shared` with a run of its own. Those runs
// start `pitch` apart. Each entry is then divided by the divisor, if there is one. `how` is subtract_term's, with y
// from `shared`, and also over_diagonal's form for the divisor.
TLA_INLINE void TLA_V(subtract_formed_dots)(tla_vector *entries, int step, int count, TLA_V(run) own, int pitch,
                                            TLA_V(run) shared, int depth, const tla_vector *divisor, const int how) {
    enum { tla_together = 4 };  // chains that hide each other's latency
    const tla_vector diagonal = divisor ? TLA_V(read_as)(how, *divisor) : TLA_V(one)();
    const TLA_V(divisor) by = TLA_V(divisor_of)(diagonal);
    int i = 0;
    TLA_UNROLL_SMALL
    for (; i + tla_together <= count; i += tla_together) {
        tla_vector sums[tla_together];
        TLA_UNROLL
        for (int j = 0; j < tla_together; j++) sums[j] = entries[(i + j) * step];
        TLA_UNROLL_SMALL
        for (int k = 0; k < depth; k++) {
            TLA_UNROLL
            for (int j = 0; j < tla_together; j++)
                sums[j] = TLA_V(subtract_term)(own.first[(i + j) * pitch + k * own.step], shared.first[k * shared.step],
                                               sums[j], how);
        }
        TLA_UNROLL
        for (int j = 0; j < tla_together; j++)
            entries[(i + j) * step] = divisor ? TLA_V(over_prepared)(how, sums[j], diagonal, by) : sums[j];
    }
    TLA_UNROLL_SMALL
    for (i = count - count % tla_together; i < count; i++) {
        tla_vector sum = entries[i * step];
        TLA_UNROLL_SMALL
        for (int k = 0; k < depth; k++)
            sum = TLA_V(subtract_term)(own.first[i * pitch + k * own.step], shared.first[k * shared.step], sum, how);
        entries[i * step] = divisor ? TLA_V(over_prepared)(how, sum, diagonal, by) : sum;
    }
}

TLA_INLINE void TLA_V(subtract_dots)(tla_vector *entries, int step, int count, TLA_V(run) own, int pitch,
                                     TLA_V(run) shared, int depth, const tla_vector *divisor) {
    TLA_V(subtract_formed_dots)(entries, step, count, own, pitch, shared, depth, divisor, 0);
}

// One lane of a vector in memory, which has the lanes of each part side by side.
TLA_INLINE tla_entry TLA_V(entry_in_lane)(const tla_vector *x, int lane) {
#if TLA_WIDTH == 1
    return (void)lane, *x;
#else
    const tla_real *parts = (const tla_real *)x + lane;
    return TLA_P(from_parts)(parts[0], parts[(TLA_PARTS - 1) * TLA_WIDTH]);
#endif
}

TLA_INLINE void TLA_V(put_in_lane)(tla_vector *x, int lane, tla_entry value) {
#if TLA_WIDTH == 1
    (void)lane, *x = value;
#else
    tla_real *parts = (tla_real *)x + lane;
    parts[0] = TLA_P(real_part)(value);
    if (!TLA_IS_REAL) parts[TLA_WIDTH] = TLA_P(imaginary_part)(value);
#endif
}

TLA_INLINE void TLA_V(copy_entries)(int count, const tla_vector *from, tla_vector *to) {
    if (from == to) return;
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) to[i] = from[i];
}

TLA_INLINE void TLA_V(zero_where)(tla_mask failed, int count, tla_vector *x) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) x[i] = tla_select(failed, tla_splat(0), x[i]);
}

TLA_INLINE void TLA_V(swap_where)(tla_mask where, tla_vector *x, tla_vector *y) {
    const tla_vector old = *x;
    *x = tla_select(where, *y, old);
    *y = tla_select(where, old, *y);
}

TLA_INLINE void TLA_V(add_unless)(tla_mask failed, tla_reals factor, tla_vector x, tla_vector *sum) {
    *sum = tla_select(failed, *sum, TLA_V(add_scaled)(factor, x, *sum));
}

// The info after column j, given whether that column is sound.
TLA_INLINE tla_mask TLA_V(first_failure)(tla_mask info, tla_mask sound, int j) {
    return tla_select_int((info != 0) | sound, info, tla_splat_int(j + 1));
}

TLA_INLINE tla_mask TLA_V(first_bad_divisor)(int n, const tla_vector *a) {
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) info = TLA_V(first_failure)(info, TLA_V(is_divisor)(a[j * n + j]), j);
    return info;
}

TLA_INLINE TLA_V(long_product) TLA_V(product_of_diagonal)(int n, const tla_vector *a) {
    TLA_V(long_product) product = TLA_V(empty_product)();
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) product = TLA_V(times)(product, a[j * n + j]);
    return product;
}

// The largest magnitude of `count` entries.
TLA_INLINE tla_reals TLA_V(largest_of_run)(TLA_V(run) x, int count) {
    tla_reals largest = tla_rsplat(0);
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) largest = TLA_V(outweigh)(largest, x.first[i * x.step]);
    return largest;
}

TLA_INLINE void TLA_V(scale_entries)(tla_vector *entries, int step, int count, tla_reals factor) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) entries[i * step] = tla_vscaled(factor, entries[i * step]);
}

TLA_INLINE void TLA_V(identity_lanes)(int rows, int cols, tla_vector *x) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < rows; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < cols; j++) x[i * cols + j] = TLA_V(from_real)(tla_rsplat(i == j ? 1 : 0));
    }
}

// sum plus the products of x and y as one chain, like an entry of the engine's product.
TLA_INLINE tla_vector TLA_V(add_dot)(tla_vector sum, TLA_V(run) x, TLA_V(run) y, int count) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) sum = tla_vfma(x.first[i * x.step], y.first[i * y.step], sum);
    return sum;
}

// The same with x conjugated: sum + x'y.
TLA_INLINE tla_vector TLA_V(add_inner)(tla_vector sum, TLA_V(run) x, TLA_V(run) y, int count) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) sum = tla_vfma(tla_vconj(x.first[i * x.step]), y.first[i * y.step], sum);
    return sum;
}

// Takes the next `count` entries of some scratch.
TLA_INLINE tla_vector *TLA_V(carve_lanes)(tla_vector **work, int count) {
    *work += count;
    return *work - count;
}

TLA_INLINE tla_reals *TLA_V(carve_real_lanes)(tla_vector **work, int count) {
    return (tla_reals *)TLA_V(carve_lanes)(work, count);
}
