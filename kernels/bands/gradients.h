// The gradients of X = A \ B. The passes have left W = A' \ dX in the unknowns' cells. Then dB += W, and dA -= WX' at
// the entries that are stored.

// Entry (i, j) of WX'.
TLA_INLINE tla_vector TLA_CELL(outer_entry)(const TLA_CELL(band_system) *s, int i, int j) {
    tla_vector sum = tla_splat(0);
    for (int col = 0; col < s->k; col++)
        sum = tla_vfma(*TLA_CELL(cell)(s->w, i, col), tla_vconj(TLA_CELL(get)(s->x, j, col)), sum);
    return sum;
}

TLA_FUNCTION void TLA_CELL(add_to_gradient)(const TLA_CELL(strided) *entry, tla_vector term, tla_mask failed) {
    if (!entry->lanes) return;  // an idle work-item would read what its neighbour writes
    const tla_vector old = TLA_CELL(get)(*entry, 0, 0);
    TLA_CELL(put)(*entry, 0, 0, tla_select(failed, old, TLA_V(as_result)(tla_vadd(old, term), failed)));
}

// No sync.
TLA_INLINE void TLA_CELL(add_gradients)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows,
                                        tla_mask failed) {
    const bool in_blocks = TLA_CELL(storage_of)(s) == TLA_AS_BLOCKS;
    const int p = in_blocks ? s->gradient.top : 1;
    const tla_spread spread = tla_spread_over(team, s->below + s->above + 1, 1);
    for (int i = rows.from + spread.row; i < rows.to; i += spread.row_step) {
        // A definite matrix's entry stands for its mirror image too, unless that is stored beside it.
        const int start = i - i % p, first = tla_max(in_blocks ? start - p : i - s->below, 0);
        for (int j = first + spread.col; j < tla_min(start + p + s->above, s->n); j += spread.col_step) {
            const TLA_CELL(strided) entry = TLA_CELL(banded_from)(&s->gradient, i, j);
            if (!entry.data) continue;
            tla_vector term = TLA_CELL(outer_entry)(s, i, j);
            if (s->how & TLA_DEFINITE) {
                const tla_vector mirrored = TLA_CELL(outer_entry)(s, j, i);
                const tla_vector both = tla_vadd(term, tla_vconj(mirrored));
                term = j < start ? both : tla_vscaled(tla_rsplat(TLA_LITERAL(0.5)), both);
            }
            TLA_CELL(add_to_gradient)(&entry, tla_vneg(term), failed);
        }
    }
    for (int i = rows.from + tla_rank(team); i < rows.to && s->db.data; i += tla_size(team))
        for (int col = 0; col < s->k; col++) {
            const TLA_CELL(strided) entry = TLA_CELL(strided_from)(s->db, i, col);
            TLA_CELL(add_to_gradient)(&entry, *TLA_CELL(cell)(s->w, i, col), failed);
        }
}
