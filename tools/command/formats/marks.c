#include "table.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define GROUPED_BY(mark) "[1-9][0-9]{0,2}(" mark "[0-9]{3})+"

static bool has_decimal_comma(const char *cell) {
    const char *comma = cell + strspn(cell, "+-0123456789");
    return *comma == ',' && isdigit((unsigned char)comma[1]) && !comma[1 + strspn(comma + 1, "0123456789eEdD+-")];
}

bool is_real(const char *cell) { return has_decimal_comma(cell) || is_number(cell); }

bool is_numeric(const char *cell) { return is_real(cell) || (is_complex_cell(cell) && !is_bare_unit(cell)); }

bool could_be_one_number(const char *line) {
    char start[64];
    snprintf(start, sizeof start, "%.*s", (int)strcspn(line, "\n"), line);
    if (strpbrk(start, "ij"))
        return matches(start, "^\\s*[+-]?[0-9]+(,[0-9]+([+-][0-9]+)?|[+-][0-9]+,[0-9]+)[ij]\\s*$");
    return matches(
        start, "^\\s*[+-]?(([0-9]+|" GROUPED_BY("\\.") "),[0-9]+(E[+-]?[0-9]+)?|" GROUPED_BY(",") "(\\.[0-9]+)?)\\s*$");
}

static bool has_grouped_digits(const char *cell) { return matches(cell, "^[+-]?" GROUPED_BY("[.,]") "$"); }

static bool note_mark(source *from, marks *seen, const char *cell, char mark) {
    if (!seen->mark) {
        *seen = (marks){.mark = mark, .line = from->line};
        snprintf(seen->first, sizeof seen->first, "%s", cell);
    }
    seen->decimal = seen->decimal || !has_grouped_digits(cell);
    return mark == seen->mark ||
           refuse(from, "'%.40s' and '%s' in line %" PRId64 " have different marks: use one, and only for decimals",
                  cell, seen->first, seen->line);
}

bool parse_real(source *from, marks *seen, char *cell, double *value) {
    char *mark = strpbrk(cell, ".,");
    if (mark && !note_mark(from, seen, cell, *mark)) return false;
    if (mark && *mark == ',' && has_decimal_comma(cell)) *mark = '.';
    return parse_number(from, cell, value);
}

// Semicolons are the separator of those who write a decimal comma.
bool check_marks(source *from, const marks *seen, char separator) {
    if (!seen->mark || seen->decimal || seen->mark == (separator == ';' ? ',' : '.')) return true;
    from->line = seen->line;
    return refuse(from, "the %s in '%s' is ambiguous: save without thousands separators, or with more decimals",
                  seen->mark == ',' ? "comma" : "point", seen->first);
}
