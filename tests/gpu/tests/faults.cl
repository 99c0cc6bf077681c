// Kernels for two groups of 64, each of which is sound unless `planted` is 1. `data` has 128 entries.
#define ITEM ((int)get_local_id(0))
#define OWN data[get_global_id(0)]

__kernel void global_overrun(__global int *data, int planted) { data[get_global_id(0) + planted] = 1; }

__kernel void global_underrun(__global int *data, int planted) { OWN = data[(long)get_global_id(0) - planted] + 1; }

// The two arrays would be neighbours on a GPU.
__kernel void local_overrun(__global int *data, int planted) {
    __local int first[64], second[64];
    first[ITEM] = second[ITEM] = OWN;
    barrier(CLK_LOCAL_MEM_FENCE);
    OWN = first[63 - ITEM + planted] + second[63 - ITEM];
}

__kernel void private_overrun(__global int *data, int planted) {
    int own[16];
    for (int i = 0; i < 16; i++) own[i] = OWN + i;
    OWN = own[ITEM % 16 + planted];
}

__kernel void misaligned_vector(__global int *data, int planted) {
    if (get_global_id(0) == 0) *(__global int4 *)(data + 2 * planted) = (int4)(planted);
}

__kernel void race_of_warps(__global int *data, int planted) {
    __local int values[64];
    values[ITEM] = OWN;
    if (!planted) barrier(CLK_LOCAL_MEM_FENCE);
    OWN = values[63 - ITEM];
}

__kernel void store_after_loads(__global int *data, int planted) {
    __local volatile int value;
    if (ITEM == 63) value = OWN;
    barrier(CLK_LOCAL_MEM_FENCE);
    OWN = value;
    if (!planted) barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM == 63) value = 0;
}

__kernel void race_of_groups(__global int *data, int planted) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[planted ? ITEM : get_global_id(0)] = 1;
}

// Bytes of one word are apart, and a wider access meets them all.
__kernel void race_on_a_byte(__global int *data, int planted) {
    __local volatile int words[16];
    ((__local volatile char *)words)[ITEM] = (char)OWN;
    if (!planted) barrier(CLK_LOCAL_MEM_FENCE);
    OWN = words[ITEM / 4];
}

static void meet(unsigned lanes) { __asm__ volatile("bar.warp.sync %0;" : : "r"(lanes) : "memory"); }

static void exchange(__global int *data, __local int *values, unsigned lanes, int distance) {
    values[ITEM] = OWN;
    meet(lanes);
    OWN = values[ITEM ^ distance];
}

__kernel void race_of_lanes(__global int *data, int planted) {
    __local int values[64];
    exchange(data, values, planted ? 1U << ITEM % 32 : ~0U, 1);
}

__kernel void race_beyond_half_a_warp(__global int *data, int planted) {
    __local int values[64];
    exchange(data, values, 0xffffU << (ITEM & 16), planted ? 16 : 8);
}

__kernel void race_beyond_a_warp(__global int *data, int planted) {
    __local int values[64];
    exchange(data, values, ~0U, planted ? 32 : 16);
}

__kernel void barrier_without_a_lane(__global int *data, int planted) {
    if (ITEM >= planted) barrier(CLK_GLOBAL_MEM_FENCE);
    OWN = 1;
}

__kernel void barrier_without_a_warp(__global int *data, int planted) {
    if (ITEM >= 32 * planted) barrier(CLK_GLOBAL_MEM_FENCE);
    OWN = 1;
}

// The exit keeps the odd and the even lanes from joining before the barrier, even when none takes it.
__kernel void barrier_after_an_exit(__global int *data, int planted) {
    if (ITEM % 2) {
        OWN = 1;
        if (planted) return;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    OWN += 1;
}

__kernel void warp_barrier_without_a_lane(__global int *data, int planted) {
    if (ITEM >= planted) meet(~0U);
    OWN = 1;
}

__kernel void unknown_operation(__global int *data, int planted) {
    if (planted) __asm__ volatile("nanosleep.u32 %0;" : : "r"(OWN));
}

__kernel void unknown_modifier(__global int *data, int planted) {
    if (planted) __asm__ volatile("add.sat.s32 %0, %0, 1;" : "+r"(OWN));
}

__kernel void unknown_register(__global int *data, int planted) {
    if (planted) __asm__ volatile("mov.u32 %0, %%clock;" : "=r"(OWN));
}
