// What an algorithm may do with entries. A single one also has + and -, and may be written 0. Here the entries are
// reals. Complex ones replace this file, vector.h and memory.h, and no algorithm.

TLA_INLINE tla_entry TLA_V(lane)(tla_vector x, int lane) {
    const TLA_V(pun) lanes = {x};
    return lanes.reals[lane];
}

TLA_INLINE tla_vector tla_select(tla_mask where, tla_vector yes, tla_vector no) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return where ? yes : no;
#else
    return TLA_V(from_bits)(TLA_V(select_bits)(where, TLA_V(as_bits)(yes), TLA_V(as_bits)(no)));
#endif
}

TLA_ALWAYS_INLINE tla_vector tla_vadd(tla_vector a, tla_vector b) { return a + b; }
TLA_ALWAYS_INLINE tla_vector tla_vsub(tla_vector a, tla_vector b) { return a - b; }
TLA_ALWAYS_INLINE tla_vector tla_vneg(tla_vector x) { return -x; }

// Every product goes through here or through fma, so no compiler can contract one.
TLA_INLINE tla_vector tla_vmul(tla_vector a, tla_vector b) {
    TLA_NO_CONTRACTION
    return TLA_MUL(a, b);
}

TLA_INLINE tla_vector tla_vfma(tla_vector a, tla_vector b, tla_vector c) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return TLA_FMA(a, b, c);
#elif TLA_NATIVE_FMA && TLA_VECTOR_BYTES == 32
    return TLA_X86(vfmadd, 256)(a, b, c);
#elif TLA_NATIVE_FMA
    return TLA_X86(vfmadd, 512_mask)(a, b, c, TLA_V(all_lanes), TLA_V(current_rounding));
#else
    for (int i = 0; i < TLA_WIDTH; i++) c[i] = tla_fma(a[i], b[i], c[i]);
    return c;
#endif
}

// c - ab. GCC would spend an instruction on a negation that several of these share.
TLA_INLINE tla_vector tla_vfnma(tla_vector a, tla_vector b, tla_vector c) {
#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64
    return TLA_X86(vfnmadd, 512_mask)(a, b, c, TLA_V(all_lanes), TLA_V(current_rounding));
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 32
    return TLA_X86(vfnmadd, 256)(a, b, c);
#else
    return tla_vfma(-a, b, c);
#endif
}

TLA_ALWAYS_INLINE tla_vector tla_vdivide(tla_vector x, tla_vector divisor) { return x / divisor; }

// The same in two steps, of which many divisions by one number share the first.
typedef tla_vector TLA_V(divisor);
TLA_ALWAYS_INLINE TLA_V(divisor) TLA_V(divisor_of)(tla_vector d) { return d; }
TLA_ALWAYS_INLINE tla_vector TLA_V(divide_by)(tla_vector x, TLA_V(divisor) divisor) { return x / divisor; }

TLA_ALWAYS_INLINE tla_vector tla_vconj(tla_vector x) { return x; }

// c + a'b and c - a'b, with the bits of conjugating a first, and no instruction for that.
TLA_ALWAYS_INLINE tla_vector TLA_V(inner_fma)(tla_vector a, tla_vector b, tla_vector c) { return tla_vfma(a, b, c); }
TLA_ALWAYS_INLINE tla_vector TLA_V(inner_fnma)(tla_vector a, tla_vector b, tla_vector c) { return tla_vfnma(a, b, c); }

TLA_ALWAYS_INLINE tla_mask TLA_V(equal)(tla_vector x, tla_vector y) { return x == y; }
TLA_ALWAYS_INLINE tla_mask TLA_V(is_zero)(tla_vector x) { return x == tla_splat(0); }
TLA_ALWAYS_INLINE tla_mask TLA_V(is_nonzero)(tla_vector x) { return x != tla_splat(0); }

// Entries with reals.
TLA_ALWAYS_INLINE tla_vector TLA_V(from_real)(tla_reals x) { return x; }
TLA_ALWAYS_INLINE tla_vector TLA_V(from_parts)(tla_reals re, tla_reals im) { return (void)im, re; }
TLA_ALWAYS_INLINE tla_reals TLA_V(real_part)(tla_vector x) { return x; }
TLA_ALWAYS_INLINE tla_reals TLA_V(imaginary_part)(tla_vector x) { return (void)x, tla_splat(0); }
TLA_ALWAYS_INLINE tla_vector tla_vscaled(tla_reals factor, tla_vector x) { return tla_vmul(factor, x); }
TLA_ALWAYS_INLINE tla_vector TLA_V(add_scaled)(tla_reals factor, tla_vector x, tla_vector sum) {
    return tla_vfma(factor, x, sum);
}
TLA_ALWAYS_INLINE tla_vector TLA_V(divide_by_real)(tla_vector x, tla_reals divisor) { return x / divisor; }

// sum + |x|^2.
TLA_ALWAYS_INLINE tla_reals TLA_V(add_squared)(tla_vector x, tla_reals sum) { return tla_vfma(x, x, sum); }

TLA_INLINE tla_reals tla_vabs(tla_vector x) {
    return TLA_V(from_bits)(TLA_V(as_bits)(x) & ~TLA_V(as_bits)(-tla_splat(0)));
}

// |x| or -|x|, for a formula that is even in it.
TLA_ALWAYS_INLINE tla_reals TLA_V(signed_abs)(tla_vector x) { return x; }

// A cheaper stand-in for |x|, by which pivots and scales are chosen. It is finite where x is.
TLA_ALWAYS_INLINE tla_reals TLA_V(size)(tla_vector x) { return tla_vabs(x); }

// x / |x|, or 1 for zero.
TLA_ALWAYS_INLINE tla_vector TLA_V(sign)(tla_vector x) {
    return tla_select(x < tla_splat(0), tla_splat(-1), tla_splat(1));
}

// A normal number over the power of two that brings its size into [1, 2).
TLA_INLINE tla_vector TLA_V(fraction)(tla_vector normal) {
    const tla_bits sign_and_fraction = TLA_V(as_bits)(normal) & ~TLA_V(as_bits)(tla_splat((tla_real)INFINITY));
    return TLA_V(from_bits)(sign_and_fraction | TLA_V(as_bits)(tla_splat(1)));
}

// Only reals have this.
TLA_INLINE tla_reals tla_vsqrt(tla_reals x) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return TLA_ROOT(x);
#elif TLA_GCC_X86 == 64
    return TLA_X86(sqrt, 512_mask)(x, x, -1, TLA_V(current_rounding));
#elif TLA_GCC_X86 == 32
    return TLA_X86(sqrt, 256)(x);
#else
    for (int i = 0; i < TLA_WIDTH; i++) x[i] = tla_sqrt(x[i]);
    return x;
#endif
}
