#include "table.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// A comma comes after those that it may accompany as a decimal mark, and a space may pad any of them.
static const char separators[] = ";\t|, ";

// Letters alone, such as i and j, are a header.
static bool has_only_numbers(const table_row *r) {
    bool letters = false, numbers = false;
    for (int64_t i = r->first; i < r->end; i++) {
        if (is_numeric(r->cells[i]))
            numbers = true;
        else if (is_bare_unit(r->cells[i]))
            letters = true;
        else if (*r->cells[i])
            return false;
    }
    return numbers || !letters;
}

// Rows of labels or of mistakes still show their separator, and a single column needs none.
static char separator_in_last_line(const char *text) {
    const char *end = text + strlen(text), *start;
    while (end > text && isspace((unsigned char)end[-1])) end--;
    for (start = end; start > text && start[-1] != '\n';) start--;
    while (start < end && isspace((unsigned char)*start)) start++;
    for (const char *candidate = separators; *candidate; candidate++)
        if (memchr(start, *candidate, (size_t)(end - start))) return *candidate;
    return ',';
}

// The one that first splits a line into several numbers. What titles hold does not count.
static char find_separator(place top) {
    char found = separator_in_last_line(top.text);
    int64_t line = INT64_MAX;
    for (const char *candidate = separators; *candidate; candidate++) {
        if (!strchr(top.text, *candidate)) continue;
        table_row r = {.separator = *candidate, .next = top};
        while (r.next.line < line && next_row(&r)) {
            if (r.start.line >= line || width_of(&r) < 2 || !has_only_numbers(&r)) continue;
            found = *candidate;
            line = r.start.line;
        }
        free_row(&r);
    }
    return found;
}

static bool starts_like_number(const char *cell) {
    return matches(cell,
                   "^([[:punct:] ]|\u20AC|\u00A3)*([0-9]|\xEF\xBC[\x90-\x99])");  // the last are full-width digits
}

// A number, a mistyped one, or a word for a missing one.
static bool is_value(const char *cell) {
    return is_numeric(cell) || starts_like_number(cell) ||
           matches(cell, "^(n/?a|null|none|missing|[-?.]?|#\\S*[!?]|#N/?[AVD])$");
}

// Whether a line above the numbers, which are `width` to a row, may be one of their rows with a mistake in it.
static bool resembles_data(const table_row *r, int64_t width) {
    const char *start = r->cells[r->first];
    if (starts_like_number(start) || (width == 1 && matches(start, "^\\S+ ?[0-9]*[.,][0-9]+$"))) return true;
    int64_t values = 0, trailing = 0;
    for (int64_t i = r->first; i < r->end; i++) {
        trailing = is_value(r->cells[i]) ? trailing + 1 : 0;
        values += trailing > 0;
    }
    return trailing >= width || (width_of(r) == width && 2 * values >= width) || has_only_numbers(r);
}

// The data start at the first row of numbers, or at any run of rows just above it that resemble it. Without such a row,
// the last one stands in. Returns the start of the row above the data, whose line is 0 if there is none.
static place find_data(table_row *r, place top, table_layout *out) {
    place anchor = {0}, above = {0};
    int64_t width = 0;
    r->next = top;
    for (bool found = false; !found && next_row(r); found = has_only_numbers(r)) {
        anchor = r->start;
        width = width_of(r);
    }
    for (r->next = top; next_row(r) && r->start.line <= anchor.line;) {
        if (!resembles_data(r, width)) {
            above = r->start;
            out->data = (place){0};
        } else if (!out->data.line) {
            out->data = r->start;
        }
    }
    return above;
}

bool counts_columns(const table_row *r) {
    for (int64_t i = r->first; i < r->end; i++) {
        char name[24];
        snprintf(name, sizeof name, "%" PRId64, i - r->first);
        if (strcmp(r->cells[i], name) != 0) return false;
    }
    return true;
}

// pandas, R and spreadsheets leave the corner above row labels empty. pandas gives it a name when it reads that back.
static void read_header(const table_row *header, const table_row *first, table_layout *out) {
    const bool empty_corner = header->first == first->first + 1 && header->end == first->end;
    out->header = header->start;
    out->labelled = empty_corner || strcmp(header->cells[header->first], "Unnamed: 0") == 0;
    out->names = width_of(header) + empty_corner;
    for (int64_t i = header->first; i < header->end && !out->labelled; i++)
        if (is_value(header->cells[i])) out->names = 0;
}

static bool row_at(table_row *r, place start) {
    r->next = start;
    return start.line && next_row(r);
}

static bool find_rows(source *from, place top, table_row *header, table_row *first, table_layout *out) {
    const place above = find_data(first, top, out);
    if (!out->data.line) {
        from->line = first->open ? first->start.line : above.line;
        return refuse(from, first->open ? "a quote is not closed" : "the file has no row of numbers");
    }
    // pandas' own names, such as ",0,1", pass for a row whose first cell is empty, until its labels follow.
    if (row_at(header, out->data) && header->first == 1 && counts_columns(header) && row_at(first, header->next) &&
        first->first == 0 && (strcmp(first->cells[0], "0") == 0 || !is_value(first->cells[0]))) {
        out->data = first->start;
        read_header(header, first, out);
    } else if (row_at(header, above) && row_at(first, out->data)) {
        read_header(header, first, out);
    }
    return true;
}

bool find_layout(source *from, char *text, table_layout *out) {
    char line[16];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\n"), text);
    *out = (table_layout){.declared = matches(line, "^\"?sep=[;\t|, ]\"?[;\t|, ]*$")};
    const place top = out->declared ? (place){strchr(text, '\n') + 1, 2} : (place){text, 1};
    if (out->declared)
        out->separator = strchr(line, '=')[1];
    else
        out->separator = find_separator(top);
    for (char *tab = text; out->separator == ' ' && (tab = strchr(tab, '\t'));) *tab = ' ';

    table_row header = {.separator = out->separator}, first = header;
    const bool found = find_rows(from, top, &header, &first, out);
    free_row(&header);
    free_row(&first);
    return found;
}
