#include "table.h"

#include <csv.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"

// Replaces the last `count` cells by one, if together they are a complex number.
static bool join_last(table_row *r, int64_t count) {
    char joined[2 * PART_BYTES];
    size_t length = 0;
    for (int64_t i = r->count - count; i < r->count; i++) {
        const size_t own = strlen(r->cells[i]);
        if (length + own >= sizeof joined) return false;
        memcpy(joined + length, r->cells[i], own);
        length += own;
        joined[length++] = r->separator;
    }
    joined[length - 1] = 0;
    if (!is_complex_cell(joined)) return false;
    while (count-- > 0) free(r->cells[--r->count]);
    r->cells[r->count++] = memcpy(allocate((int64_t)length, 1), joined, length);
    r->end = r->count;
    return true;
}

static bool ends_with(const char *cell, const char *characters) {
    return *cell && strchr(characters, cell[strlen(cell) - 1]);
}

// The separator may have cut a complex number, as in 1 + 2i, 1+ 2i, (1,2) or ( 1 , 2 ).
static void mend_last(table_row *r) {
    enum { MOST_PIECES = 5 };
    char *const *end = r->cells + r->count;
    if (r->count < 2) return;
    if (ends_with(end[-1], ")")) {
        for (int64_t count = 2; count <= MOST_PIECES && count <= r->count && *end[-1] != '('; count++)
            if (*end[-count] == '(' && join_last(r, count)) return;
    } else if (r->separator == ' ' && ends_with(end[-2], "+-")) {
        const int64_t count = end[-2][1] ? 2 : 3;
        if (count <= r->count) join_last(r, count);
    }
}

static void add_cell(void *field, size_t length, void *to) {
    table_row *r = to;
    const char *text = field;
    for (; length > 0 && *text == ' '; length--) text++;
    while (length > 0 && text[length - 1] == ' ') length--;
    if (length == 0 && r->separator == ' ') return;
    if (r->count == r->capacity) {
        r->capacity = 2 * r->capacity + 16;
        r->cells = reallocarray(r->cells, (size_t)r->capacity, sizeof *r->cells);
        if (!r->cells) err(EXIT_FAILURE, "a table's row");
    }
    r->cells[r->count++] = memcpy(allocate((int64_t)length + 1, 1), text, length);
    if (length > 0 && r->end == 0) r->first = r->count - 1;
    if (length > 0) r->end = r->count;
    if (r->separator == ' ' || r->separator == ',') mend_last(r);
}

static void end_row(int terminator, void *to) {
    (void)terminator;
    ((table_row *)to)->open = false;
}

static void clear(table_row *r) {
    while (r->count > 0) free(r->cells[--r->count]);
    r->first = r->end = 0;
}

// The parser gets a line at a time, so that we can count them. A quoted cell may span several.
static void split(table_row *r) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)r->separator);
    csv_set_blk_size(&parser, 1024);
    clear(r);
    r->start = r->next;
    for (r->open = true; r->open && *r->next.text; r->next.line++) {
        const size_t length = strcspn(r->next.text, "\n") + 1;
        if (csv_parse(&parser, r->next.text, length, add_cell, end_row, r) != length)
            errx(EXIT_FAILURE, "%s", csv_strerror(csv_error(&parser)));
        r->next.text += length;
    }
    csv_free(&parser);
    if (r->count == 1 && *r->start.text == '"') r->end = 1;  // "" alone is how one column's empty cell is written
}

bool next_row(table_row *r) {
    while (*r->next.text) {
        split(r);
        if (r->end > 0 && !r->open) return true;
    }
    return false;
}

void free_row(table_row *r) {
    clear(r);
    free(r->cells);
}
