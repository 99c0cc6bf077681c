// Copies, fills and tests arrays of any strides, in OpenCL or CUDA. _remote.py launches it.

#ifdef __CUDACC_RTC__
#define __kernel extern "C" __global__
#define __global
#define get_global_id(axis) (blockIdx.x * (long)blockDim.x + threadIdx.x)
typedef unsigned uint;
#endif

enum { UPPER, UNIT_LOWER, MIRRORED_LOWER, ALL, CONJUGATE, ZEROS, IDENTITY, MASK, SPOIL };
enum { NOT_FINITE = SPOIL + 1, NOT_FINITE_BELOW, NOT_ZERO };

// Places and strides are in words. An entry has 1 or 2 parts, and a part 1 or 2 words, of which the high one is last.
typedef struct {
    long length, source, target;
} axis;

typedef struct {
    axis outer, inner, down, across;  // two for the stack, and two for a matrix
    long items, how, parts, words, number;
} job;

static void store_part(__global uint *part, long words, uint high_word) {
    if (words == 2) part[0] = 0;
    part[words - 1] = high_word;
}

// From the parts' high words.
static void store(__global uint *entry, job j, uint re, uint im) {
    store_part(entry, j.words, re);
    if (j.parts == 2) store_part(entry + j.words, j.words, im);
}

static void write_entry(__global const uint *from, __global uint *to, long row, long col, job j) {
    const bool is_mirrored = j.how == MIRRORED_LOWER && col > row;
    from += is_mirrored ? col * j.down.source + row * j.across.source : row * j.down.source + col * j.across.source;
    to += row * j.down.target + col * j.across.target;
    if (j.how == MASK) {
        *to &= (uint)j.number;
    } else if ((j.how == UNIT_LOWER || j.how == IDENTITY) && row == col + j.number) {
        store(to, j, j.words == 1 ? 0x3F800000 : 0x3FF00000, 0);
    } else if (j.how == ZEROS || j.how == IDENTITY || (j.how == UPPER ? col < row : j.how == UNIT_LOWER && col > row)) {
        store(to, j, 0, 0);
    } else {
        for (int word = 0; word < j.parts * j.words; word++) to[word] = from[word];
        if (j.parts == 2 && (is_mirrored || j.how == CONJUGATE)) to[2 * j.words - 1] ^= 0x80000000;
        if (j.parts == 2 && j.how == MIRRORED_LOWER && row == col) store_part(to + j.words, j.words, 0);
    }
}

static bool passes(__global const uint *part, job j) {
    const uint high = part[j.words - 1], exponent = j.words == 1 ? 0x7F800000 : 0x7FF00000;
    return j.how == NOT_ZERO ? high << 1 || (j.words == 2 && part[0]) : (high & exponent) == exponent;
}

static bool any_passes(__global const uint *matrix, job j) {
    for (long row = 0; row < j.down.length; row++)
        for (long col = 0; col < j.across.length && (j.how != NOT_FINITE_BELOW || col < row); col++)
            for (long part = 0; part < j.parts; part++)
                if (passes(matrix + row * j.down.source + col * j.across.source + part * j.words, j)) return true;
    return false;
}

// Takes an axis's index off the end of a work-item's number.
static long next_index(long *item, long length) {
    if (length == 1) return 0;
    const long index = *item % length;
    *item /= length;
    return index;
}

// A work-item has one entry. Failures are rare, so it has a row to spoil, or a matrix to test.
__kernel void copy(__global const uint *source, long from, __global uint *target, long to, job j) {
    long item = (long)get_global_id(0);
    if (item >= j.items) return;
    const long col = j.how < SPOIL ? next_index(&item, j.across.length) : 0;
    const long row = j.how <= SPOIL ? next_index(&item, j.down.length) : 0;
    const long inner = next_index(&item, j.inner.length);
    source += from + item * j.outer.source + inner * j.inner.source;
    target += to + item * j.outer.target + inner * j.inner.target;

    if (j.how < SPOIL) {
        write_entry(source, target, row, col, j);
    } else if (j.how == SPOIL) {
        for (long at = *source ? 0 : j.across.length; at < j.across.length; at++)
            store(target + row * j.down.target + at * j.across.target, j, (uint)j.number, (uint)j.number);
    } else if (*target) {
        *target = any_passes(source, j);
    }
}
