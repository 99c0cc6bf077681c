#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../kernels/core/sizes.h"
#include "../../kernels/svd/routines.h"
#include "console.h"
#include "entry.h"
#include "input.h"
#include "output.h"
#include "residual.h"

static void check_shapes(const job *j, shape_rule rule) {
    const options *o = j->options;
    const tla_array *a = &j->a.array, *b = &j->b.array;
    if ((rule == SQUARE && a->rows != a->cols) || (rule == NOT_WIDE && a->rows < a->cols))
        quit(STATUS_BAD_INPUT, "%s: %s needs %s, and this one is %" PRId64 " x %" PRId64, o->a, o->command,
             rule == SQUARE ? "a square matrix" : "--min-norm, or a matrix with at least as many rows as columns",
             a->rows, a->cols);
    if (!o->b) return;
    if (b->rows != a->rows)
        quit(STATUS_BAD_INPUT, "%s has %" PRId64 " rows, but %s has %" PRId64 "%s", o->b, b->rows, o->a, a->rows,
             j->a.leading.count > j->b.leading.count ? " (a batch of vectors has the shape batch x rows x 1)" : "");
}

static void convert_to_float(job *j, const char *name, const char *path, matrix *m) {
    const underflows lost = round_to_float(path, m);
    if (lost.count)
        add_finding(&j->warnings, &(piece){0}, lost.first_matrix,
                    "%s has entries that underflow in float (%" PRId64 " in all), each tiny in its row and column",
                    name, lost.count);
}

static void check_outputs(const options *o) {
    const char *const paths[] = {o->output, o->vectors, o->left, o->right};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (!paths[i]) continue;
        check_destination(paths[i], 1);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (paths[earlier] && same_destination(paths[earlier], paths[i]))
                quit(STATUS_BAD_INPUT, "%s cannot hold both of two results", paths[earlier]);
    }
}

void start_job(job *j, const options *o, shape_rule rule) {
    *j = (job){.options = o};
    if (o->b && strcmp(o->a, "-") == 0 && strcmp(o->b, "-") == 0)
        quit(STATUS_BAD_INPUT, "standard input can hold A or B, not both");
    check_outputs(o);
    j->ctx = open_device(o->device, o->team, &j->device);
    if (o->type == TLA_F64 && !j->device.has_f64)
        quit(STATUS_BAD_INPUT, "%s has no double precision: use --float, or another --device", j->device.name);

    show_progress("reading", 0, 0);
    j->a = load_matrix(o->a, TLA_MAX_N, 0);
    if (o->b) j->b = load_matrix(o->b, INT64_MAX, j->a.array.rows);
    check_shapes(j, rule);
    j->leading = o->b ? common_batch(o->a, &j->a, o->b, &j->b) : j->a.leading;
    if (o->b && j->a.array.type != j->b.array.type) {
        promote_to_complex(&j->a);
        promote_to_complex(&j->b);
    }
    if (o->type == TLA_F32) convert_to_float(j, "A", o->a, &j->a);
    if (o->type == TLA_F32 && o->b) convert_to_float(j, "B", o->b, &j->b);
    j->type = type_of(j->a.array);
    j->batch = o->b && j->a.array.batch == 1 ? j->b.array.batch : j->a.array.batch;
    j->info = dense_zeros(TLA_I32, j->a.array.batch, 1, 1);
}

void add_result(job *j, const char *name, const char *path, tla_type type, int64_t rows, int64_t cols, bool vector) {
    if (path) check_destination(path, j->batch);
    const matrix value = {dense_zeros(type, j->batch, rows, cols), j->leading, vector};
    j->results[j->result_count++] = (result){name, path, value, false};
}

void add_scalar(job *j, const char *name, tla_type type) {
    j->results[j->result_count++] = (result){name, NULL, {dense_zeros(type, j->batch, 1, 1), j->leading, true}, true};
}

void add_measure(job *j, const char *name, long double value) {
    int i = 0;
    while (i < j->measure_count && strcmp(j->measures[i].name, name) != 0) i++;
    if (i == j->measure_count) j->measure_count++;
    j->measures[i] = (measure){name, (double)worse(j->measures[i].value, value)};
}

void add_finding(findings *to, const piece *p, int64_t m, const char *format, ...) {
    const int64_t i = to->count++;
    if (i >= MAX_FINDINGS) return;
    to->first[i].matrix = p->first + m;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(to->first[i].text, sizeof to->first[i].text, format, arguments);
    va_end(arguments);
}

static bool find_not_finite(const tla_array *a, int64_t m, int64_t *row, int64_t *col) {
    for (*row = 0; *row < a->rows; ++*row)
        for (*col = 0; *col < a->cols; ++*col)
            if (!isfinite(size_at(a, m, *row, *col))) return true;
    return false;
}

bool fail_matrix(job *j, const piece *p, int64_t m, const char *words, int column) {
    int64_t row, col;
    const bool finite = !find_not_finite(&p->a, m, &row, &col);
    if (!finite)
        add_finding(&j->failures, p, m, "the entry in row %" PRId64 ", column %" PRId64 " is not finite (info %d)",
                    row + 1, col + 1, info_of(p, m));
    else if (column)
        add_finding(&j->failures, p, m, "column %d %s (info %d)", column, words, info_of(p, m));
    else
        add_finding(&j->failures, p, m, "%s (info %d)", words, info_of(p, m));
    return finite;
}

bool check_finite(job *j, const piece *p, int64_t m) {
    int64_t row, col;
    for (int i = 0; i < j->result_count; i++) {
        if (j->results[i].scalar || !find_not_finite(&p->results[i], m, &row, &col)) continue;
        const bool from_b = j->options->b && find_not_finite(&p->b, m, &row, &col);
        add_finding(&j->failures, p, m, "the result is not finite: %s", from_b ? "neither is B" : "it overflowed");
        return false;
    }
    return true;
}

static bool has_underflowed_column(const tla_array *x, int64_t m) {
    for (int64_t col = 0; col < x->cols; col++) {
        double largest = 0;
        for (int64_t row = 0; row < x->rows; row++) largest = fmax(largest, size_at(x, m, row, col));
        if (largest < least_normal(type_of(*x))) return true;
    }
    return false;
}

void judge_ratio(job *j, const piece *p, int64_t m, long double ratio, double limit, const char *cause) {
    add_measure(j, "residual_ratio", ratio);
    if (ratio < limit) return;
    if (!cause)
        cause = has_underflowed_column(&p->results[0], m) ? "the result underflowed" : "the result is inaccurate";
    add_finding(&j->failures, p, m, "the residual ratio is %.3g, and must be below %g: %s", (double)ratio, limit,
                cause);
}

double cutoff_of(const job *j) {
    const tla_array *a = &j->a.array;
    if (j->options->cutoff >= 0) return j->options->cutoff;
    return (double)TLA_DEFAULT_CUTOFF(a->rows, a->cols) * epsilon_of(type_of(*a));
}

// Pieces bound the memory for factors and let progress move, yet each fills the device.
static int64_t piece_size(const job *j) {
    enum { PIECE_BYTES = 16 << 20, BYTES_A_COLUMN = 224 };  // the latter for pivots and the test for singularity
    const tla_array *a = &j->a.array;
    if (a->batch == 1) return j->batch;  // it is factored once
    const int64_t entry_bytes = parts_of(j->type) * (int64_t)sizeof(double);
    const int64_t fitting = PIECE_BYTES / ((a->rows * entry_bytes + BYTES_A_COLUMN) * a->cols + 1);
    return fitting > 4 * j->device.compute_units ? fitting : 4 * j->device.compute_units + 1;
}

static void save_results(const job *j) {
    show_progress("writing", 0, 0);
    for (int i = 0; i < j->result_count; i++)
        if (j->results[i].path) stage_matrix(j->results[i].path, &j->results[i].value);
    commit_matrices();
}

int finish_job(job *j, const char *activity, void (*compute)(job *, const piece *)) {
    for (int64_t first = 0, size = piece_size(j); first < j->batch; first += size) {
        const int64_t count = j->batch - first < size ? j->batch - first : size;
        piece p = {.first = first, .count = count, .info = dense_slice(j->info, first, count)};
        p.a = dense_slice(j->a.array, first, count);
        p.b = dense_slice(j->b.array, first, count);
        for (int i = 0; i < j->result_count; i++) p.results[i] = dense_slice(j->results[i].value.array, first, count);
        show_progress(activity, first / size, (j->batch + size - 1) / size);
        compute(j, &p);
    }
    if (j->failures.count == 0) save_results(j);
    hide_progress();
    report_job(j);

    for (int i = 0; i < j->result_count; i++) free(j->results[i].value.array.data);
    free(j->a.array.data);
    free(j->b.array.data);
    free(j->info.data);
    tla_close(j->ctx);
    return j->failures.count ? STATUS_FAILED : EXIT_SUCCESS;
}
