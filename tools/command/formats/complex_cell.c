// The spellings of a complex number in a table's cell.
#include "table.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *start, *end;
} span;

static span trimmed(const char *start, const char *end) {
    while (start < end && *start == ' ') start++;
    while (start < end && end[-1] == ' ') end--;
    return (span){start, end};
}

static bool is_sign(char c) { return c == '+' || c == '-'; }

// Whether `at` follows a digit or a point, as the letter of an exponent does, and the f of inf does not.
static bool follows_digits(span text, const char *at) {
    return at > text.start && (isdigit((unsigned char)at[-1]) || at[-1] == '.');
}

// Julia writes single precision with f for e, as in 1.5f-3.
static bool append(char part[static PART_BYTES], span text) {
    char *to = part + strlen(part);
    if (text.end - text.start >= part + PART_BYTES - to) return false;
    for (const char *c = text.start; c < text.end; c++) *to++ = (char)(*c == 'f' && follows_digits(text, c) ? 'e' : *c);
    *to = 0;
    return true;
}

// Where the imaginary unit that ends the text starts, or NULL.
static const char *unit_in(span text) {
    if (text.end - text.start >= 2 && strncasecmp(text.end - 2, "im", 2) == 0) return text.end - 2;
    return text.end > text.start && strchr("ijIJ", text.end[-1]) ? text.end - 1 : NULL;
}

// The last sign that is not an exponent's, or NULL.
static const char *last_sign(span text) {
    for (const char *c = text.end; c > text.start;)
        if (is_sign(*--c) && !(c > text.start && strchr("eEdDf", c[-1]) && follows_digits(text, c - 1))) return c;
    return NULL;
}

static bool split_sum(span text, complex_cell *out) {
    const char *sign = last_sign(text);
    span real = trimmed(text.start, sign ? sign : text.start);
    span factor = {sign ? trimmed(sign + 1, text.end).start : text.start, text.end};
    if (sign && *sign == '-' && real.end - real.start > 1 && real.end[-1] == '+')
        real = trimmed(real.start, real.end - 1);  // 1+-2j, from a format such as %g+%gj
    if (factor.end - factor.start > 1 && factor.end[-1] == '*') factor = trimmed(factor.start, factor.end - 1);
    if (real.start == real.end) strcpy(out->real, "0");
    if (sign) out->imaginary[0] = *sign;
    out->imaginary[sign != NULL] = 0;
    if (factor.start == factor.end) memcpy(out->imaginary + (sign != NULL), "1", sizeof "1");
    return append(out->real, real) && append(out->imaginary, factor);
}

static bool split_pair(span text, complex_cell *out) {
    const char *comma = memchr(text.start, ',', (size_t)(text.end - text.start));
    return comma && append(out->real, trimmed(text.start, comma)) &&
           append(out->imaginary, trimmed(comma + 1, text.end)) && !strchr(out->imaginary, ',');
}

bool split_complex(const char *cell, complex_cell *out) {
    span text = {cell, cell + strlen(cell)};
    const bool parenthesised = *cell == '(' && text.end[-1] == ')';
    if (parenthesised) text = trimmed(text.start + 1, text.end - 1);
    const char *unit = unit_in(text);
    out->real[0] = out->imaginary[0] = 0;
    out->pair = !unit;
    if (unit == cell && !is_bare_unit(cell)) return false;
    const bool split = unit ? split_sum((span){text.start, unit}, out) : parenthesised && split_pair(text, out);
    return split && is_real(out->real) && is_real(out->imaginary);
}

// J alone is left out: after a number it is joules.
bool is_bare_unit(const char *cell) {
    return strcmp(cell, "i") == 0 || strcmp(cell, "j") == 0 || strcmp(cell, "I") == 0 || strcmp(cell, "im") == 0;
}

bool is_complex_cell(const char *cell) {
    complex_cell parts;
    return split_complex(cell, &parts);
}

bool is_imaginary_term(const char *cell) {
    const span text = {cell, cell + strlen(cell)};
    return is_sign(*cell) && unit_in(text) && last_sign(text) == cell && is_complex_cell(cell);
}
