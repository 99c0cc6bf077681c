// What a finished job prints.
#include <err.h>
#include <inttypes.h>

#include "job.h"
#include "json.h"

static void print_findings(const job *j, const findings *f, const char *level) {
    for (int i = 0; i < f->count && i < MAX_FINDINGS; i++) {
        if (j->batched)
            warnx("%s: %s, matrix %" PRId64 ": %s", level, j->options->a, f->first[i].matrix, f->first[i].text);
        else
            warnx("%s: %s: %s", level, j->options->a, f->first[i].text);
    }
    if (f->count > MAX_FINDINGS) warnx("%s: and %" PRId64 " more", level, f->count - MAX_FINDINGS);
}

static void print_summary(const job *j) {
    const tla_array *a = &j->a.array;
    fprintf(stderr, "device: %s\nproblem: ", j->device.name);
    if (j->batched) fprintf(stderr, "%" PRId64 " of ", j->batch);
    fprintf(stderr, "%" PRId64 " x %" PRId64 " in %s\n", a->rows, a->cols, precision_name(type_of(a)));
    fprintf(stderr, "time: %.3g s\n", j->seconds);
    for (int i = 0; i < j->measure_count; i++) {
        for (const char *c = j->measures[i].name; *c; c++) fputc(*c == '_' ? ' ' : *c, stderr);
        fprintf(stderr, ": %.3g\n", j->measures[i].value);
    }
    for (int i = 1; j->scalars && !j->batched && i < j->result_count; i++)
        fprintf(stderr, "%s: %.*g\n", j->results[i].name, exact_digits(type_of(a)),
                dense_get(&j->results[i].value.array, 0, 0, 0));
}

static void print_result(const job *j) {
    const tla_array *values = &j->results[0].value.array;
    // The zeros of a failed matrix are printed only to keep the others in their places.
    const bool all_failed = j->failures.count >= j->batch;
    if (j->scalars) {
        for (int64_t m = 0; m < j->batch; m++)
            printf("%.*g\n", exact_digits(type_of(values)), dense_get(values, m, 0, 0));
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

// Nested arrays over the dimensions that are shown, as NumPy's tolist gives them.
static void json_array(const char *key, const tla_array *a, bool show_batch, bool show_rows, bool show_cols) {
    const char *matrix_key = show_batch ? NULL : key, *row_key = show_rows ? NULL : matrix_key;
    if (show_batch) json_open(key, '[');
    for (int64_t m = 0; m < a->batch; m++) {
        if (show_rows) json_open(matrix_key, '[');
        for (int64_t row = 0; row < a->rows; row++) {
            if (show_cols) json_open(row_key, '[');
            for (int64_t col = 0; col < a->cols; col++)
                json_number(show_cols ? NULL : row_key, dense_get(a, m, row, col), exact_digits(type_of(a)));
            if (show_cols) json_close(']');
        }
        if (show_rows) json_close(']');
    }
    if (show_batch) json_close(']');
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
    json_integer("batch", j->batch);
    json_integer("rows", j->a.array.rows);
    json_integer("cols", j->a.array.cols);
    json_number("seconds", j->seconds, 6);
    for (int i = 0; i < j->measure_count; i++) json_number(j->measures[i].name, j->measures[i].value, 6);
    json_findings("failure_count", "failures", &j->failures);
    json_findings("warning_count", "warnings", &j->warnings);
    json_array("info", &j->info, j->a.batched, false, false);
    for (int i = 0; i < j->result_count; i++) {
        const result *r = &j->results[i];
        if (!r->path) json_array(r->name, &r->value.array, j->batched, !j->scalars, !r->value.vector);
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
