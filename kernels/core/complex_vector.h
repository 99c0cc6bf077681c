// Complex numbers, and vectors of TLA_WIDTH of them. A vector keeps its real parts in one register and its imaginary
// parts in another, so that its arithmetic needs no shuffles.

#if TLA_WIDTH > 1

typedef struct {
    tla_reals x, y;
} tla_vector;

#elif TLA_OPENCL

typedef TLA_JOIN(TLA_REAL, 2) tla_vector;

#elif defined(__cplusplus)

typedef tla_complex<TLA_REAL> tla_vector;

#else

typedef TLA_REAL _Complex tla_vector;

#endif

#if TLA_WIDTH == 1 && !TLA_OPENCL && !defined(__cplusplus)

TLA_ALWAYS_INLINE tla_reals TLA_V(real_part)(tla_vector z) { return __real__ z; }
TLA_ALWAYS_INLINE tla_reals TLA_V(imaginary_part)(tla_vector z) { return __imag__ z; }
TLA_ALWAYS_INLINE tla_vector TLA_V(from_parts)(tla_reals re, tla_reals im) { return __builtin_complex(re, im); }

#else

TLA_ALWAYS_INLINE tla_reals TLA_V(real_part)(tla_vector z) { return z.x; }
TLA_ALWAYS_INLINE tla_reals TLA_V(imaginary_part)(tla_vector z) { return z.y; }
TLA_ALWAYS_INLINE tla_vector TLA_V(from_parts)(tla_reals re, tla_reals im) {
    const tla_vector z = {re, im};
    return z;
}

#endif

TLA_ALWAYS_INLINE tla_vector tla_splat(tla_entry z) {
    return TLA_V(from_parts)(tla_rsplat(TLA_P(real_part)(z)), tla_rsplat(TLA_P(imaginary_part)(z)));
}

TLA_INLINE tla_vector TLA_V(evens)(tla_vector a, tla_vector b) {
    return TLA_V(from_parts)(TLA_RV(evens)(tla_re(a), tla_re(b)), TLA_RV(evens)(tla_im(a), tla_im(b)));
}

TLA_INLINE tla_vector TLA_V(odds)(tla_vector a, tla_vector b) {
    return TLA_V(from_parts)(TLA_RV(odds)(tla_re(a), tla_re(b)), TLA_RV(odds)(tla_im(a), tla_im(b)));
}

TLA_INLINE tla_vector TLA_V(reverse)(tla_vector z) {
    return TLA_V(from_parts)(TLA_RV(reverse)(tla_re(z)), TLA_RV(reverse)(tla_im(z)));
}

// The rest is for transpose.h.

#if TLA_VECTOR_BYTES == 32 && TLA_WIDTH > 1
TLA_INLINE tla_vector TLA_V(halves)(tla_vector a, tla_vector b, const int which) {
    return TLA_V(from_parts)(TLA_RV(halves)(a.x, b.x, which), TLA_RV(halves)(a.y, b.y, which));
}
#endif

TLA_INLINE tla_vector TLA_V(deal)(tla_vector a, tla_vector b, const int odd) {
    return TLA_V(from_parts)(TLA_RV(deal)(tla_re(a), tla_re(b), odd), TLA_RV(deal)(tla_im(a), tla_im(b), odd));
}
