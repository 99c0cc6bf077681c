// B = Q'B for a factor that a crew has posted, a column of B at a time. Each work-item has one reflector, and every
// few rows of the column. For each panel, with the arithmetic of ../reflectors.h:
//
//   1. Its work-items sum their v'b.
//   2. In turn, each tells the crew its entry of y, which the later ones take from their sums.
//   3. b -= Vy.

typedef struct {
    tla_real tau;
    tla_real overlaps[TLA_QR_PANEL - 1];  // its products with the first reflectors of its panel
} TLA_P(own_reflector);

// Writes V's zeros and ones over R's entries within each panel, and finds V'V.
TLA_INLINE TLA_P(own_reflector) TLA_P(uncover_reflectors)(tla_crew crew, const int height, TLA_P(posted_qr) f) {
    const int pitch = TLA_QR_PITCH(height), place = crew.rank & (TLA_QR_PANEL - 1), first = crew.rank - place;
    const TLA_LOCAL tla_real *panel = f.columns + first * pitch;
    TLA_LOCAL tla_real *own = f.columns + crew.rank * pitch;
    TLA_P(own_reflector) h = {crew.rank < f.cols ? f.tau[crew.rank] : 0, {0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i <= place) own[first + i] = i == place ? 1 : 0;
    tla_crew_sync(crew);
    TLA_ROLLED
    for (int top = first; top < f.rows && crew.rank < f.cols; top += TLA_QR_BAND) {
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

// b holds the rows crew.rank, crew.rank + crew.size, ... of the column, and zeros beyond it.
// f.spare holds `height` + TLA_QR_PANEL reals; it must be free on entry, and is free on return.
TLA_INLINE void TLA_P(reflect_side)(tla_crew crew, const int height, TLA_P(posted_qr) f, const TLA_P(own_reflector) *h,
                                    tla_real *b) {
    const int pitch = TLA_QR_PITCH(height);
    TLA_LOCAL tla_real *posted = f.spare, *slots = f.spare + height;
    int first = 0;
    TLA_ROLLED
    do {
        TLA_UNROLL
        for (int i = 0; i < height / crew.size; i++) posted[crew.rank + i * crew.size] = b[i];
        tla_crew_sync(crew);
        const int count = tla_min(f.cols - first, TLA_QR_PANEL);
        const bool in_panel = crew.rank >= first && crew.rank < first + count;
        tla_real sum = 0;
        TLA_ROLLED
        for (int top = first; top < f.rows && in_panel; top += TLA_QR_BAND) {
            tla_real v[TLA_QR_BAND];
            TLA_P(read_band)(f.columns + (crew.rank * pitch + top), v);
            sum = TLA_P(add_band)(sum, posted + top, v, 0);
        }
        sum = 0 + sum;
        const TLA_LOCAL tla_real *v = f.columns + (first * pitch + crew.rank);
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_PANEL; k++) {
            const tla_real y = TLA_P(crew_read)(crew, tla_mul(h->tau, sum), first + k, slots + k);
            if (k + 1 < TLA_QR_PANEL) sum = tla_fma(-h->overlaps[k], y, sum);
            TLA_UNROLL
            for (int i = 0; i < height / crew.size; i++) {
                const int row = crew.rank + i * crew.size;
                if (k < count && row >= first && row < f.rows) b[i] = tla_fma(-v[k * pitch + i * crew.size], y, b[i]);
            }
        }
        tla_crew_sync(crew);
        first += TLA_QR_PANEL;
    } while (crew.size > TLA_QR_PANEL && first < f.cols);
}
