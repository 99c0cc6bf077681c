// The corners of instructions that the library's kernels rarely reach, against values worked out from the PTX manual,
// and the counts of kernels that are simple enough to predict.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../machine/counts.h"
#include "programs.h"

// Each piece of PTX leaves its result in %r. %lane is the lane's number, and lane 21 is the one that is checked.
enum { CHECKED_LANE = 21 };
static const struct {
    const char *ptx;
    uint32_t expected;
} results[] = {
    {"shr.s32 %r, 0x80000000, 40;", 0xffffffff},
    {"shr.u32 %r, -16, 2;", 0x3ffffffc},
    {"shl.b32 %r, 1, 32;", 0},
    {"div.s32 %r, -7, 2;", (uint32_t)-3},
    {"rem.s32 %r, -7, 2;", (uint32_t)-1},
    {"div.u32 %r, -1, 3;", 0x55555555},
    {"div.s64 %wide, -9, 2; cvt.u32.u64 %r, %wide;", (uint32_t)-4},
    {"mul.hi.s32 %r, -2, 0x40000001;", 0xffffffff},
    {"mul.hi.u32 %r, -2, 4;", 3},
    {"mul.hi.s64 %wide, -2, 3; cvt.u32.u64 %r, %wide;", 0xffffffff},
    {"mul.wide.s32 %wide, -1, 2; mov.b64 {%t, %r}, %wide;", 0xffffffff},
    {"mad.wide.u32 %wide, -1, 2, 2; mov.b64 {%t, %r}, %wide;", 2},
    {"min.s32 %r, -1, 1;", 0xffffffff},
    {"min.u32 %r, -1, 1;", 1},
    {"add.s32 %t, -1, 1; setp.eq.s32 %p, %t, 0; selp.b32 %r, 1, 2, %p;", 1},
    {"mov.b32 %t, 0x180; cvt.s32.s8 %r, %t;", (uint32_t)-128},
    {"bfe.s32 %r, 0xa0, 4, 4;", (uint32_t)-6},
    {"bfi.b32 %r, 0x1a, 0xfff, 4, 4;", 0xfaf},
    {"prmt.b32 %r, 0x33228100, 0x77665544, 0x9174;", 0xff817744},
    {"shf.l.wrap.b32 %r, 0xf0000000, 1, 36;", 0x1f},
    {"shf.r.clamp.b32 %r, 5, 6, 40;", 6},
    {"clz.b64 %r, 1;", 63},
    {"bfind.u32 %r, 0x50;", 6},
    {"brev.b32 %r, 6;", 0x60000000},
    {"popc.b32 %r, -2;", 31},

    {"fma.rn.f32 %r, 0f3F800400, 0f3F800400, 0fBF800800;", 0x32800000},
    {"add.rm.f32 %r, 0f3F800000, 0fB0000000;", 0x3f7fffff},
    {"add.rp.f32 %r, 0f3F800000, 0f30000000;", 0x3f800001},
    {"mul.rn.f32 %r, 0f00800000, 0f3F000000;", 0x00400000},
    {"mul.rn.ftz.f32 %r, 0f00800000, 0fBF000000;", 0x80000000},
    {"min.f32 %r, 0f00000000, 0f80000000;", 0x80000000},
    {"max.f32 %r, 0f7FC00000, 0f3F800000;", 0x3f800000},
    {"copysign.f32 %r, 0f80000000, 0f3F800000;", 0xbf800000},
    {"setp.ne.f32 %p, 0f7FC00000, 0f00000000; selp.b32 %r, 1, 2, %p;", 2},
    {"setp.neu.f32 %p, 0f7FC00000, 0f00000000; selp.b32 %r, 1, 2, %p;", 1},
    {"cvt.rni.s32.f32 %r, 0f40200000;", 2},
    {"cvt.rzi.s32.f64 %r, 0dC200000000000000;", 0x80000000},
    {"cvt.rz.f32.u32 %r, -1;", 0x4f7fffff},

    {"shfl.sync.idx.b32 %r, %lane, 3, 0x181f, -1;", 19},
    {"shfl.sync.bfly.b32 %r, %lane, 16, 31, -1;", 5},
    {"shfl.sync.up.b32 %r, %lane, 5, 0x1800, -1;", 16},
    {"shfl.sync.down.b32 %t|%p, %lane, 3, 0x181f, -1; selp.b32 %r, 99, %t, %p;", 21},
    {"redux.sync.add.u32 %r, %lane, -1;", 496},
    {"and.b32 %t, %lane, 24; shl.b32 %t, 255, %t; redux.sync.max.u32 %r, %lane, %t;", 23},
    {"sub.s32 %t, %lane, 4; redux.sync.min.s32 %r, %t, -1;", (uint32_t)-4},
    {"setp.lt.u32 %p, %lane, 3; vote.sync.ballot.b32 %r, %p, -1;", 7},
    {"setp.lt.u32 %p, %lane, 31; vote.sync.all.pred %p, %p, -1; selp.b32 %r, 1, 2, %p;", 2},
    {"mov.b32 %r, 0; setp.lt.u32 %p, %lane, 20; @!%p activemask.b32 %r;", 0xfff00000},
};

// Starts a kernel called `results` with one argument, which it leaves in %out.
static FILE *begin_ptx(char **ptx, size_t *length) {
    FILE *text = open_memstream(ptx, length);
    fputs(".version 8.0\n.target sm_90\n.address_size 64\n.entry results(.param .u64 out) {\n"
          ".reg .b32 %r, %t, %lane; .reg .b64 %wide, %out; .reg .pred %p, %checked;\n"
          "ld.param.u64 %out, [out]; mov.u32 %lane, %laneid;\n",
          text);
    return text;
}

// Frees the text.
static cl_kernel build_ptx(tla_context *ctx, char *ptx, const char *options) {
    cl_device_id device = device_of(ctx).id;
    const size_t length = strlen(ptx);
    cl_program program =
        clCreateProgramWithBinary(opencl_of(ctx), 1, &device, &length, (const unsigned char **)&ptx, NULL, NULL);
    free(ptx);
    char log[4096] = "";
    const cl_int built = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    if (built != CL_SUCCESS) fail_with("%s", log);
    cl_kernel kernel = clCreateKernel(program, "results", NULL);
    clReleaseProgram(program);
    return kernel;
}

static cl_kernel build_results(tla_context *ctx) {
    char *ptx = NULL;
    size_t length = 0;
    FILE *text = begin_ptx(&ptx, &length);
    fprintf(text, "setp.eq.u32 %%checked, %%lane, %d;\n", CHECKED_LANE);
    for (size_t i = 0; i < COUNT(results); i++)
        fprintf(text, "%s @%%checked st.global.u32 [%%out+%zu], %%r;\n", results[i].ptx, 4 * i);
    fputs("ret; }\n", text);
    fclose(text);
    return build_ptx(ctx, ptx, NULL);
}

static void corners(tla_context *ctx, tla_type type) {
    (void)type;
    const tla_array out = new_array(TLA_I32, 1, 1, COUNT(results));
    cl_kernel kernel = build_results(ctx);
    assert_true(run_kernel(ctx, kernel, 1, (group_shape){32, 1}, &(argument){.array = &out}, 1));
    clReleaseKernel(kernel);
    const uint32_t *actual = out.data;
    for (size_t i = 0; i < COUNT(results); i++)
        if (actual[i] != results[i].expected) fail_with("%s gives %#" PRIx32, results[i].ptx, actual[i]);
}

// Releases the kernel.
static counts counts_of(tla_context *ctx, cl_kernel kernel, int groups, size_t size, const argument *arguments,
                        size_t count) {
    cl_platform_id platform = NULL;
    clGetDeviceInfo(device_of(ctx).id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    take_counts_function *take_counts =
        __extension__(take_counts_function *) clGetExtensionFunctionAddressForPlatform(platform, TAKE_COUNTS_NAME);
    counts c;
    take_counts(&c);
    assert_true(run_kernel(ctx, kernel, groups, (group_shape){size, 1}, arguments, count));
    take_counts(&c);
    clReleaseKernel(kernel);
    return c;
}

static counts counts_of_stride(tla_context *ctx, int stride, int groups) {
    const char *source = "__kernel void spread(__global int *data, int stride) {\n"
                         "    __local int words[2048];\n"
                         "    const int i = get_local_id(0);\n"
                         "    words[i * stride] = data[get_global_id(0) * stride];\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    data[get_global_id(0) * stride] = words[(63 - i) * stride];\n"
                         "}\n";
    const tla_array data = new_array(TLA_I32, groups, 64, stride);
    const argument arguments[] = {{.array = &data}, {.value = stride}};
    cl_kernel kernel = build_kernel(ctx, source, "-DTLA_NO_F32 -DTLA_NO_F64", "spread");
    return counts_of(ctx, kernel, groups, 64, arguments, COUNT(arguments));
}

static void counts_of_a_copy(tla_context *ctx, tla_type type) {
    (void)type;
    enum { GROUPS = 1000, ACCESSES = 2 * 2 * GROUPS };  // a load and a store of each of two warps, to either memory
    const struct { int stride, conflicts, sectors; } strides[] = {{1, 0, 4}, {2, 1, 8}, {3, 0, 12}, {32, 31, 32}};
    FOR_EACH (s, strides) {
        trying("a stride of %d", s->stride);
        const counts c = counts_of_stride(ctx, s->stride, GROUPS);
        assert_int_equal(c.barriers, GROUPS);
        assert_int_equal(c.global_bytes, ACCESSES * 32 * 4);
        assert_int_equal(c.dram_bytes, ACCESSES * s->sectors * 32);
        assert_int_equal(c.bank_conflicts, ACCESSES * s->conflicts);
        assert_int_equal(c.kernel.local_bytes, 8192);
        assert_int_equal(c.resident_warps, 2 * (228 / (8 + 1)));
        // Such a kernel runs at the memory's 3 TB/s.
        const double rate = (double)c.dram_bytes * MULTIPROCESSORS / ((double)c.cycles / CYCLES_PER_NS);
        assert_in_range(rate, 2700, 3001);
    }
}

// One warp runs a redux, in parts of `size` lanes.
static counts counts_of_redux(tla_context *ctx, int size) {
    char *ptx = NULL;
    size_t length = 0;
    FILE *text = begin_ptx(&ptx, &length);
    fprintf(text, "and.b32 %%t, %%lane, %d; shl.b32 %%t, %u, %%t;\n", 32 - size, ~0U >> (32 - size));
    fputs("redux.sync.max.u32 %r, %lane, %t; mad.wide.u32 %out, %lane, 4, %out; st.global.u32 [%out], %r; ret; }\n",
          text);
    fclose(text);
    const tla_array out = new_array(TLA_I32, 1, 1, 32);
    return counts_of(ctx, build_ptx(ctx, ptx, NULL), 1, 32, &(argument){.array = &out}, 1);
}

static void each_part_of_a_warp_takes_a_turn(tla_context *ctx, tla_type type) {
    (void)type;
    enum { TURN_INSTRUCTIONS = 7, REDUX_CYCLES = 35 };
    const counts whole = counts_of_redux(ctx, 32);
    for (int parts = 2; parts <= 8; parts *= 2) {
        trying("%d parts", parts);
        const counts c = counts_of_redux(ctx, 32 / parts);
        assert_int_equal(c.instructions, whole.instructions - 1 + parts * TURN_INSTRUCTIONS);
        assert_true(c.cycles >= whole.cycles + (parts - 1) * REDUX_CYCLES);
    }
}

// One warp holds 48 values of 8 bytes from local memory across a barrier.
static counts counts_of_holding(tla_context *ctx, const char *options) {
    enum { HELD = 48 };
    char *ptx = NULL;
    size_t length = 0;
    FILE *text = begin_ptx(&ptx, &length);
    fprintf(text, ".reg .b64 %%held<%d>; .shared .align 8 .b8 values[%d];\n", HELD, 256 * HELD);
    fputs("mov.u32 %t, values; mad.lo.u32 %t, %lane, 8, %t;\n", text);
    for (int i = 0; i < HELD; i++) fprintf(text, "ld.shared.u64 %%held%d, [%%t+%d];\n", i, 256 * i);
    fputs("bar.sync 0;\n", text);
    for (int i = 0; i < HELD; i++) fprintf(text, "st.shared.u64 [%%t+%d], %%held%d;\n", 256 * i, HELD - 1 - i);
    fputs("ret; }\n", text);
    fclose(text);
    const tla_array unused = new_array(TLA_I32, 1, 1, 1);
    return counts_of(ctx, build_ptx(ctx, ptx, options), 1, 32, &(argument){.array = &unused}, 1);
}

// Each spilled value is stored once and loaded once.
static void spills_are_charged(tla_context *ctx, tla_type type) {
    (void)type;
    const counts roomy = counts_of_holding(ctx, NULL), cramped = counts_of_holding(ctx, "-cl-nv-maxrregcount=32");
    assert_int_equal(roomy.kernel.spilled_bytes, 0);
    assert_int_equal(roomy.stack_accesses, 0);
    assert_true(cramped.kernel.spilled_bytes >= 8 * 48 - 4 * 32);
    assert_int_equal(cramped.stack_accesses, 2 * (cramped.kernel.spilled_bytes / 8));
    assert_int_equal(cramped.instructions, roomy.instructions + cramped.stack_accesses);
    assert_true(cramped.cycles > roomy.cycles);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(corners), TEST_IN_DOUBLE(counts_of_a_copy),
                               TEST_IN_DOUBLE(each_part_of_a_warp_takes_a_turn), TEST_IN_DOUBLE(spills_are_charged)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
