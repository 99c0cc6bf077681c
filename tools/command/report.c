// What a finished job prints.
#include <err.h>
#include <inttypes.h>
#include <math.h>

#include "formats/formats.h"
#include "job.h"
#include "json.h"

static void print_findings(const job *j, const findings *f, const char *level) {
    for (int i = 0; i < f->count && i < MAX_FINDINGS; i++) {
        if (j->leading.count)
            warnx("%s: %s, matrix %" PRId64 ": %s", level, j->options->a, f->first[i].matrix, f->first[i].text);
        else
            warnx("%s: %s: %s", level, j->options->a, f->first[i].text);
    }
    if (f->count > MAX_FINDINGS) warnx("%s: and %" PRId64 " more", level, f->count - MAX_FINDINGS);
}

// A determinant's sign and logarithm matter in full, and for one matrix. Other scalars are figures about the batch.
static void print_scalar(const job *j, const result *r) {
    const tla_array *values = &r->value.array;
    if (j->results[0].scalar) {
        if (!j->leading.count) fprintf(stderr, "%s: %s\n", r->name, exact_numeral(values, 0, 0, 0).text);
        return;
    }
    double least = INFINITY, most = -INFINITY;
    for (int64_t m = 0; m < j->batch; m++) {
        if (dense_get(&j->info, m, 0, 0) != 0) continue;
        least = fmin(least, dense_get(values, m, 0, 0));
        most = fmax(most, dense_get(values, m, 0, 0));
    }
    if (least == most) fprintf(stderr, "%s: %g\n", r->name, least);
    if (least < most) fprintf(stderr, "%s: %g to %g\n", r->name, least, most);
}

static void print_summary(const job *j) {
    const tla_array *a = &j->a.array;
    fprintf(stderr, "device: %s\nproblem: ", j->device.name);
    if (j->leading.count) fprintf(stderr, "%" PRId64 " of ", j->batch);
    fprintf(stderr, "%" PRId64 " x %" PRId64 " in %s\n", a->rows, a->cols, precision_name(type_of(*a)));
    fprintf(stderr, "time: %.3g s\n", j->seconds);
    for (int i = 0; i < j->measure_count; i++) {
        for (const char *c = j->measures[i].name; *c; c++) fputc(*c == '_' ? ' ' : *c, stderr);
        fprintf(stderr, ": %.3g\n", j->measures[i].value);
    }
    for (int i = 1; i < j->result_count; i++)
        if (j->results[i].scalar) print_scalar(j, &j->results[i]);
}

static void print_result(const job *j) {
    const tla_array *values = &j->results[0].value.array;
    // The zeros of a failed matrix are printed only to keep the others in their places.
    const bool all_failed = j->failures.count >= j->batch;
    if (j->results[0].scalar) {
        for (int64_t m = 0; m < j->batch; m++) puts(exact_numeral(values, m, 0, 0).text);
    } else if (!j->results[0].path && !all_failed) {
        write_matrix_market(stdout, &j->results[0].value);
    }
}

static void json_findings(const char *count_key, const char *key, const findings *f) {
    json_integer(count_key, f->count);
    json_open(key, '[');
    for (int i = 0; i < f->count && i < MAX_FINDINGS; i++) {
        json_open(NULL, '{');
        json_integer("matrix", f->first[i].matrix);
        json_string("message", f->first[i].text);
        json_close('}');
    }
    json_close(']');
}

// A complex number is the array of its two parts.
static void json_entry(const char *key, double complex value, tla_type type) {
    if (!is_complex(type)) {
        json_number(key, creal(value), exact_digits(type));
        return;
    }
    json_open(key, '[');
    json_number(NULL, creal(value), exact_digits(type));
    json_number(NULL, cimag(value), exact_digits(type));
    json_close(']');
}

// Nested arrays, as NumPy's tolist gives them, of the values from `*next` on.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the array has dimensions
static void json_nest(const char *key, const int64_t *sizes, int depth, const tla_array *values, int64_t *next) {
    if (depth == 0) {
        json_entry(key, dense_get_complex(values, 0, 0, (*next)++), type_of(*values));
        return;
    }
    json_open(key, '[');
    for (int64_t i = 0; i < sizes[0]; i++) json_nest(NULL, sizes + 1, depth - 1, values, next);
    json_close(']');
}

static void json_array(const char *key, const tla_array *a, dimensions shape, bool show_rows, bool show_cols) {
    if (show_rows) shape.size[shape.count++] = a->rows;
    if (show_cols) shape.size[shape.count++] = a->cols;
    const tla_array values = tla_host_array(a->data, type_of(*a), 1, 1, a->batch * a->rows * a->cols);
    json_nest(key, shape.size, shape.count, &values, &(int64_t){0});
}

static void print_json(const job *j) {
    json_open(NULL, '{');
    json_string("command", j->options->command);
    json_string("input", j->options->a);
    json_boolean("passed", j->failures.count == 0);
    json_open("device", '{');
    json_device(&j->device);
    json_close('}');
    json_string("precision", precision_name(j->options->type));
    json_boolean("complex", is_complex(j->type));
    json_integer("batch", j->batch);
    json_integer("rows", j->a.array.rows);
    json_integer("cols", j->a.array.cols);
    json_number("seconds", j->seconds, 6);
    for (int i = 0; i < j->measure_count; i++) json_number(j->measures[i].name, j->measures[i].value, 6);
    json_findings("failure_count", "failures", &j->failures);
    json_findings("warning_count", "warnings", &j->warnings);
    json_array("info", &j->info, j->a.leading, false, false);
    for (int i = 0; i < j->result_count; i++) {
        const result *r = &j->results[i];
        if (!r->path) json_array(r->name, &r->value.array, j->leading, !r->scalar, !r->value.vector);
    }
    json_close('}');
}

void report_job(const job *j) {
    (j->options->json ? print_json : print_result)(j);
    fflush(stdout);
    if (!j->options->json) print_summary(j);
    print_findings(j, &j->warnings, "warning");
    print_findings(j, &j->failures, "error");
    for (int i = 0; i < j->result_count; i++)
        if (j->failures.count && j->results[i].path) warnx("%s was not written", j->results[i].path);
}
