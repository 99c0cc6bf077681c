// Integer and bit instructions, and moves of any type.
#include "machine.h"

__extension__ typedef unsigned __int128 double_word;

static uint64_t low_bits(uint64_t count) { return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX; }
static uint64_t leading_zeros(uint64_t x, unsigned width) {
    return x ? width - 64 + (unsigned)__builtin_clzll(x) : width;
}

static uint64_t high_product(value_type type, uint64_t a, uint64_t b) {
    if (type.bits < 64) return a * b >> type.bits;
    const uint64_t high = (uint64_t)((double_word)a * b >> 64);
    return type.kind == 's' ? high - (a >> 63) * b - (b >> 63) * a : high;
}

// Idle lanes are computed too, so no operands may trap.
static uint64_t quotient(value_type type, uint64_t a, uint64_t b) {
    if (b == 0) return UINT64_MAX;
    if (type.kind == 'u') return a / b;
    return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t extract_field(value_type type, uint64_t a, uint64_t position, uint64_t length) {
    if (length == 0) return 0;
    position = (uint64_t)least((int64_t)position, 63);
    const uint64_t shifted = type.kind == 's' ? (uint64_t)((int64_t)a >> position) : a >> position;
    return extended(form_of((value_type){type.kind, (uint8_t)least((int64_t)length, 64)}), shifted);
}

static uint64_t insert_field(uint64_t field, uint64_t into, uint64_t position, uint64_t length) {
    if (position >= 64) return into;
    const uint64_t mask = low_bits(length) << position;
    return (into & ~mask) | (field << position & mask);
}

static uint64_t reversed(uint64_t a, unsigned width) {
    uint64_t result = 0;
    for (unsigned k = 0; k < width; k++) result = result << 1 | (a >> k & 1);
    return result;
}

static uint64_t permuted(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (int k = 0; k < 4; k++, selectors >>= 4) {
        const uint64_t byte = bytes >> 8 * (selectors & 7) & 0xff;
        result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * k;
    }
    return result;
}

static uint64_t funnel_shift(unsigned modifiers, uint64_t pair, uint64_t count) {
    count = modifiers & MOD_CLAMP ? (uint64_t)least((int64_t)count, 32) : count & 31;
    return modifiers & MOD_LEFT ? pair << count >> 32 : pair >> count;
}

// The rarer instructions, one lane at a time.
static uint64_t compute_lane(const instruction *in, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    const value_type type = in->type;
    const uint64_t x = extended(form_of(type), a), y = extended(form_of(type), b), pair = b << 32 | (uint32_t)a;
    switch (in->op) {
    case OP_MUL:
    case OP_MAD: return high_product(type, x, y) + c;
    case OP_DIV: return quotient(type, x, y);
    case OP_REM: return x - quotient(type, x, y) * y;
    case OP_SHF: return funnel_shift(in->modifiers, pair, (uint32_t)c);
    case OP_BFE: return extract_field(type, x, b & 0xff, c & 0xff);
    case OP_BFI: return insert_field(a, b, c & 0xff, d & 0xff);
    case OP_CLZ: return leading_zeros(x, type.bits);
    case OP_POPC: return (uint64_t)__builtin_popcountll(x);
    case OP_BREV: return reversed(x, type.bits);
    case OP_PRMT: return permuted(pair, c);
    default:  // bfind
        if (!x) return UINT64_MAX;
        return in->modifiers & MOD_SHIFT ? leading_zeros(x, type.bits) : type.bits - 1U - leading_zeros(x, type.bits);
    }
}

// A double holds the quotient of 32-bit numbers well enough to truncate it, and divides all lanes at once.
static void divide_narrow(const instruction *in, const uint64_t *a, const uint64_t *b, uint64_t *out) {
    const integer_form form = form_of(in->type);
    const bool remainder = in->op == OP_REM;
    EVERY_LANE (i) {
        const int64_t x = (int64_t)extended(form, a[i]), y = (int64_t)extended(form, b[i]);
        const int64_t whole = (int64_t)((double)x / (double)(y + (y == 0)));
        out[i] = (uint64_t)(remainder ? x - whole * y : whole);
    }
}

static void pack(const warp *w, const instruction *in, lanes *result) {
    const int width = in->type.bits / in->operand_count;
    const uint64_t mask = low_bits((uint64_t)width);
    lanes whole = {{0}};
    for (int k = 0; k < in->operand_count; k++) {
        const lanes *part = operand_of(w, in, k);
        EVERY_LANE (i) whole.of[i] |= (part->of[i] & mask) << k * width;
    }
    *result = whole;
}

static void compare(const instruction *in, const uint64_t *a, const uint64_t *b, uint64_t *out) {
    const integer_form form = form_of(in->type);
    const uint64_t less = !!(in->modifiers & MOD_LESS), equal = !!(in->modifiers & MOD_EQUAL),
                   greater = !!(in->modifiers & MOD_GREATER);
    EVERY_LANE (i) {
        const uint64_t x = ordered(form, a[i]), y = ordered(form, b[i]);
        out[i] = x < y ? less : x == y ? equal : greater;
    }
}

static void shift_right(integer_form form, const uint64_t *a, const uint64_t *b, uint64_t *out) {
    EVERY_LANE (i) {
        const uint64_t count = b[i] & UINT32_MAX, fill = a[i] & form.sign ? UINT64_MAX : 0;
        out[i] = (count < 64 ? (extended(form, a[i]) ^ fill) >> (count & 63) : 0) ^ fill;
    }
}

void compute_integer(const warp *w, const instruction *in, lanes *result) {
    // An operand that is left out reads as zero.
    const uint64_t *a = operand_of(w, in, 0)->of, *b = operand_of(w, in, 1)->of, *c = operand_of(w, in, 2)->of;
    uint64_t *out = result->of;
    const integer_form form = form_of(in->type);
    switch (in->op) {
    case OP_ADD:
        EVERY_LANE (i) out[i] = a[i] + b[i];
        return;
    case OP_SUB:
        EVERY_LANE (i) out[i] = a[i] - b[i];
        return;
    case OP_NEG:
        EVERY_LANE (i) out[i] = -a[i];
        return;
    case OP_ABS:
        EVERY_LANE (i) out[i] = a[i] & form.sign ? -a[i] : a[i];
        return;
    case OP_MIN:
        EVERY_LANE (i) out[i] = ordered(form, a[i]) < ordered(form, b[i]) ? a[i] : b[i];
        return;
    case OP_MAX:
        EVERY_LANE (i) out[i] = ordered(form, a[i]) > ordered(form, b[i]) ? a[i] : b[i];
        return;
    case OP_AND:
        EVERY_LANE (i) out[i] = a[i] & b[i];
        return;
    case OP_OR:
        EVERY_LANE (i) out[i] = a[i] | b[i];
        return;
    case OP_XOR:
        EVERY_LANE (i) out[i] = a[i] ^ b[i];
        return;
    case OP_NOT:
        EVERY_LANE (i) out[i] = ~a[i];
        return;
    case OP_SHL:
        EVERY_LANE (i) out[i] = (b[i] & UINT32_MAX) < 64 ? a[i] << (b[i] & 63) : 0;
        return;
    case OP_SHR: shift_right(form, a, b, out); return;
    case OP_SETP: compare(in, a, b, out); return;
    case OP_SELP:
        EVERY_LANE (i) out[i] = b[i] ^ ((a[i] ^ b[i]) & -(c[i] & 1));
        return;
    case OP_MOV:
        if (in->operand_count > 1)
            pack(w, in, result);
        else
            EVERY_LANE (i) out[i] = a[i];
        return;
    case OP_CVT: {
        const integer_form source = form_of(in->source_type);
        EVERY_LANE (i) out[i] = extended(form, extended(source, a[i]));
        return;
    }
    case OP_CVTA: {
        const uint64_t window = (uint64_t)in->space << GENERIC_SHIFT, step = in->modifiers & MOD_TO ? -window : window;
        EVERY_LANE (i) out[i] = a[i] + step;
        return;
    }
    case OP_MUL:
    case OP_MAD:
        if (in->modifiers & MOD_HI) break;
        EVERY_LANE (i) out[i] = extended(form, a[i]) * extended(form, b[i]) + c[i];
        return;
    case OP_DIV:
    case OP_REM:
        if (in->type.bits == 64) break;
        divide_narrow(in, a, b, out);
        return;
    default: break;
    }
    const uint64_t *d = operand_of(w, in, 3)->of;
    for (int i = 0; i < WARP_SIZE; i++) out[i] = compute_lane(in, a[i], b[i], c[i], d[i]);
}
