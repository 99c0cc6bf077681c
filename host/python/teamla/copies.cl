// Copies, fills and tests arrays of any strides, in OpenCL or CUDA. _remote.py launches it.

#ifdef __CUDACC_RTC__
#define __kernel extern "C" __global__
#define __global
#define get_global_id(axis) (blockIdx.x * (long)blockDim.x + threadIdx.x)
typedef unsigned uint;
#endif

enum { UPPER, UNIT_LOWER, MIRRORED_LOWER, ALL, ZEROS, IDENTITY, MASK, SPOIL, NOT_FINITE, NOT_FINITE_BELOW, NOT_ZERO };

// Places and strides are in words. An entry is 1 or 2 of them, and has its high word last.
typedef struct {
    long length, source, target;
} axis;

typedef struct {
    axis outer, inner, down, across;  // two for the stack, and two for a matrix
    long items, how, words, number;
} job;

static void store(__global uint *entry, long words, uint high_word) {
    if (words == 2) entry[0] = 0;
    entry[words - 1] = high_word;
}

static void write_entry(__global const uint *from, __global uint *to, long row, long col, job j) {
    const bool is_mirrored = j.how == MIRRORED_LOWER && col > row;
    from += is_mirrored ? col * j.down.source + row * j.across.source : row * j.down.source + col * j.across.source;
    to += row * j.down.target + col * j.across.target;
    if (j.how == MASK) {
        *to &= (uint)j.number;
    } else if ((j.how == UNIT_LOWER || j.how == IDENTITY) && row == col + j.number) {
        store(to, j.words, j.words == 1 ? 0x3F800000 : 0x3FF00000);
    } else if (j.how == ZEROS || j.how == IDENTITY || (j.how == UPPER ? col < row : j.how == UNIT_LOWER && col > row)) {
        store(to, j.words, 0);
    } else {
        for (int word = 0; word < j.words; word++) to[word] = from[word];
    }
}

static bool passes(__global const uint *entry, job j) {
    const uint high = entry[j.words - 1], exponent = j.words == 1 ? 0x7F800000 : 0x7FF00000;
    return j.how == NOT_ZERO ? high << 1 || (j.words == 2 && entry[0]) : (high & exponent) == exponent;
}

static bool any_passes(__global const uint *matrix, job j) {
    for (long row = 0; row < j.down.length; row++)
        for (long col = 0; col < j.across.length && (j.how != NOT_FINITE_BELOW || col < row); col++)
            if (passes(matrix + row * j.down.source + col * j.across.source, j)) return true;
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
            store(target + row * j.down.target + at * j.across.target, j.words, (uint)j.number);
    } else if (*target) {
        *target = any_passes(source, j);
    }
}
