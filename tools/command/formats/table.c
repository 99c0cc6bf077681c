#include "table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    source *from;
    table_layout layout;
    table_row first;  // the one that the others must match
    marks marks;
    bool one_number_a_row;  // so far, each row could also be read as that
    tla_array *array;       // its rows grow
    int64_t capacity;       // in rows
} reader;

static bool refuse_empty_cell(reader *r, const table_row *in, int64_t cell) {
    r->from->line = in->start.line;
    return refuse(r->from, "cell %" PRId64 " is empty", cell + 1);
}

// Empty cells may stand before and after the table, if they do so in every row.
static bool check_shape(reader *r, const table_row *next) {
    const table_row *first = &r->first;
    if (next->first < first->first) return refuse_empty_cell(r, first, next->first);
    if (next->end > first->end && next->end <= first->count) return refuse_empty_cell(r, first, first->end);
    if (next->end > first->end || next->count < first->end) {
        const bool commas = could_be_one_number(first->start.text) || could_be_one_number(next->start.text);
        return refuse(r->from,
                      "the row is ragged: it ends at cell %" PRId64 ", and line %" PRId64 " at cell %" PRId64 "%s",
                      next->end, first->start.line, first->end,
                      commas ? " (for one column with decimal commas, put the line sep=; first)" : "");
    }
    for (int64_t i = first->first + r->layout.labelled; i < first->end; i++)
        if (!*next->cells[i]) return refuse_empty_cell(r, next, i);
    return true;
}

static bool reserve_row(reader *r) {
    tla_array *a = r->array;
    if (a->rows < r->capacity) return true;
    r->capacity = 2 * r->capacity + 1;
    double *values = reallocarray(a->data, (size_t)(r->capacity * a->cols + 1), sizeof *values);
    if (!values) return refuse(r->from, "the table is too large for this machine's memory");
    a->data = values;
    return true;
}

static bool add_row(reader *r, const table_row *next) {
    r->from->line = next->start.line;
    if (!check_shape(r, next) || !reserve_row(r)) return false;
    tla_array *a = r->array;
    char **cells = next->cells + r->first.end - a->cols;
    double *values = (double *)a->data + a->rows++ * a->cols;
    for (int64_t col = 0; col < a->cols; col++)
        if (!parse_cell(r->from, &r->marks, cells[col], &values[col])) return false;
    r->one_number_a_row = r->one_number_a_row && could_be_one_number(next->start.text);
    return true;
}

// A first row that is refused may never have been meant as numbers.
static void advise_on_first_row(reader *r) {
    char *error = r->from->error;
    const size_t length = strlen(error);
    if (!is_numeric(r->first.cells[r->first.first + r->layout.labelled]))
        snprintf(error + length, sizeof r->from->error - length,
                 " (start a title with #; row labels need a header whose first cell is empty)");
}

static bool read_rows(reader *r) {
    table_row next = {.separator = r->layout.separator, .next = r->layout.data};
    r->first = next;
    next_row(&r->first);
    r->from->line = r->first.start.line;
    r->layout.labelled &= width_of(&r->first) > 1;
    r->one_number_a_row = r->layout.separator == ',';
    bool read = claim_size(r->from, 1, 0, width_of(&r->first) - r->layout.labelled, 0, r->array);
    while (read && next_row(&next)) read = add_row(r, &next);
    if (!read && r->array->rows == 1 && next.start.line == r->first.start.line) advise_on_first_row(r);
    if (read && next.open) {
        r->from->line = next.start.line;
        read = refuse(r->from, "a quote is not closed");
    }
    free_row(&next);
    return read;
}

// A vector is often saved as one row.
static tla_array as_matrix(const reader *r) {
    const tla_array *a = r->array;
    const bool vector = a->rows == 1 && a->cols == r->from->expected_rows;
    return tla_host_array(a->data, TLA_F64, 1, vector ? a->cols : a->rows, vector ? 1 : a->cols);
}

// Tables that read well, but may mean something else

// R's write.table and pandas' to_string give the column of labels no name at all. R quotes its labels, pandas indents
// its header, and both count the rows by default.
static bool may_have_labels(const reader *r) {
    const tla_array *a = r->array;
    const char *line = r->first.start.text;
    if (r->layout.separator == ' ' && *r->layout.header.text == ' ' && isdigit((unsigned char)*line)) return true;
    if (r->layout.names != a->cols - 1) return false;
    if (*line == '"' && strchr(line, '\n')[-1] != '"') return true;
    const double start = dense_get(a, 0, 0, 0);
    for (int64_t i = 0; i < a->rows; i++)
        if (dense_get(a, 0, i, 0) != start + (double)i) return false;
    return start == 0 || start == 1;
}

// A line of one cell, or of any words between spaces, may be a title.
static bool check_header(reader *r) {
    const table_layout *l = &r->layout;
    if (l->names == 0 || l->labelled) return true;
    r->from->line = l->header.line;
    if (may_have_labels(r))
        return refuse(r->from,
                      "the first column has no name, and may be row labels: remove it, or start this line with #");
    if (l->names == width_of(&r->first) || l->names == 1 || l->separator == ' ') return true;
    return refuse(r->from,
                  "the header has %" PRId64 " names for %" PRId64 " columns: if it is a title, start it with #",
                  l->names, width_of(&r->first));
}

// Three columns: the size and the number of entries, and then each entry's row, column and value.
static bool lists_entries(const tla_array *a) {
    if (a->cols != 3 || dense_get(a, 0, 0, 2) != (double)(a->rows - 1)) return false;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t col = 0; col < 2; col++) {
            const double index = dense_get(a, 0, i, col);
            if (index < 1 || index > dense_get(a, 0, 0, col) || index != trunc(index)) return false;
        }
    return a->rows > 3;
}

static bool check_meaning(reader *r) {
    const tla_array *a = r->array;
    const table_layout *l = &r->layout;
    const bool square_a = r->from->expected_rows == 0 && a->rows == a->cols;
    const bool named = l->names == width_of(&r->first);
    r->from->line = r->first.start.line;
    if (r->one_number_a_row && !l->declared && !named && !square_a)
        return refuse(r->from,
                      "the comma in '%.*s' is ambiguous, as in every row: put the line sep=, first if it separates "
                      "cells, or sep=; if it marks decimals",
                      (int)strcspn(r->first.start.text, "\n"), r->first.start.text);
    if (counts_columns(&r->first) && !named && !square_a && a->rows != r->from->expected_rows && a->rows > 1)
        return refuse(r->from,
                      "this row may be pandas' header, which counts the columns: delete it, or write its 0 as 0.0");
    if (l->separator == ' ' && !named && lists_entries(a))
        return refuse(r->from,
                      "this looks like Matrix Market without its first line: add that, or a header for a table");
    return true;
}

bool read_table(source *from, matrix *out) {
    reader r = {.from = from, .array = &out->array};
    char *text = read_text(from);
    bool read = text && find_layout(from, text, &r.layout) && read_rows(&r);
    if (read) out->array = as_matrix(&r);
    read = read && check_meaning(&r) && check_header(&r) && check_marks(from, &r.marks, r.layout.separator);
    out->vector = out->array.cols == 1;
    free_row(&r.first);
    free(text);
    return read;
}

// A whole number gets a point, which keeps its row from being read as a header or as one number with a decimal comma.
void write_csv(FILE *to, const matrix *m) {
    const tla_array *a = &m->array;
    for (int64_t i = 0; i < a->rows && !ferror(to); i++)
        for (int64_t j = 0; j < a->cols; j++) {
            char number[32];
            snprintf(number, sizeof number, "%.*g", exact_digits(type_of(*a)), dense_get(a, 0, i, j));
            fprintf(to, "%s%s%c", number, strpbrk(number, ".en") ? "" : ".0", j + 1 < a->cols ? ',' : '\n');
        }
}
