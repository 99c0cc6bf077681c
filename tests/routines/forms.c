// Runs the workloads through the kernel API. Each operand, and scratch of exactly the promised size, lies between
// guard words in a slab.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <teamla/kernel.h>

#include "programs.h"

enum { GAP = 17 };  // guard words before and after each operand

typedef struct {
    slab_layout layout;
    tla_array reals, integers;
    tla_array at[OPERANDS];  // views of those two
} slabs;

forms_program build_forms(tla_context *ctx, api_form form, tla_type type, group_shape shape) {
    char options[64];
    snprintf(options, sizeof options, "-DKERNEL=forms -DBITS=%zu -DIN_LOCAL=%d", 8 * element_bytes(type),
             form == LOCAL_FORM);
    const char *source =
        source_of("operands.h", "forms_prelude.h", form == LANE_FORM ? "lane_forms.cl" : "team_forms.cl", NULL);
    return (forms_program){form, NULL, build_kernel(ctx, source, options, "forms"), shape};
}

static void add_scratch(operands *p, enum family family) {
    const tla_array b = p->at[TALL_B];
    const int64_t m = b.rows, n = p->at[TALL].cols, k = b.cols;
    const int64_t work[FAMILIES] = {[JACOBI] = tla_eigh_work_size(n),
                                    [QR] = tla_qr_work_size(m, n > k ? n : k),
                                    [TRIDIAGONAL] = tla_eigh_tridiagonal_work_size(n),
                                    [SOLVE_GRADIENTS] = tla_solve_backward_work_size(n, k),
                                    [CHOLESKY_GRADIENTS] = tla_solve_backward_work_size(n, k)};
    if (work[family]) p->at[WORK] = new_array(type_of(b), b.batch, work[family], 1);
    if (family == CHOLESKY_GRADIENTS)
        p->at[WORK_2] = new_array(type_of(b), b.batch, tla_cholesky_backward_work_size(n), 1);
    if (family == QR) p->at[TALL_WORK] = new_like(b);
}

// The team forms get rows that are longer than their entries, wherever they take a view.
static slabs lay_out(const operands *p, api_form form) {
    slabs s = {.layout = {.reals = GAP, .integers = GAP}};
    for (int i = 0; i < OPERANDS; i++) {
        const tla_array a = p->at[i];
        if (!a.type) continue;
        const bool is_view = a.cols > 1 || i == SQUARE_B || i == EIGENVALUES || (i >= COLUMNS && i <= FUSED_X);
        const int stride = (int)a.cols + (form != LANE_FORM && is_view);
        int *used = a.type == TLA_I32 ? &s.layout.integers : &s.layout.reals;
        s.layout.place[i] = (slab_place){*used, (int)a.rows, (int)a.cols, stride};
        *used += (int)a.rows * stride + GAP;
    }
    s.reals = new_array(type_of(p->at[GENERAL]), p->at[GENERAL].batch, 1, s.layout.reals);
    s.integers = new_array(TLA_I32, s.reals.batch, 1, s.layout.integers);
    for (int i = 0; i < OPERANDS; i++) {
        if (!p->at[i].type) continue;
        const slab_place place = s.layout.place[i];
        s.at[i] = block_of(p->at[i].type == TLA_I32 ? s.integers : s.reals, 0, place.offset, place.rows, place.cols);
        s.at[i].row_stride = place.stride;
    }
    return s;
}

static bool run(tla_context *ctx, forms_program program, enum family family, const slabs *s) {
    if (program.form == LANE_FORM)
        assert_true(s->layout.reals <= MOST_LANE_REALS && s->layout.integers <= MOST_LANE_INTEGERS);
    const tla_array local_reals = new_like(matrices_of(s->reals, 0, 1));
    const tla_array local_integers = new_like(matrices_of(s->integers, 0, 1));
    if (program.function) {
        for (int64_t m = 0; m < s->reals.batch; m++)
            program.function((int)family, &s->layout, address_of(s->reals, m, 0, 0), address_of(s->integers, m, 0, 0),
                             local_reals.data, local_integers.data);
        return true;
    }
    const tla_array layout = new_array(TLA_I32, 1, 1, sizeof s->layout / sizeof(int));
    memcpy(layout.data, &s->layout, sizeof s->layout);
    const bool local = program.form == LOCAL_FORM;
    const argument arguments[] = {
        {.value = (cl_int)family},
        {.array = &layout},
        {.array = &s->reals},
        {.array = &s->integers},
        {.local_bytes = element_bytes(type_of(s->reals)) * (local ? (size_t)s->layout.reals : 1)},
        {.local_bytes = sizeof(int) * (local ? (size_t)s->layout.integers : 1)}};
    const int64_t groups = s->reals.batch / (program.form == LANE_FORM ? (int64_t)program.shape.x : 1);
    return run_kernel(ctx, program.kernel, groups, program.shape, arguments, COUNT(arguments));
}

// `before` takes over what a kernel may write, and must then equal `after` to the last guard word.
static void assert_nothing_else_changed(const slabs *before, const slabs *after) {
    for (int i = FIRST_RESULT; i < OPERANDS; i++) {
        const tla_array a = after->at[i];
        FOR_ENTRIES (a, m, row, col)
            memcpy(address_of(before->at[i], m, row, col), address_of(a, m, row, col), element_bytes(type_of(a)));
    }
    const tla_array pairs[][2] = {{before->reals, after->reals}, {before->integers, after->integers}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const tla_array was = pairs[i][0], is = pairs[i][1];
        FOR_ENTRIES (is, m, row, col)
            if (memcmp(address_of(was, m, row, col), address_of(is, m, row, col), element_bytes(type_of(is))) != 0)
                fail_with("a stray write hit element %" PRId64 " of slab %" PRId64 " of type %d", col, m, is.type);
    }
}

// qr_solve leaves Q'B in B: it has B's inner products, and its first rows are RX.
static void check_rotated_b(const slabs *s) {
    const tla_array b = matrices_of(s->at[TALL_B], 0, 1), rotated = matrices_of(s->at[TALL_WORK], 0, 1);
    const tla_array x = matrices_of(s->at[COLUMNS], 0, 1),
                    r = block_of(matrices_of(s->at[FACTOR], 0, 1), 0, 0, x.rows, x.rows);
    assert_solves("RX - Q'B", triangle_of(r, UPPER, 0), x, block_of(rotated, 0, 0, x.rows, x.cols));
    assert_ratio("B'QQ'B - B'B", times(tla_transposed(rotated), rotated), times(tla_transposed(b), b),
                 (double)b.rows * roundoff_of(type_of(b)), LINEAR_THRESHOLD);
}

static slabs loaded_slabs(const operands *p, api_form form) {
    const slabs s = lay_out(p, form);
    for (int i = 0; i < OPERANDS; i++)
        if (i < FIRST_RESULT || p->start[i].type) assign(s.at[i], i < FIRST_RESULT ? p->at[i] : p->start[i]);
    return s;
}

void check_forms(tla_context *ctx, forms_program program, operands problem) {
    const tla_array tall = problem.at[TALL];
    for (enum family family = 0; family < (program.form == LANE_FORM ? LANE_FAMILIES : FAMILIES); family++) {
        operands expected = run_on_twin(family, problem), actual = problem;
        expected.names[FUSED_X] = expected.names[FUSED_INFO] = NULL;
        expected.at[FUSED_X] = expected.at[FUSED_INFO] = (tla_array){0};
        add_scratch(&expected, family);
        trying("%s in form %d on %" PRId64 " x %" PRId64 ", k = %" PRId64, name_of(family), (int)program.form,
               tall.rows, tall.cols, problem.at[TALL_B].cols);
        const slabs before = loaded_slabs(&expected, program.form), after = loaded_slabs(&expected, program.form);
        if (!run(ctx, program, family, &after)) {
            print_message("Skipped: %s with n = %" PRId64 " does not fit this device\n", name_of(family), tall.cols);
            continue;
        }
        memcpy(actual.at, after.at, sizeof actual.at);
        assert_same_results(ctx, &actual, &expected);
        assert_nothing_else_changed(&before, &after);
        if (family == QR) check_rotated_b(&after);
    }
}
