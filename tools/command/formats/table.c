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
    tla_array *array;       // its rows grow, and it turns complex at the first such cell
    int64_t capacity;       // in rows

    // What the complex cells so far have shown.
    bool pairs, others;   // some are like (1,2); some are not, or are real
    bool surely_complex;  // one can be neither a name nor a row's label
    int64_t loose_terms;  // how often each row has the like of 1 -2i, or 0 if the rows differ in that
} reader;

static bool refuse_empty_cell(reader *r, const table_row *in, int64_t cell) {
    r->from->line = in->start.line;
    return refuse(r->from, "cell %" PRId64 " is empty", cell + 1);
}

// Between blanks, 1 -2i may be one number or two.
static int64_t count_loose_terms(const reader *r, const table_row *row) {
    int64_t found = 0;
    for (int64_t i = row->first + 1; i < row->end && r->layout.separator == ' '; i++)
        found += is_imaginary_term(row->cells[i]) && is_real(row->cells[i - 1]);
    return found;
}

// Empty cells may stand before and after the table, if they do so in every row.
static bool check_shape(reader *r, const table_row *next) {
    const table_row *first = &r->first;
    if (next->first < first->first) return refuse_empty_cell(r, first, next->first);
    if (next->end > first->end && next->end <= first->count) return refuse_empty_cell(r, first, first->end);
    if (next->end > first->end || next->count < first->end) {
        const char *advice = "";
        if (could_be_one_number(first->start.text) || could_be_one_number(next->start.text))
            advice = " (for one column with decimal commas, put the line sep=; first)";
        if (count_loose_terms(r, first) || count_loose_terms(r, next)) advice = " (1 -2i is two cells, and 1-2i one)";
        return refuse(r->from,
                      "the row is ragged: it ends at cell %" PRId64 ", and line %" PRId64 " at cell %" PRId64 "%s",
                      next->end, first->start.line, first->end, advice);
    }
    for (int64_t i = first->first + r->layout.labelled; i < first->end; i++)
        if (!*next->cells[i]) return refuse_empty_cell(r, next, i);
    return true;
}

static bool reserve_row(reader *r) {
    tla_array *a = r->array;
    if (a->rows < r->capacity) return true;
    r->capacity = 2 * r->capacity + 1;
    void *values = reallocarray(a->data, (size_t)(r->capacity * a->cols + 1), element_bytes(type_of(*a)));
    if (!values) return refuse(r->from, "the table is too large for this machine's memory");
    a->data = values;
    return true;
}

static void turn_complex(reader *r) {
    const tla_array real = *r->array;
    *r->array = dense_copy(&real, TLA_C128);
    r->capacity = real.rows;
    free(real.data);
}

// Parentheses also mark a negative amount, so (1,5) is a pair only among its like.
static bool parse_cell(reader *r, char *cell, int64_t col) {
    tla_array *a = r->array;
    complex_cell parts;
    double real, imaginary = 0;
    const bool has_parts = split_complex(cell, &parts);
    if (!parse_real(r->from, &r->marks, has_parts ? parts.real : cell, &real)) return false;
    if (has_parts && !parse_real(r->from, &r->marks, parts.imaginary, &imaginary)) return false;
    *(has_parts && parts.pair ? &r->pairs : &r->others) = true;
    if (r->pairs && r->others)
        return refuse(r->from, "'%.40s' is unlike the cells before it: write all as (real,imaginary), or none", cell);
    r->surely_complex |= has_parts && (col > 0 || !is_bare_unit(cell));
    if (has_parts && !is_complex(type_of(*a))) turn_complex(r);
    dense_set_complex(a, 0, a->rows - 1, col, CMPLX(real, imaginary));
    return true;
}

static bool add_row(reader *r, const table_row *next) {
    r->from->line = next->start.line;
    if (!check_shape(r, next) || !reserve_row(r)) return false;
    tla_array *a = r->array;
    char **cells = next->cells + r->first.end - a->cols;
    const int64_t loose_terms = count_loose_terms(r, next);
    r->loose_terms = a->rows == 0 || loose_terms == r->loose_terms ? loose_terms : 0;
    a->rows++;
    for (int64_t col = 0; col < a->cols; col++) dense_set_complex(a, 0, a->rows - 1, col, 0);
    for (int64_t col = 0; col < a->cols; col++)
        if (!parse_cell(r, cells[col], col)) return false;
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
    bool read = claim_size(r->from, TLA_F64, 1, 0, width_of(&r->first) - r->layout.labelled, 0, r->array);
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
    return tla_host_array(a->data, type_of(*a), 1, vector ? a->cols : a->rows, vector ? 1 : a->cols);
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

// A header of one letter throughout, such as I above a column of currents, could be a row of the table.
static bool may_be_units(const reader *r, const table_row *header) {
    const char *name = header->cells[header->first];
    for (int64_t i = header->first; i < header->end; i++)
        if (strcmp(header->cells[i], name) != 0) return false;
    return is_bare_unit(name) && width_of(header) == width_of(&r->first) &&
           (width_of(header) > 1 || is_complex(type_of(*r->array)));
}

static bool refuse_letter(reader *r, const table_row *in) {
    r->from->line = in->start.line;
    return refuse(r->from, "'%s' may be a name or the imaginary unit: write the number as 1i, or a longer name",
                  in->cells[in->first]);
}

// The corner may be the name of the rows' labels, as in i,0,1.
static bool check_letters(reader *r) {
    if (!r->surely_complex && !r->layout.labelled && is_bare_unit(r->first.cells[r->first.first]))
        return refuse_letter(r, &r->first);
    table_row header = {.separator = r->layout.separator, .next = r->layout.header};
    const bool clear =
        !header.next.line || !next_row(&header) || !may_be_units(r, &header) || refuse_letter(r, &header);
    free_row(&header);
    return clear;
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
    if (r->loose_terms && !named)
        return refuse(r->from,
                      "every row has the like of 1 -2i, which is ambiguous: write 1-2i for one number, or put commas "
                      "between two");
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
    read = read && check_letters(&r) && check_meaning(&r) && check_header(&r) &&
           check_marks(from, &r.marks, r.layout.separator);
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
            const numeral number = exact_numeral(a, 0, i, j);
            fprintf(to, "%s%s%c", number.text, strpbrk(number.text, ".enj") ? "" : ".0", j + 1 < a->cols ? ',' : '\n');
        }
}
