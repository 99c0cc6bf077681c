// Floating-point instructions. A float is computed as a double and rounded again, which gives the same bits for every
// operation but fma.
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "machine.h"

#define INLINE static inline __attribute__((always_inline))

enum { DIRECTED = MOD_TO_ZERO | MOD_DOWNWARD | MOD_UPWARD };

typedef union {
    uint64_t bits;
    double real;
} double_bits;

typedef union {
    uint32_t bits;
    float real;
} float_bits;

INLINE double real_of(bool wide, uint64_t x) {
    return wide ? (double_bits){.bits = x}.real : (float_bits){.bits = (uint32_t)x}.real;
}
INLINE uint64_t bits_of(bool wide, double x) {
    return wide ? (double_bits){.real = x}.bits : (float_bits){.real = (float)x}.bits;
}
INLINE double fused(bool wide, double a, double b, double c) {
    return wide ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

// Unlike C's, PTX's minimum and maximum put -0 below +0.
static double smaller(double a, double b) { return a == b && signbit(b) ? b : a == b ? a : fmin(a, b); }

// An approximate quotient or root is made to round twice, so that it is sometimes wrong in the last bit, as on a GPU.
static double compute_lane(const instruction *in, double a, double b) {
    switch (in->op) {
    case OP_MIN: return smaller(a, b);
    case OP_MAX: return -smaller(-a, -b);
    case OP_COPYSIGN: return copysign(b, a);
    case OP_DIV: return fabs(b) >= FLT_MIN && fabs(b) <= 1 / FLT_MIN ? a * (float)(1 / b) : a / b;
    case OP_SQRT: return 1 / (double)(float)(1 / sqrt(a));
    case OP_RSQRT: return 1 / sqrt(a);
    case OP_EX2: return exp2(a);
    default: return log2(a);
    }
}

INLINE void compare(bool wide, unsigned true_when, const uint64_t *a, const uint64_t *b, uint64_t *out) {
    const uint64_t less = !!(true_when & MOD_LESS), equal = !!(true_when & MOD_EQUAL),
                   greater = !!(true_when & MOD_GREATER), unordered = !!(true_when & MOD_UNORDERED);
    EVERY_LANE (i) {
        const double x = real_of(wide, a[i]), y = real_of(wide, b[i]);
        out[i] = x < y ? less : x == y ? equal : x > y ? greater : unordered;
    }
}

INLINE void compute(bool wide, const instruction *in, const lanes *const operands[3], uint64_t *out) {
    const uint64_t *a = operands[0]->of, *b = operands[1]->of, *c = operands[2]->of;
    const uint64_t sign = UINT64_C(1) << (wide ? 63 : 31);
    switch (in->op) {
    case OP_FMA:
        EVERY_LANE (i)
            out[i] = bits_of(wide, fused(wide, real_of(wide, a[i]), real_of(wide, b[i]), real_of(wide, c[i])));
        return;
    case OP_ADD:
        EVERY_LANE (i) out[i] = bits_of(wide, real_of(wide, a[i]) + real_of(wide, b[i]));
        return;
    case OP_SUB:
        EVERY_LANE (i) out[i] = bits_of(wide, real_of(wide, a[i]) - real_of(wide, b[i]));
        return;
    case OP_MUL:
        EVERY_LANE (i) out[i] = bits_of(wide, real_of(wide, a[i]) * real_of(wide, b[i]));
        return;
    case OP_RCP:
        EVERY_LANE (i) out[i] = bits_of(wide, 1 / real_of(wide, a[i]));
        return;
    case OP_NEG:
        EVERY_LANE (i) out[i] = a[i] ^ sign;
        return;
    case OP_ABS:
        EVERY_LANE (i) out[i] = a[i] & ~sign;
        return;
    case OP_SETP: compare(wide, in->modifiers, a, b, out); return;
    case OP_DIV:
        if (in->modifiers & MOD_APPROX) break;
        EVERY_LANE (i) out[i] = bits_of(wide, real_of(wide, a[i]) / real_of(wide, b[i]));
        return;
    case OP_SQRT:
        if (in->modifiers & MOD_APPROX) break;
        EVERY_LANE (i) out[i] = bits_of(wide, sqrt(real_of(wide, a[i])));
        return;
    default: break;
    }
    for (int i = 0; i < WARP_SIZE; i++)
        out[i] = bits_of(wide, compute_lane(in, real_of(wide, a[i]), real_of(wide, b[i])));
}

// No inlining, so that the work stays between the changes of rounding.
__attribute__((noinline)) static void compute_plainly(const instruction *in, const lanes *const operands[3],
                                                      lanes *result) {
    if (in->type.bits == 64)
        compute(true, in, operands, result->of);
    else
        compute(false, in, operands, result->of);
}

static void start_rounding(const instruction *in) {
    if (in->modifiers & MOD_TO_ZERO) fesetround(FE_TOWARDZERO);
    if (in->modifiers & MOD_DOWNWARD) fesetround(FE_DOWNWARD);
    if (in->modifiers & MOD_UPWARD) fesetround(FE_UPWARD);
}

static void flush(const instruction *in, value_type type, lanes *x) {
    if (!(in->modifiers & MOD_FTZ) || type.kind != 'f' || type.bits != 32) return;
    EVERY_LANE (i) x->of[i] = x->of[i] & 0x7f800000 ? x->of[i] : x->of[i] & 0x80000000;
}

static void finish_result(const instruction *in, lanes *result) {
    if (in->modifiers & DIRECTED) fesetround(FE_TONEAREST);
    if (in->op == OP_SETP || in->type.kind != 'f') return;
    flush(in, in->type, result);
    const bool wide = in->type.bits == 64;
    if (in->modifiers & MOD_SAT)
        for (int i = 0; i < WARP_SIZE; i++)
            result->of[i] = bits_of(wide, fmin(fmax(real_of(wide, result->of[i]), 0), 1));
}

void compute_real(const warp *w, const instruction *in, lanes *result) {
    const lanes *operands[3] = {operand_of(w, in, 0), operand_of(w, in, 1), operand_of(w, in, 2)};
    if (!(in->modifiers & (DIRECTED | MOD_FTZ | MOD_SAT))) {
        compute_plainly(in, operands, result);
        return;
    }
    lanes flushed[3];
    for (int k = 0; k < 3; k++) {
        flushed[k] = *operands[k];
        flush(in, in->type, &flushed[k]);
        operands[k] = &flushed[k];
    }
    start_rounding(in);
    compute_plainly(in, operands, result);
    finish_result(in, result);
}

// A long double holds every value of every type.
static long double value_of(value_type type, uint64_t x) {
    if (type.kind == 'f') return real_of(type.bits == 64, x);
    x = extended(form_of(type), x);
    return type.kind == 's' ? (long double)(int64_t)x : (long double)x;
}

static uint64_t saturated(value_type type, long double x) {
    const integer_form form = form_of(type);
    if (isnan(x)) return 0;
    x = fminl(fmaxl(x, -(long double)form.sign), (long double)(form.bits - form.sign));
    return x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x;
}

__attribute__((noinline)) static void convert_plainly(const instruction *in, const lanes *source, lanes *result) {
    for (int i = 0; i < WARP_SIZE; i++) {
        long double x = value_of(in->source_type, source->of[i]);
        if (in->modifiers & MOD_INTEGRAL) x = rintl(x);
        if (in->type.kind != 'f')
            result->of[i] = saturated(in->type, x);
        else
            result->of[i] = in->type.bits == 64 ? bits_of(true, (double)x) : bits_of(false, (float)x);
    }
}

void convert_real(const warp *w, const instruction *in, lanes *result) {
    lanes source = *operand_of(w, in, 0);
    flush(in, in->source_type, &source);
    start_rounding(in);
    convert_plainly(in, &source, result);
    finish_result(in, result);
}
