// Each mistake in each argument of each routine is refused by name, with nothing written.
#include <string.h>

#include "problems.h"

static const problem_size size = {3, 6, 4, 2, 5};

// clang-format off
typedef enum {
    MISSING, NO_TYPE, UNKNOWN_TYPE, WRONG_KIND, OTHER_PRECISION, OTHER_FIELD, CONJUGATED, RESERVED,
    NO_MEMORY, TWO_MEMORIES, MISALIGNED,
    NEGATIVE_BATCH, NEGATIVE_ROWS, NEGATIVE_COLS, NEGATIVE_OFFSET, NEGATIVE_BATCH_STRIDE, NEGATIVE_ROW_STRIDE,
    NEGATIVE_COL_STRIDE, VAST_BATCH, VAST_ROWS, VAST_OFFSET, VAST_STRIDE, OTHER_BATCH, FEWER_ROWS, FEWER_COLS,
    SHARED_OUTPUT, MISTAKES
} mistake;
// clang-format on

static bool has_other_reals(const problem *p, int index) {
    FOR_OPERANDS (*p, i)
        if (i != index && p->at[i].type != TLA_I32) return true;
    return false;
}

// One matrix alone may be real or complex beside a real result.
static bool has_fixed_field(const problem *p, int index) {
    if (parameter_of(p, index)->element != ENTRIES) return parameter_of(p, index)->element == REALS;
    FOR_OPERANDS (*p, i)
        if (i != index && parameter_of(p, i)->element == ENTRIES) return true;
    return false;
}

static bool is_factor_of_a_product(const problem *p, int index) {
    return index < 2 &&
           (strcmp(name_of(p->routine), "tla_matmul") == 0 || strcmp(name_of(p->routine), "tla_block_sum") == 0);
}

static tla_type other_field(tla_type type) { return is_complex(type) ? real_type(type) : complex_type(type); }

static tla_type other_precision(tla_type type) {
    if (is_complex(type)) return type == TLA_C64 ? TLA_C128 : TLA_C64;
    return type == TLA_F32 ? TLA_F64 : TLA_F32;
}

// Returns whether that is a mistake for this operand.
static bool make_mistake(problem *p, int index, mistake what) {
    tla_array *a = &p->at[index];
    const char *shape = parameter_of(p, index)->shape;
    switch (what) {
    case MISSING: *a = (tla_array){0}; return !has_role(p, index, OPTIONAL);
    case NO_TYPE: a->type = -1; break;
    case UNKNOWN_TYPE: a->type = TLA_C128 + 1; break;
    case WRONG_KIND: a->type = a->type == TLA_I32 ? TLA_F32 : TLA_I32; break;
    case OTHER_PRECISION: a->type = (int32_t)other_precision(type_of(*a)); return has_other_reals(p, index);
    case OTHER_FIELD: a->type = (int32_t)other_field(type_of(*a)); return has_fixed_field(p, index);
    case CONJUGATED:
        *a = tla_transposed(tla_adjoint(*a));
        return is_complex(a->type) && !is_factor_of_a_product(p, index);
    case RESERVED: a->reserved[COUNT(a->reserved) - 1] = 1; break;
    case NO_MEMORY: a->data = NULL; break;
    case TWO_MEMORIES: a->buffer = a->data; break;
    case MISALIGNED: a->data = (char *)a->data + element_bytes(real_type(a->type)) / 2; break;
    case NEGATIVE_BATCH: a->batch = -1; break;
    case NEGATIVE_ROWS: a->rows = INT64_MIN; break;
    case NEGATIVE_COLS: a->cols = -1; break;
    case NEGATIVE_OFFSET: a->offset = -1; break;
    case NEGATIVE_BATCH_STRIDE: a->batch_stride = -1; break;
    case NEGATIVE_ROW_STRIDE: a->row_stride = -1; break;
    case NEGATIVE_COL_STRIDE: a->col_stride = -1; break;
    case VAST_BATCH: a->batch = INT64_MAX; break;
    case VAST_ROWS: a->rows += (int64_t)1 << 32; break;
    case VAST_OFFSET: a->offset = (int64_t)1 << 62; break;  // 0 bytes, modulo 2^64
    case VAST_STRIDE: a->batch_stride = INT64_MAX; break;
    case OTHER_BATCH: a->batch--; break;
    case FEWER_ROWS: a->rows--; return is_tied(p, shape[0]);
    case FEWER_COLS: a->cols--; return is_tied(p, shape[1]) && !has_role(p, index, ANY_COLS);
    default: a->batch = 1; return has_role(p, index, OUT);
    }
    return true;
}

static void mistakes_in_arrays(tla_context *ctx, tla_type type) {
    FOR_ROUTINES (r) {
        const problem good = new_problem(r, type, size), before = copy_of_problem(good);
        FOR_OPERANDS (good, i)
            for (mistake what = 0; what < MISTAKES; what++) {
                const char *name = parameter_of(&good, i)->name;
                trying("mistake %d in %s of %s", what, name, name_of(r));
                problem p = good;
                if (!make_mistake(&p, i, what)) continue;
                const tla_status status = run(ctx, &p);
                assert_fails(status, TLA_INVALID_ARGUMENT, name_of(r));
                assert_fails(status, TLA_INVALID_ARGUMENT, what == MISSING && strstr(name, "f->") ? "f" : name);
            }
        assert_fails(run(NULL, &good), TLA_INVALID_ARGUMENT, "ctx");
        assert_same_operands(good, before);
    }
}

static void assert_buffer_refused(tla_context *ctx, problem p, int index, cl_mem buffer, const char *reason) {
    assert_non_null(buffer);
    p.at[index].data = NULL;
    p.at[index].buffer = buffer;
    const tla_status status = run(ctx, &p);
    assert_fails(status, TLA_INVALID_ARGUMENT, parameter_of(&p, index)->name);
    assert_fails(status, TLA_INVALID_ARGUMENT, reason);
}

static void mistakes_in_buffers(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    tla_context *other = open_device(NULL), *host = open_device("host");
    const size_t plenty = 4096;
    cl_mem foreign = clCreateBuffer(opencl_of(other), 0, plenty, NULL, NULL);
    cl_mem whole = clCreateBuffer(opencl_of(ctx), 0, plenty, NULL, NULL);
    cl_mem read_only = clCreateBuffer(opencl_of(ctx), CL_MEM_READ_ONLY, plenty, NULL, NULL);
    cl_mem write_only = clCreateBuffer(opencl_of(ctx), CL_MEM_WRITE_ONLY, plenty, NULL, NULL);
    FOR_ROUTINES (r) {
        const problem p = new_problem(r, type, size), before = copy_of_problem(p);
        FOR_OPERANDS (p, i) {
            trying("%s of %s", parameter_of(&p, i)->name, name_of(r));
            const size_t bytes = (size_t)(size.batch * p.at[i].batch_stride) * element_bytes(type_of(p.at[i]));
            const cl_buffer_region one_short = {0, bytes - 1};
            cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &one_short, NULL);
            assert_buffer_refused(ctx, p, i, part, "bytes");
            clReleaseMemObject(part);
            assert_buffer_refused(ctx, p, i, foreign, "another OpenCL context");
            assert_buffer_refused(ctx, p, i, write_only, "write-only");
            assert_buffer_refused(host, p, i, whole, "only host arrays");
            if (has_role(&p, i, OUT)) assert_buffer_refused(ctx, p, i, read_only, "read-only");
        }
        assert_same_operands(p, before);
    }
    const cl_mem buffers[] = {foreign, whole, read_only, write_only};
    FOR_EACH (buffer, buffers) clReleaseMemObject(*buffer);
    tla_close(other);
    tla_close(host);
}

static tla_status run_without_matrices(tla_context *ctx, routine r, tla_type type, int64_t n) {
    const problem p = problem_with_widths(r, type, (teamla_sizes){0, 3, n, 1, 1});
    return run(ctx, &p);
}

static void sizes_of_bands(tla_context *ctx, tla_type type) {
    const int64_t most = (int64_t)1 << 30;
    FOR_ROUTINES (r) {
        if (!routine_at(r)->banding) continue;
        trying("%s", name_of(r));
        assert_ok(run_without_matrices(ctx, r, type, most));
        assert_fails(run_without_matrices(ctx, r, type, most + 1), TLA_INVALID_ARGUMENT, name_of(r));
        if (!routine_at(r)->call_with_widths) continue;
        const problem good = new_problem(r, type, size), before = copy_of_problem(good);
        const int64_t widths[][2] = {{-1, good.sizes.m}, {good.sizes.m, -1}, {INT64_MAX / 2, INT64_MAX / 2}};
        FOR_EACH (width, widths) {
            problem p = good;
            p.sizes.r = (*width)[0], p.sizes.m = (*width)[0] + (*width)[1] + 1;
            assert_fails(run(ctx, &p), TLA_INVALID_ARGUMENT, name_of(r));
        }
        assert_same_operands(good, before);
    }
}

static void sizes_out_of_range(tla_context *ctx, tla_type type) {
    FOR_ROUTINES (r) {
        if (routine_at(r)->banding) continue;
        trying("%s", name_of(r));
        problem p = new_problem(r, type, size);
        FOR_OPERANDS (p, i) {
            const char *shape = parameter_of(&p, i)->shape;
            p.at[i].batch = 0;
            if (strchr("mn", shape[0])) p.at[i].rows = TLA_MAX_N + 1;
            if (strchr("mn", shape[1])) p.at[i].cols = TLA_MAX_N + 1;
        }
        if (routine_at(r)->any_size)
            assert_ok(run(ctx, &p));
        else
            assert_fails(run(ctx, &p), TLA_INVALID_ARGUMENT, "4096");
        if (!routine_at(r)->tall) continue;
        const problem wide = new_problem(r, type, (problem_size){2, 3, 4, 1, 0});
        assert_fails(run(ctx, &wide), TLA_INVALID_ARGUMENT, "3 x 4");
    }
}

// X fits in the first rows of each B, but those are also the last rows of the B before.
static void in_place_of_an_input_that_overlaps_itself(tla_context *ctx, tla_type type) {
    problem p = new_problem(LSTSQ, type, size);
    p.at[1].batch_stride = size.n * size.k;
    p.at[2] = block_of(p.at[1], 0, 0, size.n, size.k);
    assert_fails(run(ctx, &p), TLA_INVALID_ARGUMENT, "x overlaps b");
}

static void mistakes_in_other_arguments(tla_context *ctx, tla_type type) {
    const tla_status invalid = TLA_INVALID_ARGUMENT;
    const problem eigh = new_problem(JACOBI, type, size), sum = new_problem(BLOCK_SUM, type, size);
    const tla_array *e = eigh.at, *s = sum.at;
    assert_fails(tla_eigh(ctx, &e[0], &e[1], &e[3], &e[2], (tla_eigh_method)3), invalid, "method");
    assert_fails(tla_matmul(ctx, &e[0], &e[0], &e[3], (tla_mode)TLA_TRANSPOSE_A), invalid, "mode");
    assert_fails(tla_block_sum(ctx, &s[0], &s[1], &s[2], &(tla_block_sum_options){0}), invalid, "options->size");

    tla_context *opened = ctx;
    assert_fails(tla_open(NULL, "host"), invalid, "out");
    assert_fails(tla_adopt(&opened, NULL), invalid, "queue");
    assert_null(opened);
    assert_fails(tla_finish(NULL), invalid, "ctx");
    assert_fails(tla_device_count(NULL), invalid, "count");
    assert_fails(tla_describe(ctx, NULL), invalid, "info");
    assert_fails(tla_describe(ctx, &(tla_device_info){0}), invalid, "info->size");
    assert_fails(tla_same_bits(ctx, TLA_I32, &(int){0}), invalid, "type");
    assert_fails(tla_set_launch_shape(ctx, (tla_launch_shape)4), invalid, "shape");
    assert_fails(tla_set_team_size(ctx, -1), invalid, "size");
    assert_fails(tla_set_threads(ctx, -1), invalid, "count");
    assert_fails(tla_set_threads(NULL, 1), invalid, "ctx");
    assert_fails(tla_set_progress(NULL, NULL, NULL), invalid, "ctx");
    assert_fails(tla_set_team_size(ctx, device_of(ctx).max_team_size + 1), TLA_UNSUPPORTED, "size");
    assert_fails(tla_team_size(ctx, -1, 1, &(int64_t){0}), invalid, "n");
    assert_fails(tla_build_program(ctx, NULL, NULL, &(cl_program){0}), invalid, "source");
    tla_close(NULL);
}

static void devices_and_queues_that_will_not_do(tla_context *ctx, tla_type type) {
    (void)type;
    require_opencl(ctx);
    tla_context *opened = NULL;
    int64_t count = 0;
    assert_ok(tla_device_count(&count));
    assert_fails(tla_describe_device(count, &(tla_device_info){.size = sizeof(tla_device_info)}), TLA_NO_DEVICE,
                 "index");
    assert_fails(tla_open(&opened, "no such device"), TLA_NO_DEVICE, device_of(ctx).name);
    cl_command_queue queue =
        clCreateCommandQueue(opencl_of(ctx), device_of(ctx).id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!queue) return;
    assert_fails(tla_adopt(&opened, queue), TLA_INVALID_ARGUMENT, "out of order");
    clReleaseCommandQueue(queue);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(mistakes_in_arrays),
                               TEST(mistakes_in_buffers),
                               TEST_IN_ALL_TYPES(sizes_out_of_range),
                               TEST(sizes_of_bands),
                               TEST(in_place_of_an_input_that_overlaps_itself),
                               TEST(mistakes_in_other_arguments),
                               TEST_IN_DOUBLE(devices_and_queues_that_will_not_do)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
