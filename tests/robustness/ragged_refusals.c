// Each mistake in a ragged array is refused by name, with nothing written. So is a block that is not in its matrix.
#include <inttypes.h>
#include <string.h>

#include "mixtures.h"

static const problem_size sizes[] = {{2, 6, 4, 2, 5}, {2, 5, 3, 3, 4}};
enum { SPOILT = 2 };  // the matrix with the mistake

// clang-format off
typedef enum {
    NO_EXTENTS, NO_MEMORY, MISALIGNED, WRONG_KIND, RESERVED, OWN_ROWS, OWN_STRIDE, NEGATIVE_BATCH, VAST_BATCH,
    OTHER_BATCH, NEGATIVE_BASE, VAST_BASE, BLOCK, NEGATIVE_OFFSET, NEGATIVE_ROWS, NEGATIVE_COLS, NEGATIVE_STRIDE,
    VAST_OFFSET, VAST_ROWS, VAST_STRIDE, FEWER_ROWS, ROWS_OVERLAP, MATRICES_OVERLAP, MISTAKES
} mistake;
// clang-format on

// Returns whether that is a mistake for this operand.
static bool make_mistake(problem *p, int index, tla_extent *extents, mistake what) {
    tla_array *a = &p->at[index];
    tla_extent *e = &extents[SPOILT];
    switch (what) {
    case NO_EXTENTS: *a = tla_ragged(*a, a->batch, NULL); break;
    case NO_MEMORY: a->data = NULL; break;
    case MISALIGNED: a->data = (char *)a->data + 2; break;
    case WRONG_KIND: a->type = a->type == TLA_I32 ? TLA_F32 : TLA_I32; break;
    case RESERVED: a->reserved[COUNT(a->reserved) - 1] = 1; break;
    case OWN_ROWS: a->rows = 4; break;
    case OWN_STRIDE: a->row_stride = 4; break;
    case NEGATIVE_BATCH: a->batch = -1; break;
    case VAST_BATCH: a->batch = INT64_MAX; break;
    case OTHER_BATCH: a->batch--; break;
    case NEGATIVE_BASE: a->offset = -1; break;
    case VAST_BASE: a->offset = INT64_MAX; break;
    case BLOCK: *a = tla_submatrix(*a, 0, 0, 0, 0); break;
    case NEGATIVE_OFFSET: e->offset = -1; break;
    case NEGATIVE_ROWS: e->rows = INT64_MIN; break;
    case NEGATIVE_COLS: e->cols = -1; break;
    case NEGATIVE_STRIDE: e->row_stride = -1; break;
    case VAST_OFFSET: e->offset = INT64_MAX; break;
    case VAST_ROWS: e->rows += (int64_t)1 << 32; break;
    case VAST_STRIDE: e->row_stride = INT64_MAX; return e->rows > 1;
    case FEWER_ROWS: e->rows--; return is_tied(p, parameter_of(p, index)->shape[0]);
    case ROWS_OVERLAP: e->row_stride = e->cols - 1; return has_role(p, index, OUT) && e->rows > 1;
    default: e->offset = extents[0].offset + extents[0].cols - 1; return has_role(p, index, OUT);
    }
    return true;
}

static problem snapshot_of(const mixture *x) {
    problem p = x->call;
    FOR_OPERANDS (p, i) p.at[i] = copy_of(x->memories[i]);
    return p;
}

static void mistakes_in_arrays(tla_context *ctx, tla_type type) {
    FOR_ROUTINES (r) {
        const mixture *x = new_mixture(r, type, sizes, COUNT(sizes), BACKWARDS, false);
        const problem before = snapshot_of(x);
        FOR_OPERANDS (x->call, i)
            for (mistake what = 0; what < MISTAKES; what++) {
                const char *name = parameter_of(&x->call, i)->name;
                trying("mistake %d in %s of %s", what, name, name_of(r));
                problem p = x->call;
                const tla_extent sound = x->extents[i][SPOILT];
                if (make_mistake(&p, i, x->extents[i], what)) {
                    const tla_status status = run(ctx, &p);
                    assert_fails(status, TLA_INVALID_ARGUMENT, name_of(r));
                    assert_fails(status, TLA_INVALID_ARGUMENT, name);
                    if (what >= NEGATIVE_OFFSET) assert_fails(status, TLA_INVALID_ARGUMENT, "matrix 2");
                }
                x->extents[i][SPOILT] = sound;
            }
        assert_same_operands(snapshot_of(x), before);
        release_arrays();
    }
}

static void a_matrix_beyond_its_buffer(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    const mixture *x = new_mixture(SOLVE, type, sizes, COUNT(sizes), SIDE_BY_SIDE, false);
    const problem p = on_device(ctx, x->call);
    FOR_OPERANDS (p, i) {
        x->extents[i][SPOILT].offset += 1000;
        const tla_status status = run(ctx, &p);
        assert_fails(status, TLA_INVALID_ARGUMENT, parameter_of(&p, i)->name);
        assert_fails(status, TLA_INVALID_ARGUMENT, "bytes");
        x->extents[i][SPOILT].offset -= 1000;
    }
}

static void a_matrix_that_is_too_large(tla_context *ctx, tla_type type) {
    const tla_extent squares[] = {{0, 1, 1, 1}, {1, TLA_MAX_N + 1, TLA_MAX_N + 1, TLA_MAX_N + 1}};
    const tla_cholesky_factor f = {tla_ragged(new_array(type, 1, 1, 1), 2, squares), new_info(2)};
    assert_fails(tla_cholesky(ctx, &f, &f.l), TLA_INVALID_ARGUMENT, "4096");
}

enum { ARENA = 150, FEW = 3 };

// Adds `weight` at each element of one matrix, once.
static void mark(tla_array matrix, int *marks, int weight) {
    bool seen[2 * ARENA] = {0};
    FOR_ENTRIES (matrix, m, i, j) {
        const int64_t at = matrix.offset + i * matrix.row_stride + j * matrix.col_stride;
        if (!seen[at] || weight > 1) marks[at] += weight;
        seen[at] = true;
    }
}

// Gives the array, and its matrices as plain ones. It is ragged in either order, or plain with any strides.
static tla_array strewn(tla_array memory, int form, const tla_array *shapes, tla_extent *extents, tla_array *matrices) {
    tla_array plain = block_of(memory, 0, random_below(ARENA), shapes->rows, shapes->cols);
    plain.batch = FEW;
    plain.batch_stride = random_below(30);
    plain.row_stride = random_below(12);
    plain.col_stride = random_below(12);
    for (int i = 0; i < FEW; i++) {
        const tla_array shape = form == 1 ? tla_transposed(shapes[i]) : shapes[i];
        const tla_extent e = extents[i] = (tla_extent){random_below(ARENA), shape.rows, shape.cols, random_below(30)};
        tla_array own = block_of(memory, 0, e.offset, e.rows, e.cols);
        own.row_stride = e.row_stride;
        matrices[i] = form == 2 ? matrices_of(plain, i, 1) : form == 1 ? tla_transposed(own) : own;
    }
    const tla_array ragged = tla_ragged(memory, FEW, extents);
    return form == 2 ? plain : form == 1 ? tla_transposed(ragged) : ragged;
}

// Against a count of who touches each element.
static void overlaps_are_judged_by_element(tla_context *ctx, tla_type type) {
    if (tla_queue(ctx)) skip();
    enum { ATTEMPTS = 20000, WRITTEN = 100 };
    const tla_array memory = random_array(type, 1, 1, 2 * ARENA);
    int refused = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        trying("attempt %d", attempt);
        const int forms[2] = {attempt % 3, attempt % 3 == 2 ? attempt % 2 : attempt / 3 % 3};
        tla_array shapes[FEW], arrays[2], matrices[2][FEW];
        tla_extent extents[2][FEW];
        for (int i = 0; i < FEW; i++)
            shapes[i] = i > 0 && (forms[0] == 2 || forms[1] == 2)
                            ? shapes[0]
                            : tla_host_array(NULL, type, 1, random_below(5), 1 + random_below(3));
        int marks[2 * ARENA] = {0};
        for (int side = 0; side < 2; side++) {
            arrays[side] = strewn(memory, forms[side], shapes, extents[side], matrices[side]);
            for (int i = 0; i < FEW; i++) mark(matrices[side][i], marks, side ? WRITTEN : 1);
        }
        bool overlaps = false, starts_alike = false;
        FOR_EACH (count, marks) overlaps |= *count > WRITTEN;
        for (int i = 0; i < FEW; i++) starts_alike |= matrices[0][i].offset == matrices[1][i].offset;
        if (starts_alike) continue;  // it may be in place
        const tla_status status = tla_combine(ctx, 1, &arrays[0], 0, &arrays[1]);
        assert_int_equal(status, overlaps ? TLA_INVALID_ARGUMENT : TLA_OK);
        for (int i = 0; i < FEW && !overlaps; i++) assert_same_bits("the copy", matrices[1][i], matrices[0][i]);
        refused += overlaps;
    }
    assert_in_range(refused, ATTEMPTS / 5, ATTEMPTS * 4 / 5);
}

static void in_place_is_all_or_nothing(tla_context *ctx, tla_type type) {
    const mixture *x = new_mixture(LSTSQ, type, sizes, COUNT(sizes), END_TO_END, true);
    tla_extent *solution = &x->extents[index_named(&x->call, "x")][SPOILT];
    solution->offset += solution->row_stride;
    assert_fails(run(ctx, &x->call), TLA_INVALID_ARGUMENT, "not the very same array");
    // An output may not take the rows of B that X leaves, either.
    solution->offset -= solution->row_stride;
    problem p = x->call;
    tla_array *info = &p.at[index_named(&p, "info")];
    *info =
        tla_host_array(address_of(matrix_in(x, index_named(&p, "b"), SPOILT), 0, solution->rows, 0), TLA_I32, 4, 1, 1);
    assert_fails(run(ctx, &p), TLA_INVALID_ARGUMENT, "of b");
}

// Each of these matrices spans all the others, so a test of each pair would take minutes.
static void many_interleaved_matrices(tla_context *ctx, tla_type type) {
    enum { BATCH = 200000 };
    tla_extent *extents = new_array(TLA_F64, 1, BATCH, 4).data;
    for (int64_t i = 0; i < BATCH; i++) extents[i] = (tla_extent){i * 7 % BATCH, 2, 1, BATCH};
    extents[BATCH - 1].row_stride = 2 * BATCH - 1 - extents[BATCH - 1].offset;
    const tla_array b = tla_ragged(new_array(type, 1, 2, BATCH), BATCH, extents);
    assert_fails(tla_combine(ctx, 1, NULL, 0, &b), TLA_INVALID_ARGUMENT, "matrix 199999");
}

static void blocks_outside_their_matrix(tla_context *ctx, tla_type type) {
    const tla_array a = random_array(type, 2, 3, 4), before = copy_of(a);
    const int64_t blocks[][4] = {{-1, 0, 1, 1}, {0, -1, 1, 1}, {0, 0, -1, 1},        {0, 0, 1, -1},       {1, 0, 3, 1},
                                 {0, 2, 1, 3},  {4, 0, 0, 0},  {INT64_MAX, 0, 2, 1}, {0, 2, 1, INT64_MAX}};
    FOR_EACH (b, blocks) {
        const tla_array block = tla_submatrix(a, (*b)[0], (*b)[1], (*b)[2], (*b)[3]);
        const tla_array derived[] = {block, tla_submatrix(block, 0, 0, 1, 1), tla_ragged(block, 0, NULL)};
        FOR_EACH (d, derived) assert_fails(tla_combine(ctx, 1, NULL, 0, d), TLA_INVALID_ARGUMENT, "within its 3 x 4");
    }
    assert_ok(tla_combine(ctx, 1, NULL, 0, TLA_REF(tla_submatrix(a, 3, 4, 0, 0))));
    assert_same_bits("a", a, before);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(mistakes_in_arrays),         TEST(a_matrix_beyond_its_buffer),
                               TEST(a_matrix_that_is_too_large), TEST(overlaps_are_judged_by_element),
                               TEST(in_place_is_all_or_nothing), TEST_IN_DOUBLE(many_interleaved_matrices),
                               TEST(blocks_outside_their_matrix)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
