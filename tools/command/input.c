#include "input.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "console.h"
#include "entry.h"
#include "formats/formats.h"

matrix load_matrix(const char *path, int64_t max_cols, int64_t expected_rows) {
    const int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    source from = {
        .max_cols = max_cols, .max_entries = memory / (int64_t)sizeof(double), .expected_rows = expected_rows};
    matrix m = {0};
    if (read_matrix(&from, path, &m)) return m;
    free(m.array.data);
    if (from.line) quit(STATUS_BAD_INPUT, "%s:%" PRId64 ": %s", path, from.line, from.error);
    quit(STATUS_BAD_INPUT, "%s: %s", path, from.error);
}

static void convert(matrix *m, tla_type type) {
    const tla_array before = m->array;
    m->array = dense_copy(&before, type);
    free(before.data);
}

void promote_to_complex(matrix *m) {
    if (!is_complex(type_of(m->array))) convert(m, TLA_C128);
}

static bool rounds_within(double complex value, double scale) {
    return larger_part(value - (float complex)value) <= FLT_EPSILON * scale;
}

double *row_scales(tla_array a, int64_t m) {
    double *scales = allocate(a.rows, sizeof *scales);
    for (int64_t row = 0; row < a.rows; row++)
        for (int64_t col = 0; col < a.cols; col++) scales[row] = fmax(scales[row], size_at(&a, m, row, col));
    return scales;
}

// Returns how many entries of matrix `m` lose more than a rounding.
static int64_t check_float_range(const char *path, const tla_array *a, int64_t m) {
    double *rows = row_scales(*a, m), *cols = row_scales(tla_transposed(*a), m);
    int64_t lost = 0;
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t col = 0; col < a->cols; col++) {
            const double complex value = dense_get_complex(a, m, row, col);
            const double size = larger_part(value);
            if (!isfinite(size) || rounds_within(value, size)) continue;
            lost++;
            if (rounds_within(value, fmin(rows[row], cols[col]))) continue;
            free(rows);
            free(cols);
            quit(STATUS_BAD_INPUT, "%s: %s is too %s for --float", path, numeral_of(value, type_of(*a), 6).text,
                 size > 1 ? "large" : "small");
        }
    free(rows);
    free(cols);
    return lost;
}

underflows round_to_float(const char *path, matrix *m) {
    const tla_array wide = m->array;
    underflows found = {0};
    for (int64_t i = 0; i < wide.batch; i++) {
        if (found.count == 0) found.first_matrix = i;
        found.count += check_float_range(path, &wide, i);
    }
    convert(m, is_complex(type_of(wide)) ? TLA_C64 : TLA_F32);
    return found;
}

enum { SHAPE_TEXT = 80 };

static const char *shape_text(const dimensions *shape, char text[static SHAPE_TEXT]) {
    text[0] = 0;
    for (int d = 0; d < shape->count; d++)
        snprintf(text + strlen(text), SHAPE_TEXT - strlen(text), "%s%" PRId64, d ? " x " : "", shape->size[d]);
    return text;
}

dimensions common_batch(const char *a_path, const matrix *a, const char *b_path, const matrix *b) {
    const int count = a->leading.count > b->leading.count ? a->leading.count : b->leading.count;
    dimensions padded[2] = {{count, {0}}, {count, {0}}};
    for (int side = 0; side < 2; side++) {
        const dimensions *own = side ? &b->leading : &a->leading;
        for (int d = 0, from = own->count - count; d < count; d++, from++)
            padded[side].size[d] = from < 0 ? 1 : own->size[from];
    }
    if (a->array.batch == 1) return padded[1];
    if (b->array.batch == 1 || memcmp(padded[0].size, padded[1].size, sizeof padded[0].size) == 0) return padded[0];
    char a_text[SHAPE_TEXT], b_text[SHAPE_TEXT];
    quit(STATUS_BAD_INPUT, "%s has %s matrices, but %s has %s", b_path, shape_text(&b->leading, b_text), a_path,
         shape_text(&a->leading, a_text));
}
