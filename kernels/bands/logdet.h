// log det LL' from the n entries of L's diagonal, which are `step` apart. Their product goes by fixed segments, which
// the work-items share. Its exponent may outgrow a long_product's.

#if TLA_IN_LOCAL
typedef struct {
    tla_long exponent;
    tla_real fraction;
} TLA_P(huge_product);

TLA_INLINE TLA_P(huge_product) TLA_P(huge_times)(TLA_P(huge_product) p, tla_real x) {
    const TLA_RP(long_product) small = {p.fraction, 0}, product = TLA_RP(times)(small, x);
    return TLA_MAKE(TLA_P(huge_product)){p.exponent + product.exponent, product.fraction};
}
#endif

TLA_FUNCTION void TLA(band_cho_logdet)(tla_team team, const TLA_SPACE tla_entry *diagonal, tla_long step, int n,
                                       int info, TLA_SPACE tla_real *logdet) {
    enum { tla_segments = 64, tla_shortest = 256, tla_modest = 1 << 16 };
    const int length = tla_max(tla_ceil_div(n, tla_segments), tla_shortest), count = tla_ceil_div(n, length);
    TLA_LOCAL TLA_P(huge_product) *products =
        (TLA_LOCAL TLA_P(huge_product) *)tla_take_bytes(&team, tla_segments * (int)sizeof(TLA_P(huge_product)));
    for (int segment = tla_rank(team); segment < count; segment += tla_size(team)) {
        TLA_P(huge_product) p = {0, 1};
        for (int j = segment * length; j < tla_min((segment + 1) * length, n); j++)
            p = TLA_P(huge_times)(p, TLA_P(real_part)(diagonal[j * step]));
        products[segment] = p;
    }
    tla_sync();
    if (tla_rank(team) == 0) {
        TLA_P(huge_product) p = {0, 1};
        for (int segment = 0; segment < count; segment++) {
            p = TLA_P(huge_times)(p, products[segment].fraction);
            p.exponent += products[segment].exponent;
        }
        const TLA_RP(long_product) modest = {p.fraction, (TLA_RP(bits))(p.exponent % tla_modest)};
        *logdet = tla_rfma((tla_real)(2 * (p.exponent - modest.exponent)), TLA_LITERAL(0.693147180559945309417),
                           TLA_RP(log_of_square)(modest, info != 0));
    }
    tla_sync();
}
