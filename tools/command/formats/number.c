#include "formats.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Fortran writes 0.1D-99, and leaves the letter out of 0.1-100. Returns where such an exponent's sign is, or NULL.
static const char *fortran_exponent(const char *rest) {
    if (*rest == 'D' || *rest == 'd') return rest + 1;
    return (*rest == '+' || *rest == '-') && strlen(rest) == 4 ? rest : NULL;
}

// As strtod, for the whole word. Its errno tells of a range error.
static bool convert(const char *word, double *value) {
    if (!*word || strpbrk(word, "xX")) return false;
    char *end, *respelled;
    errno = 0;
    *value = strtod(word, &end);
    const char *exponent = fortran_exponent(end);
    // Without a letter only a point tells the number from a date or a range, such as 2020-100.
    if (!exponent || (exponent == end && !strchr(word, '.'))) return *end == 0;
    if (asprintf(&respelled, "%.*se%s", (int)(end - word), word, exponent) < 0) return false;
    errno = 0;
    *value = strtod(respelled, &end);
    const bool whole = *end == 0;
    free(respelled);
    return whole;
}

bool is_number(const char *word) { return convert(word, &(double){0}); }

bool parse_number(source *from, const char *word, double *value) {
    if (!convert(word, value)) return refuse(from, "'%.40s' is not a decimal number", word);
    if (errno == ERANGE && (isinf(*value) || *value == 0))
        return refuse(from, "%.40s is too %s for a double", word, *value == 0 ? "small" : "large");
    return true;
}

numeral numeral_of(double complex value, tla_type type, int digits) {
    numeral out;
    const size_t length = (size_t)snprintf(out.text, sizeof out.text, "%.*g", digits, creal(value));
    if (is_complex(type)) snprintf(out.text + length, sizeof out.text - length, "%+.*gj", digits, cimag(value));
    return out;
}
