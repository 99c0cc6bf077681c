// Copies between PyOpenCL arrays of any strides, with a work-item for each entry of the target.

enum { UPPER, UNIT_LOWER, MIRRORED_LOWER, ALL, NAN_WHERE_SET };

// An entry is 1 or 2 words. The second kind has its high word last.
static void store(__global uint *entry, int words, uint as_float, uint high_word) {
    entry[0] = words == 1 ? as_float : 0;
    if (words == 2) entry[1] = high_word;
}

// Each axis has its length, the source's stride and the target's. Places and strides are in words.
__kernel void copy(__global const uint *source, long from, __global uint *target, long to, __global const long4 *axes,
                   int count, int words, int how) {
    const long4 down = axes[count - 2], across = axes[count - 1];
    const long entry = (long)get_global_id(0), row = entry / across.x % down.x, col = entry % across.x;
    long matrix = entry / across.x / down.x;
    for (int axis = count - 3; axis >= 0; matrix /= axes[axis--].x) {
        from += matrix % axes[axis].x * axes[axis].y;
        to += matrix % axes[axis].x * axes[axis].z;
    }
    from += how == MIRRORED_LOWER && col > row ? col * down.y + row * across.y : row * down.y + col * across.y;
    to += row * down.z + col * across.z;

    if (how == NAN_WHERE_SET) {
        if (source[from]) store(target + to, words, 0x7FC00000, 0x7FF80000);
    } else if (how == UNIT_LOWER && col == row) {
        store(target + to, words, 0x3F800000, 0x3FF00000);
    } else if (how == UPPER ? col < row : how == UNIT_LOWER && col > row) {
        store(target + to, words, 0, 0);
    } else {
        for (int word = 0; word < words; word++) target[to + word] = source[from + word];
    }
}
