// Moves a matrix between TLA_SPACE and a subgroup's registers, a row for each work-item.
//
// Work-items that each walked along a row would touch a cache line each. So they move `strip` neighbouring columns
// together, and transpose those through local memory. `width` and `strip` are constant powers of two, `strip` at most
// `width` and the subgroup's size. The matrix may be smaller than the subgroup and than `width`, or have no rows.

#define TLA_STRIP_SCRATCH(size, strip) ((size) * ((strip) + 1))  // entries of local memory; the pitch is odd

// row becomes row subgroup.rank of m, with zeros beyond m and outside the triangle of `form`, which are not read.
// `memory` must be free on entry, and is free on return.
TLA_INLINE void TLA(load_rows)(tla_subgroup subgroup, tla_matrix m, const int form, const int width, const int strip,
                               TLA_LOCAL tla_entry *memory, tla_entry *row) {
    const int col = subgroup.rank & (strip - 1), top = subgroup.rank - col;
    const TLA_SPACE tla_entry *entries = tla_at(m, top, col);
    TLA_UNROLL
    for (int i = 0; i < strip; i++, entries += m.stride) {
        const tla_range range = tla_range_of(form, top + i, top + i < m.rows ? m.cols : 0);
        TLA_UNROLL
        for (int first = 0; first < width; first += strip)
            row[first + i] = first + col >= range.from && first + col < range.to ? entries[first] : 0;
    }
    const bool member = subgroup.rank < subgroup.size;
    TLA_LOCAL tla_entry *down = memory + (top * (strip + 1) + col), *across = memory + subgroup.rank * (strip + 1);
    TLA_UNROLL
    for (int first = 0; first < width; first += strip) {
        if (member) {
            TLA_UNROLL
            for (int i = 0; i < strip; i++) down[i * (strip + 1)] = row[first + i];
        }
        tla_subgroup_sync(subgroup);
        if (member) {
            TLA_UNROLL
            for (int j = 0; j < strip; j++) row[first + j] = across[j];
        }
        tla_subgroup_sync(subgroup);
    }
}

// Row `place` of m becomes `row`, as far as m and the triangle of `form` reach. The subgroup's places are a permutation
// of its ranks. `memory` must be free on entry, and is free on return.
TLA_INLINE void TLA(store_rows)(tla_subgroup subgroup, const tla_entry *row, int place, const int width,
                                const int strip, TLA_LOCAL tla_entry *memory, tla_matrix m, const int form) {
    const int col = subgroup.rank & (strip - 1), top = subgroup.rank - col;
    TLA_LOCAL tla_entry *down = memory + (top * (strip + 1) + col), *across = memory + place * (strip + 1);
    TLA_UNROLL
    for (int first = 0; first < width; first += strip) {
        if (subgroup.rank < subgroup.size) {
            TLA_UNROLL
            for (int j = 0; j < strip; j++) across[j] = row[first + j];
        }
        tla_subgroup_sync(subgroup);
        const int rows = first + col < m.cols ? m.rows - top : 0;
        TLA_SPACE tla_entry *entry = tla_at(m, top, first + col);
        TLA_UNROLL
        for (int i = 0; i < strip; i++, entry += m.stride) {
            const tla_range range = tla_range_of(form, top + i, m.cols);
            if (i < rows && (!form || (first + col >= range.from && first + col < range.to)))
                *entry = down[i * (strip + 1)];
        }
        tla_subgroup_sync(subgroup);
    }
}

// The subgroup's rows of a lower triangle become its columns; what was right of a row's diagonal lands anywhere above a
// column's. `width` is the subgroup's size. `memory` must be free on entry, and is free on return.
TLA_INLINE void TLA(transpose_lower)(tla_subgroup subgroup, const int width, const int strip,
                                     TLA_LOCAL tla_entry *memory, tla_entry *row) {
    TLA_LOCAL tla_entry *down = memory + (subgroup.rank & (strip - 1)), *across = memory + subgroup.rank * (strip + 1);
    TLA_UNROLL
    for (int first = 0; first < width; first += strip) {
        TLA_UNROLL
        for (int j = 0; j < strip; j++) across[j] = row[first + j];
        tla_subgroup_sync(subgroup);
        if ((subgroup.rank & -strip) == first) {
            TLA_UNROLL
            for (int i = 0; i < width; i++)
                if (i >= first) row[i] = down[i * (strip + 1)];
        }
        tla_subgroup_sync(subgroup);
    }
}

// As load_rows, for m's transpose. Neighbours read neighbouring entries as it is.
TLA_INLINE void TLA(load_columns)(tla_subgroup subgroup, tla_matrix m, const int form, const int width,
                                  tla_entry *column) {
    const TLA_SPACE tla_entry *entry = tla_at(m, 0, subgroup.rank);
    const int rows = subgroup.rank < m.cols ? m.rows : 0;
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += m.stride) {
        const tla_range range = tla_range_of(form, i, m.cols);
        column[i] = i < rows && (!form || (subgroup.rank >= range.from && subgroup.rank < range.to)) ? *entry : 0;
    }
}
