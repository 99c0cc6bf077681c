// The public forms of the banded routines. routines.h has the sizes of `work`.

typedef struct {
    int below, above;    // A's widths
    tla_matrix a;        // (2 below + above + 1) x n
    TLA_SPACE int *piv;  // n
    TLA_SPACE int *info;
} TLA(band_lu);

typedef struct {
    tla_matrix l;  // L's bands, in the shape of A's lower ones
    TLA_SPACE int *info;
} TLA(band_cholesky);

// A's operands, or their gradients. Bands and factors are `main`.
typedef struct {
    tla_matrix main, below, above;
} TLA(band_parts);

// What a form was given. A gradient's dX is its B.
typedef struct {
    int below, above;
    TLA(band_parts) matrix, gradient;
    tla_matrix kept, b, x, db;
    TLA_SPACE int *piv, *info;
    TLA_SPACE tla_entry *work;
} TLA(band_call);

TLA_INLINE TLA(strided) TLA(strided_of)(tla_matrix m, bool is_diagonal) {
    return TLA_MAKE(TLA(strided)){m.data, is_diagonal ? 1 : m.stride, is_diagonal ? m.stride : 1, 0, 1, false};
}

TLA_INLINE void TLA(give_parts)(TLA(banded) *a, TLA(band_parts) parts) {
    const bool are_diagonals = a->storage == TLA_AS_DIAGONALS;
    a->main = TLA(strided_of)(parts.main, are_diagonals);
    a->below = TLA(strided_of)(parts.below, are_diagonals);
    a->above = TLA(strided_of)(parts.above, are_diagonals);
}

// All forms share this. In a kernel that has only one, `how` is a constant, and the rest is not compiled.
TLA_FUNCTION void TLA(run_band_call)(tla_team team, int how, TLA(band_call) c) {
    const int storage = how & TLA_STORAGE_BITS;
    const int n = storage == TLA_AS_DIAGONALS || storage == TLA_AS_BLOCKS ? c.matrix.main.rows : c.matrix.main.cols;
    TLA(band_system) s = TLA(new_band_system)(how, n, c.b.cols, c.below, c.above);
    TLA(give_parts)(&s.matrix, c.matrix);
    TLA(give_parts)(&s.gradient, c.gradient);
    s.kept.main = TLA(strided_of)(c.kept, false);
    s.pivots = TLA_MAKE(TLA(integers)){c.piv, 1, 0, 1};
    s.b = TLA(strided_of)(c.b, false), s.x = TLA(strided_of)(c.x, false), s.db = TLA(strided_of)(c.db, false);
    TLA(place_for_team)(&s, c.work, storage == TLA_AS_DIAGONALS ? 0 : tla_band_block(how, s.below));
    const tla_range steps = {0, tla_band_steps(how, n)};
    const int info = TLA(take_team_steps)(team, &s, steps, storage == TLA_AS_FACTOR ? *c.info : 0);
    if (storage != TLA_AS_FACTOR && !(how & TLA_GRADIENT)) TLA(report)(team, c.info, info);
}

TLA_INLINE void TLA(call_bands)(tla_team team, int how, TLA(band_call) c) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&c}})) TLA(run_band_call)(team, how, c);
    tla_barrier();
}

TLA_INLINE TLA(band_call) TLA(call_on_bands)(int below, int above, tla_matrix bands, tla_matrix b, tla_matrix x,
                                             TLA_SPACE int *info, TLA_SPACE tla_entry *work) {
    TLA(band_call) c = {0};
    c.below = below, c.above = above, c.matrix.main = bands, c.b = b, c.x = x, c.info = info, c.work = work;
    return c;
}

// For TLA_SHAPES: the rows of a matrix that are no letter.
#define TLA_HAS_ROWS(view, count) \
    ((view).rows == (count) ||    \
     TLA_MISFIT(#view " is %d x %d, but must be %d x %d", (view).rows, (view).cols, count, (view).cols))
#define TLA_ARE_BANDS(view, count) (TLA_HAS_ROWS(view, count) && TLA_IS(view, m, n))
#define TLA_ARE_DIAGONALS(below, diagonal, above)                                      \
    (TLA_IS(diagonal, n, 1) && TLA_HAS_ROWS(below, tla_max((diagonal).rows - 1, 0)) && \
     TLA_HAS_ROWS(above, (below).rows) && TLA_IS(below, m, 1) && TLA_IS(above, m, 1))
#define TLA_ARE_BLOCKS(below, diagonal)                                                              \
    (TLA_HAS_ROWS(diagonal, (diagonal).rows - (diagonal).rows % tla_max((diagonal).cols, 1)) &&      \
     TLA_IS(diagonal, n, r) && TLA_HAS_ROWS(below, tla_max((diagonal).rows - (diagonal).cols, 0)) && \
     TLA_IS(below, m, r))

TLA_INLINE void TLA(team_solve_tridiagonal)(tla_team team, tla_matrix below, tla_matrix diagonal, tla_matrix above,
                                            tla_matrix b, tla_matrix x, TLA_SPACE int *info,
                                            TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_DIAGONALS(below, diagonal, above) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(band_call) c = TLA(call_on_bands)(1, 1, diagonal, b, x, info, work);
    c.matrix.below = below, c.matrix.above = above;
    TLA(call_bands)(team, TLA_AS_DIAGONALS, c);
}

TLA_INLINE void TLA(team_solve_banded)(tla_team team, int below, int above, tla_matrix bands, tla_matrix b,
                                       tla_matrix x, TLA_SPACE int *info, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, below + above + 1) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(call_bands)(team, TLA_AS_BANDS, TLA(call_on_bands)(below, above, bands, b, x, info, work));
}

TLA_INLINE void TLA(team_solve_banded_spd)(tla_team team, tla_matrix bands, tla_matrix b, tla_matrix x,
                                           TLA_SPACE int *info, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, tla_max(bands.rows, 1)) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(call_bands)(team, TLA_DEFINITE, TLA(call_on_bands)(bands.rows - 1, 0, bands, b, x, info, work));
}

TLA_INLINE void TLA(team_solve_block_tridiagonal_spd)(tla_team team, tla_matrix below, tla_matrix diagonal,
                                                      tla_matrix b, tla_matrix x, TLA_SPACE int *info,
                                                      TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BLOCKS(below, diagonal) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(band_call) c = TLA(call_on_bands)(2 * diagonal.cols - 1, 0, diagonal, b, x, info, work);
    c.matrix.below = below;
    TLA(call_bands)(team, TLA_AS_BLOCKS | TLA_DEFINITE, c);
}

TLA_INLINE void TLA(team_band_lu)(tla_team team, TLA(band_lu) f, tla_matrix bands, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, f.below + f.above + 1) && TLA_HAS_ROWS(f.a, bands.rows + f.below) &&
               TLA_IS(f.a, k, n));
    TLA(band_call) c = TLA(call_on_bands)(f.below, f.above, bands, TLA(none)(), TLA(none)(), f.info, work);
    c.kept = f.a, c.piv = f.piv;
    TLA(call_bands)(team, TLA_KEEPS_FACTOR, c);
}

TLA_INLINE void TLA(team_band_lu_solve)(tla_team team, TLA(band_lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_ARE_BANDS(f.a, 2 * f.below + f.above + 1) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(band_call) c = TLA(call_on_bands)(f.below, f.above, f.a, b, x, f.info, 0);
    c.piv = f.piv;
    TLA(call_bands)(team, TLA_AS_FACTOR, c);
}

TLA_INLINE void TLA(team_band_cholesky)(tla_team team, TLA(band_cholesky) f, tla_matrix bands,
                                        TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, tla_max(bands.rows, 1)) && TLA_IS(f.l, m, n));
    TLA(band_call) c = TLA(call_on_bands)(bands.rows - 1, 0, bands, TLA(none)(), TLA(none)(), f.info, work);
    c.kept = f.l;
    TLA(call_bands)(team, TLA_DEFINITE | TLA_KEEPS_FACTOR, c);
}

TLA_INLINE void TLA(team_band_cho_solve)(tla_team team, TLA(band_cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_ARE_BANDS(f.l, tla_max(f.l.rows, 1)) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(call_bands)(team, TLA_AS_FACTOR | TLA_DEFINITE, TLA(call_on_bands)(f.l.rows - 1, 0, f.l, b, x, f.info, 0));
}

TLA_INLINE void TLA(team_band_cho_logdet)(tla_team team, TLA(band_cholesky) f, TLA_SPACE tla_real *logdet) {
    TLA_SHAPES(TLA_ARE_BANDS(f.l, tla_max(f.l.rows, 1)));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &logdet}}))
        TLA(band_cho_logdet)(team, f.l.data, 1, f.l.cols, *f.info, logdet);
    tla_barrier();
}

// The gradients.

#define TLA_ARE_SIDES(x, dx, db) (TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(db, n, k))

TLA_INLINE void TLA(team_solve_tridiagonal_backward)(tla_team team, tla_matrix below, tla_matrix diagonal,
                                                     tla_matrix above, tla_matrix x, tla_matrix dx, tla_matrix dbelow,
                                                     tla_matrix ddiagonal, tla_matrix dabove, tla_matrix db,
                                                     TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_DIAGONALS(below, diagonal, above) && TLA_ARE_SIDES(x, dx, db) && TLA_MAY_BE(dbelow, m, 1) &&
               TLA_MAY_BE(ddiagonal, n, 1) && TLA_MAY_BE(dabove, m, 1));
    TLA(band_call) c = TLA(call_on_bands)(1, 1, diagonal, dx, x, 0, work);
    c.matrix.below = below, c.matrix.above = above;
    c.gradient.below = dbelow, c.gradient.main = ddiagonal, c.gradient.above = dabove, c.db = db;
    TLA(call_bands)(team, TLA_AS_DIAGONALS | TLA_GRADIENT, c);
}

TLA_INLINE void TLA(team_solve_banded_backward)(tla_team team, int below, int above, tla_matrix bands, tla_matrix x,
                                                tla_matrix dx, tla_matrix dbands, tla_matrix db,
                                                TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, below + above + 1) && TLA_ARE_SIDES(x, dx, db) && TLA_MAY_BE(dbands, m, n));
    TLA(band_call) c = TLA(call_on_bands)(below, above, bands, dx, x, 0, work);
    c.gradient.main = dbands, c.db = db;
    TLA(call_bands)(team, TLA_GRADIENT, c);
}

TLA_INLINE void TLA(team_solve_banded_spd_backward)(tla_team team, tla_matrix bands, tla_matrix x, tla_matrix dx,
                                                    tla_matrix dbands, tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(bands, tla_max(bands.rows, 1)) && TLA_ARE_SIDES(x, dx, db) && TLA_MAY_BE(dbands, m, n));
    TLA(band_call) c = TLA(call_on_bands)(bands.rows - 1, 0, bands, dx, x, 0, work);
    c.gradient.main = dbands, c.db = db;
    TLA(call_bands)(team, TLA_DEFINITE | TLA_GRADIENT, c);
}

TLA_INLINE void TLA(team_solve_block_tridiagonal_spd_backward)(tla_team team, tla_matrix below, tla_matrix diagonal,
                                                               tla_matrix x, tla_matrix dx, tla_matrix dbelow,
                                                               tla_matrix ddiagonal, tla_matrix db,
                                                               TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BLOCKS(below, diagonal) && TLA_ARE_SIDES(x, dx, db) && TLA_MAY_BE(dbelow, m, r) &&
               TLA_MAY_BE(ddiagonal, n, r));
    TLA(band_call) c = TLA(call_on_bands)(2 * diagonal.cols - 1, 0, diagonal, dx, x, 0, work);
    c.matrix.below = below;
    c.gradient.below = dbelow, c.gradient.main = ddiagonal, c.db = db;
    TLA(call_bands)(team, TLA_AS_BLOCKS | TLA_DEFINITE | TLA_GRADIENT, c);
}

TLA_INLINE void TLA(team_band_lu_solve_backward)(tla_team team, TLA(band_lu) f, tla_matrix x, tla_matrix dx,
                                                 tla_matrix dbands, tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_HAS_ROWS(f.a, 2 * f.below + f.above + 1) && TLA_IS(f.a, r, n) && TLA_ARE_SIDES(x, dx, db) &&
               (!dbands.data || TLA_ARE_BANDS(dbands, f.below + f.above + 1)));
    TLA(band_call) c = TLA(call_on_bands)(f.below, f.above, f.a, dx, x, f.info, work);
    c.piv = f.piv, c.gradient.main = dbands, c.db = db;
    TLA(call_bands)(team, TLA_AS_FACTOR | TLA_GRADIENT, c);
}

TLA_INLINE void TLA(team_band_cho_solve_backward)(tla_team team, TLA(band_cholesky) f, tla_matrix x, tla_matrix dx,
                                                  tla_matrix dbands, tla_matrix db, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_ARE_BANDS(f.l, tla_max(f.l.rows, 1)) && TLA_ARE_SIDES(x, dx, db) && TLA_MAY_BE(dbands, m, n));
    TLA(band_call) c = TLA(call_on_bands)(f.l.rows - 1, 0, f.l, dx, x, f.info, work);
    c.gradient.main = dbands, c.db = db;
    TLA(call_bands)(team, TLA_AS_FACTOR | TLA_DEFINITE | TLA_GRADIENT, c);
}
