// How a team shares a product C = AB.
//
// A work-item keeps TLA_TILE_ROWS neighbouring rows of C in registers, in TLA_TILE_VECTORS columns that are
// TLA_PATCH_ACROSS apart. TLA_WARP work-items make a patch, whose accesses to C coalesce, and the team's patches make a
// tile. A slice is a few terms of the tile's *lines*: its rows of A and its columns of B.

#define TLA_PATCH_ACROSS 8
#define TLA_PATCH_ROWS (TLA_WARP / TLA_PATCH_ACROSS * TLA_TILE_ROWS)
#define TLA_PATCH_COLS (TLA_PATCH_ACROSS * TLA_TILE_VECTORS)
#define TLA_MOST_PATCHES 8
#define TLA_SLICE_TERMS (TLA_ENTRY_BYTES == 16 ? TLA_DEPTH / 2 : TLA_DEPTH)  // at most
#define TLA_LINE_PITCH (TLA_SLICE_TERMS + 1)  // in local memory; odd, against bank conflicts

// All sizes are powers of two.
typedef struct {
    int workers;          // the work-items that take part
    int height, breadth;  // of the tile
    int terms;            // in a slice
} tla_tiling;

TLA_INLINE int tla_log2(int power) { return 31 - TLA_LEADING_ZEROS(power); }

// The tile is near to square, unless C is narrow or flat.
TLA_INLINE tla_tiling tla_tiling_of(int patches, int rows, int cols, int most_terms) {
    int down = patches, across = 1;
    while (down > 1 && across * TLA_PATCH_COLS < cols &&
           down * TLA_PATCH_ROWS >= tla_min(4 * across * TLA_PATCH_COLS, 2 * rows)) {
        down /= 2;
        across *= 2;
    }
    tla_tiling t;
    t.workers = patches * TLA_WARP;
    t.height = down * TLA_PATCH_ROWS;
    t.breadth = across * TLA_PATCH_COLS;
    t.terms = tla_min(most_terms, TLA_SHARE * t.workers >> tla_log2(tla_max(t.height, t.breadth)));
    return t;
}

// A work-item's first entry in a tile of this breadth.
TLA_INLINE int tla_row_in_tile(int rank, int breadth) {
    return (rank / TLA_WARP >> tla_log2(breadth / TLA_PATCH_COLS)) * TLA_PATCH_ROWS +
           rank % TLA_WARP / TLA_PATCH_ACROSS * TLA_TILE_ROWS;
}
TLA_INLINE int tla_col_in_tile(int rank, int breadth) {
    return (rank / TLA_WARP * TLA_PATCH_COLS & (breadth - 1)) + rank % TLA_PATCH_ACROSS;
}

TLA_INLINE int tla_slice_lines(const tla_tiling *t) { return t->height + t->breadth; }

// As many patches as the team has, which is at least one, and as local memory has `lines` for.
TLA_INLINE tla_tiling tla_tiling_for(tla_team team, int rows, int cols, int most_terms, int lines) {
    for (int patches = 1 << tla_log2(tla_min(team.size / TLA_WARP, TLA_MOST_PATCHES));; patches /= 2) {
        const tla_tiling t = tla_tiling_of(patches, rows, cols, most_terms);
        if (patches == 1 || tla_slice_lines(&t) <= lines) return t;
    }
}
