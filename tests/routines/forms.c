// Runs the registry's routines through the kernel API. Each operand, and scratch of exactly the promised size, lies
// between guard words in a slab.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "forms.h"
#include "programs.h"

enum { GAP = 17 };  // guard words before and after each operand
_Static_assert((int)WORK == (int)MOST_PARAMETERS, "slab.h has a place for each parameter");

typedef struct {
    slab_layout layout;
    tla_array entries, integers;
    problem p;  // views of those two
    tla_array work;
} slabs;

static bool is_one_thread(api_form form) { return form == LANE_FORM || form == WIDE_FORM; }

forms_program build_forms(tla_context *ctx, api_form form, int suite, tla_type type, group_shape shape) {
    char options[128];
    const char *complex_options = type == TLA_C64 ? "-DCOMPLEX=c64 -DTLA_WITH_C64" : "-DCOMPLEX=c128 -DTLA_WITH_C128";
    snprintf(options, sizeof options, "-DKERNEL=forms -DBITS=%zu -DIN_LOCAL=%d -DWIDE=%d -DSUITE=%d %s",
             8 * element_bytes(real_type(type)), form == LOCAL_FORM, form == WIDE_FORM, suite,
             is_complex(type) ? complex_options : "");
    const bool lanes = is_one_thread(form);
    const char *source = source_of("slab.h", "forms_prelude.h", lanes ? "lane_forms.cl" : "team_forms.cl",
                                   lanes ? TEST_BINARY_DIR "/lane_calls.h" : TEST_BINARY_DIR "/team_calls.h", NULL);
    return (forms_program){form, NULL, build_kernel(ctx, source, options, "forms"), shape, suite};
}

// The input that this output may be in a kernel, or -1.
static int replaced_by(const problem *p, int output) {
    return has_role(p, output, FORM_APART) ? -1 : index_named(p, parameter_of(p, output)->replaces);
}

static tla_array as_stored(const problem *p, int index, tla_array a) {
    return has_role(p, index, FORM_TRANSPOSES) ? tla_transposed(a) : a;
}

static slab_place reserve(int *used, int64_t rows, int64_t cols, bool padded) {
    const slab_place place = {*used, (int)rows, (int)cols, (int)cols + padded};
    *used += place.rows * place.stride + GAP;
    return place;
}

// The team forms get rows that are longer than their entries, wherever they take a view.
static slab_layout lay_out(const problem *p, api_form form, bool in_place) {
    slab_layout layout = {p->routine,           (int)size_in(p, 'm'), (int)size_in(p, 'n'),
                          (int)size_in(p, 'k'), (int)size_in(p, 'r'), .batch = (int)p->at[0].batch,
                          .entries = GAP,       .integers = GAP};
    FOR_OPERANDS (*p, i) {
        const tla_array a = as_stored(p, i, p->at[i]);
        layout.place[i] = reserve(a.type == TLA_I32 ? &layout.integers : &layout.entries, a.rows, a.cols,
                                  !is_one_thread(form) && is_view(parameter_of(p, i)));
    }
    FOR_OPERANDS (*p, i)
        if (in_place && replaced_by(p, i) >= 0) layout.place[i].offset = layout.place[replaced_by(p, i)].offset;
    const int64_t work = work_size(p->routine, is_one_thread(form), layout.m, layout.n, layout.k, layout.r);
    layout.place[WORK] = reserve(&layout.entries, work, 1, false);
    return layout;
}

static tla_array view_of(tla_array slab, slab_place place, teamla_element element) {
    slab = block_of(slab, 0, place.offset, place.rows, place.cols);
    if (element == REALS) slab = dense_part(slab, 0);
    slab.col_stride = 1;
    slab.row_stride = place.stride;
    return slab;
}

static slabs loaded_slabs(const problem *p, tla_type type, slab_layout layout) {
    const int64_t batch = p->at[p->at[0].type ? 0 : 1].batch;  // the first operand may be left out
    slabs s = {layout, new_array(type, batch, 1, layout.entries), new_array(TLA_I32, batch, 1, layout.integers),
               .p = {.routine = p->routine}};
    FOR_OPERANDS (*p, i) {
        s.p.at[i] = as_stored(
            p, i,
            view_of(p->at[i].type == TLA_I32 ? s.integers : s.entries, layout.place[i], parameter_of(p, i)->element));
        if (has_role(p, i, IN)) assign(s.p.at[i], p->at[i]);
    }
    s.work = view_of(s.entries, layout.place[WORK], ENTRIES);
    return s;
}

static bool run_form(tla_context *ctx, forms_program program, const slabs *s) {
    if (is_one_thread(program.form))
        assert_true(s->layout.entries <= MOST_LANE_ENTRIES && s->layout.integers <= MOST_LANE_INTEGERS);
    const tla_array local_entries = new_like(matrices_of(s->entries, 0, 1));
    const tla_array local_integers = new_like(matrices_of(s->integers, 0, 1));
    if (program.function) {
        for (int64_t m = 0; m < (program.form == WIDE_FORM ? 1 : s->entries.batch); m++)
            program.function(&s->layout, address_of(s->entries, m, 0, 0), address_of(s->integers, m, 0, 0),
                             local_entries.data, local_integers.data);
        return true;
    }
    const tla_array layout = new_array(TLA_I32, 1, 1, sizeof s->layout / sizeof(int));
    memcpy(layout.data, &s->layout, sizeof s->layout);
    const bool local = program.form == LOCAL_FORM;
    const argument arguments[] = {
        {.array = &layout},
        {.array = &s->entries},
        {.array = &s->integers},
        {.local_bytes = element_bytes(type_of(s->entries)) * (local ? (size_t)s->layout.entries : 1)},
        {.local_bytes = sizeof(int) * (local ? (size_t)s->layout.integers : 1)}};
    const int64_t for_each_slab = s->entries.batch / (program.form == LANE_FORM ? (int64_t)program.shape.x : 1);
    const int64_t groups = program.form == WIDE_FORM ? 2 : for_each_slab;  // that kernel has a loop
    return run_kernel(ctx, program.kernel, groups, program.shape, arguments, COUNT(arguments));
}

static void take_over(tla_array to, tla_array from) {
    FOR_ENTRIES (to, m, i, j) memcpy(address_of(to, m, i, j), address_of(from, m, i, j), element_bytes(type_of(to)));
}

// `before` takes over what a kernel may write, and must then equal `after` to the last guard word.
static void assert_nothing_else_changed(const slabs *before, const slabs *after) {
    FOR_OPERANDS (after->p, i)
        if (has_role(&after->p, i, OUT | FORM_OVERWRITES)) take_over(before->p.at[i], after->p.at[i]);
    take_over(before->work, after->work);
    const tla_array pairs[][2] = {{before->entries, after->entries}, {before->integers, after->integers}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const tla_array was = pairs[i][0], is = pairs[i][1];
        FOR_ENTRIES (is, m, row, col)
            if (memcmp(address_of(was, m, row, col), address_of(is, m, row, col), element_bytes(type_of(is))) != 0)
                fail_with("a stray write hit element %" PRId64 " of slab %" PRId64 " of type %d", col, m, is.type);
    }
}

// qr_solve leaves Q'B in B: it has B's inner products, and its first rows are RX.
static void check_rotated_b(const problem *given, const problem *solved) {
    const tla_array b = matrices_of(given->at[index_named(given, "b")], 0, 1);
    const tla_array rotated = matrices_of(solved->at[index_named(solved, "b")], 0, 1);
    const tla_array x = matrices_of(solved->at[index_named(solved, "x")], 0, 1);
    const tla_array r = block_of(matrices_of(given->at[index_named(given, "f->a")], 0, 1), 0, 0, x.rows, x.rows);
    assert_solves("RX - Q'B", triangle_of(r, UPPER, 0), x, block_of(rotated, 0, 0, x.rows, x.cols));
    assert_ratio("B'QQ'B - B'B", times(adjoint_of(rotated), rotated), times(adjoint_of(b), b),
                 (double)b.rows * roundoff_of(type_of(b)), LINEAR_THRESHOLD);
}

// An output that is also read brings its own values to the place that it shares with an input.
static problem as_shared(problem p) {
    FOR_OPERANDS (p, i)
        if (replaced_by(&p, i) >= 0 && has_role(&p, i, IN)) p.at[replaced_by(&p, i)] = p.at[i];
    return p;
}

static void check_call(tla_context *ctx, forms_program program, tla_type type, const problem *p, bool in_place) {
    const slab_layout layout = lay_out(p, program.form, in_place);
    const char *name = routine_at(p->routine)->name;
    trying("%s in form %d%s, m = %d, n = %d, k = %d", name, (int)program.form, in_place ? ", in place" : "", layout.m,
           layout.n, layout.k);
    const slabs before = loaded_slabs(p, type, layout), after = loaded_slabs(p, type, layout);
    if (!run_form(ctx, program, &after)) {
        print_message("Skipped: %s with n = %d does not fit this device\n", name, layout.n);
        return;
    }
    const problem expected = solved_on_host(in_place ? as_shared(*p) : *p);
    assert_same_results(ctx, &after.p, &expected);
    assert_nothing_else_changed(&before, &after);
    if (p->routine == QR_SOLVE && !in_place) check_rotated_b(p, &after.p);
}

problem solved_in_form(tla_context *ctx, forms_program program, tla_type type, const problem *p) {
    const slabs s = loaded_slabs(p, type, lay_out(p, program.form, false));
    trying("%s in form %d", routine_at(p->routine)->name, (int)program.form);
    assert_true(run_form(ctx, program, &s));
    return s.p;
}

// Padding, and a row past the end.
static void check_missing_rows(tla_context *ctx, forms_program program, tla_type type, const problem *p) {
    const double missing[] = {-1, (double)size_in(p, 'm')};
    FOR_OPERANDS (*p, i) {
        if (!has_role(p, i, PICKS) || p->at[i].rows == 0) continue;
        FOR_EACH (row, missing) {
            const problem changed = copy_of_problem(*p);
            fill(block_of(changed.at[i], 0, 0, 1, 1), *row);
            check_call(ctx, program, type, &changed, false);
        }
    }
}

static bool holds(forms_program program, routine r) {
    if (!(is_one_thread(program.form) ? routine_at(r)->lane_form : routine_at(r)->team_form)) return false;
    return is_chosen(r) && (program.suite == ALL_SUITES || program.suite == suite_of(r));
}

void check_forms(tla_context *ctx, forms_program program, tla_type type, problem_size size) {
    FOR_ROUTINES (r) {
        const int most_n = is_one_thread(program.form) ? routine_at(r)->most_lane_n : 0;
        if (!holds(program, r) || (most_n && size.n > most_n)) continue;
        const problem p = mixed_problem(r, type, size);
        FOR_OPERANDS (p, i)
            if (program.form == WIDE_FORM && has_role(&p, i, PICKS)) assign(p.at[i], matrices_of(p.at[i], 0, 1));
        check_call(ctx, program, type, &p, false);
        check_missing_rows(ctx, program, type, &p);
        FOR_OPERANDS (p, i) {
            if (replaced_by(&p, i) >= 0) check_call(ctx, program, type, &p, true);
            problem without = p;
            without.at[i] = (tla_array){0};
            if (has_role(&p, i, OPTIONAL) && !has_role(&p, i, FORM_REQUIRED))
                check_call(ctx, program, type, &without, false);
        }
        release_arrays();
    }
}

// The letter for the rows (side 0) or the columns of a view that a form takes; or 0 if any number will do.
static int letter_of(const problem *p, int index, int side) {
    if (!is_view(parameter_of(p, index)) || (side == 1 && has_role(p, index, ANY_COLS))) return 0;
    return parameter_of(p, index)->shape[side != has_role(p, index, FORM_TRANSPOSES)];
}

static bool is_bound(const problem *p, int letter) {
    int uses = letter == 'm' && routine_at(p->routine)->call_with_widths;
    FOR_OPERANDS (*p, i) uses += (letter_of(p, i, 0) == letter) + (letter_of(p, i, 1) == letter);
    return letter == '1' || letter == '?' || (letter && uses > 1);
}

static void check_misfit(tla_context *ctx, forms_program program, tla_type type, const problem *p, int index,
                         int side) {
    const check_routine *r = routine_at(p->routine);
    trying("%s with the wrong number of %s in %s", r->name, side ? "columns" : "rows", parameter_of(p, index)->name);
    const slabs before = loaded_slabs(p, type, lay_out(p, program.form, false));
    slabs after = loaded_slabs(p, type, before.layout);
    *(side ? &after.layout.place[index].cols : &after.layout.place[index].rows) += 1000;
    start_capture();
    const bool ran = run_form(ctx, program, &after);
    const char *printed = end_capture();
    assert_true(ran);
    char name[64], expected[96];
    assert_int_equal(sscanf(r->team_form, "TEAM(%63[a-z_]", name), 1);
    snprintf(expected, sizeof expected, "tla_team_%s%s_%s: ", name, program.form == LOCAL_FORM ? "_local" : "",
             suffix_of(type));
    if (strncmp(printed, expected, strlen(expected)) != 0 || strchr(printed, '\n') != strchr(printed, 0) - 1)
        fail_with("it printed \"%s\"", printed);
    assert_same_bits("the entries", after.entries, before.entries);
    assert_same_bits("the integers", after.integers, before.integers);
}

void check_misfits(tla_context *ctx, forms_program program, tla_type type) {
    FOR_ROUTINES (r) {
        if (!holds(program, r) || strchr(routine_at(r)->team_form, ';')) continue;  // which joins two calls
        const problem p = mixed_problem(r, type, (problem_size){1, 7, 5, 3});
        FOR_OPERANDS (p, i)
            for (int side = 0; side < 2; side++)
                if (is_bound(&p, letter_of(&p, i, side))) check_misfit(ctx, program, type, &p, i, side);
        release_arrays();
    }
}
