// The Matrix Market exchange format.
#include "formats.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORDS = 6 };  // one more than any valid line has

typedef struct {
    source *from;
    char *text;
    size_t capacity;
    char *words[MAX_WORDS];
    int word_count;

    bool vector;  // neither the size nor the entries name a column
    bool coordinate, integer;
    int parts;       // the numbers in a value: none in a pattern, and two if it is complex
    int mirror;      // entry (j, i) is this times entry (i, j); 0 in a general matrix
    bool hermitian;  // or its conjugate
    int triangle;    // the sign of i - j in a mirrored file's entries so far
} reader;

static bool same(const char *a, const char *b) { return strcasecmp(a, b) == 0; }

static const char blanks[] = " \t\r\n\f\v";

static bool has_inner_return(const char *text) {
    const char *inner = strchr(text + strspn(text, blanks), '\r');
    return inner && inner[strspn(inner, blanks)];
}

// Splits the next line that has any words. At the end of the file there are none.
static bool next_line(reader *r, bool skip_comments) {
    for (r->word_count = 0; r->word_count == 0;) {
        const ssize_t length = getline(&r->text, &r->capacity, r->from->stream);
        if (length < 0) return feof(r->from->stream) || refuse(r->from, "%s", strerror(errno));
        char *text = r->text, *rest = NULL;
        if (++r->from->line == 1 && strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
        if (skip_comments && memchr(r->text, 0, (size_t)length)) return refuse(r->from, "the line holds a NUL byte");
        if (has_inner_return(text)) return refuse(r->from, "lines end with CR alone: save the file with LF or CRLF");
        if (skip_comments) text[strcspn(text, "%")] = 0;
        for (char *pasted = text; (pasted = strstr(pasted, "\xC2\xA0"));)
            pasted[0] = pasted[1] = ' ';  // a no-break space
        for (char *word = strtok_r(text, blanks, &rest); word && r->word_count < MAX_WORDS;
             word = strtok_r(NULL, blanks, &rest))
            r->words[r->word_count++] = word;
    }
    return true;
}

static bool read_banner(reader *r) {
    if (!next_line(r, false)) return false;
    r->vector = r->word_count == 5 && same(r->words[1], "vector");
    if (r->word_count != 5 || !(r->vector || same(r->words[1], "matrix")))
        return refuse(r->from, "expected the line '%%%%MatrixMarket matrix|vector LAYOUT FIELD SYMMETRY'");

    const char *layout = r->words[2], *field = r->words[3], *symmetry = r->words[4];
    r->coordinate = same(layout, "coordinate");
    r->parts = 1 - same(field, "pattern") + same(field, "complex");
    r->hermitian = same(symmetry, "hermitian");
    r->integer = same(field, "integer") || same(field, "unsigned-integer");
    r->mirror = same(symmetry, "symmetric") + r->hermitian - same(symmetry, "skew-symmetric");
    if (!r->coordinate && !same(layout, "array"))
        return refuse(r->from, "unknown layout '%.40s': expected coordinate or array", layout);
    if (r->parts == 1 && !r->integer && !same(field, "real") && !same(field, "double"))
        return refuse(r->from, "unknown field '%.40s': expected real, complex, integer or pattern", field);
    if (!r->mirror && !same(symmetry, "general"))
        return refuse(r->from, "unknown symmetry '%.40s': expected general, symmetric, hermitian or skew-symmetric",
                      symmetry);
    return r->coordinate || r->parts > 0 || refuse(r->from, "a pattern needs the coordinate layout");
}

static bool expect_words(reader *r, int count, const char *what) {
    for (int i = 0; i < r->word_count; i++)
        if (strchr(r->words[i], ','))
            return refuse(r->from, "'%.40s' has a comma: write a decimal point, and spaces between numbers",
                          r->words[i]);
    if (r->word_count == count) return true;
    return refuse(r->from, "expected %s, but the line has too %s fields", what, r->word_count < count ? "few" : "many");
}

static bool parse_count(reader *r, const char *word, int64_t *count) {
    char *end;
    *count = strtoll(word, &end, 10);  // saturates, and every use has an upper limit
    return (*end == 0 && *count >= 0) || refuse(r->from, "'%.40s' is not a size or an index", word);
}

static bool parse_index(reader *r, const char *word, const char *what, int64_t limit, int64_t *index) {
    if (!parse_count(r, word, index)) return false;
    if (--*index >= 0 && *index < limit) return true;
    return refuse(r->from, "%s %.40s is out of range: indices go from 1 to %" PRId64, what, word, limit);
}

static bool parse_value(reader *r, char *const *words, double complex *value) {
    double parts[2] = {1, 0};
    for (int i = 0; i < r->parts; i++)
        if (!parse_number(r->from, words[i], &parts[i])) return false;
    if (r->integer && parts[0] != trunc(parts[0]))
        return refuse(r->from, "%.40s is not an integer, as the first line says", words[0]);
    *value = CMPLX(parts[0], parts[1]);
    return true;
}

static bool parse_matrix_size(reader *r, int64_t *rows, int64_t *cols, int64_t *entries) {
    return expect_words(r, r->coordinate ? 3 : 2, r->coordinate ? "'rows columns entries'" : "'rows columns'") &&
           parse_count(r, r->words[0], rows) && parse_count(r, r->words[1], cols) &&
           (!r->coordinate || parse_count(r, r->words[2], entries));
}

// 'length', or 'length entries'. The Lis library lists every entry, and leaves their number out.
static bool parse_vector_size(reader *r, int64_t *rows, int64_t *entries) {
    return parse_count(r, r->words[0], rows) && parse_count(r, r->words[r->word_count - 1], entries);
}

static bool read_size(reader *r, matrix *out, int64_t *entries) {
    int64_t rows, cols = 1;
    if (!next_line(r, true)) return false;
    if (r->word_count == 0) return refuse(r->from, "the file is truncated: it ends before the line with the size");
    if (r->word_count > (r->coordinate ? 2 : 1)) r->vector = false;  // some write a matrix under a vector's banner
    out->vector = r->vector;
    if (r->vector ? !parse_vector_size(r, &rows, entries) : !parse_matrix_size(r, &rows, &cols, entries)) return false;
    if (r->mirror && rows != cols)
        return refuse(r->from, "a matrix with symmetry must be square, not %" PRId64 " x %" PRId64, rows, cols);
    const double values = r->mirror ? (double)rows * ((double)rows + r->mirror) / 2 : (double)rows * (double)cols;
    const tla_type type = r->parts == 2 ? TLA_C128 : TLA_F64;
    if (!claim_size(r->from, type, 1, rows, cols, r->coordinate ? 0 : 2 * values, &out->array)) return false;
    if (!r->coordinate) *entries = (int64_t)values;
    return true;
}

static bool parse_coordinate_entry(reader *r, const tla_array *a, int64_t *row, int64_t *col, double complex *value) {
    static const char *const forms[2][3] = {{"'row column'", "'row column value'", "'row column real imaginary'"},
                                            {"'row'", "'row value'", "'row real imaginary'"}};
    const int indices = r->vector ? 1 : 2;
    *col = 0;
    if (!expect_words(r, indices + r->parts, forms[r->vector][r->parts]) ||
        !parse_index(r, r->words[0], "row", a->rows, row) ||
        (!r->vector && !parse_index(r, r->words[1], "column", a->cols, col)) ||
        !parse_value(r, r->words + indices, value))
        return false;
    if (r->mirror < 0 && *row == *col && *value != 0)
        return refuse(r->from, "a skew-symmetric matrix has zeros on its diagonal");
    // A whole matrix under a symmetric banner would come out doubled.
    const int triangle = r->mirror ? (*row > *col) - (*row < *col) : 0;
    if (triangle * r->triangle < 0)
        return refuse(r->from, "entries lie on both sides of the diagonal: list one triangle, or call it general");
    if (triangle) r->triangle = triangle;
    return true;
}

static bool parse_array_entry(reader *r, double complex *value) {
    return expect_words(r, r->parts, r->parts == 2 ? "'real imaginary'" : "one value") &&
           parse_value(r, r->words, value);
}

// More than rounding errors there suggest that the first line is wrong, and with it the mirrored triangle.
static bool check_hermitian_diagonal(reader *r, double complex value) {
    if (!(fabs(cimag(value)) > 10 * FLT_EPSILON * fabs(creal(value)))) return true;
    return refuse(r->from,
                  "a Hermitian matrix has a real diagonal: if this one equals its transpose, call it symmetric");
}

static void add_entry(const tla_array *a, int64_t row, int64_t col, double complex value) {
    const double complex before = dense_get_complex(a, 0, row, col);
    dense_set_complex(a, 0, row, col, before == 0 ? value : before + value);  // keeps a -0
}

// Where the array layout starts a column.
static int64_t first_row(const reader *r, int64_t col) { return r->mirror ? col + (r->mirror < 0) : 0; }

static bool read_entries(reader *r, const tla_array *a, int64_t entries) {
    int64_t row = first_row(r, 0), col = 0;
    for (int64_t i = 0; i < entries; i++) {
        double complex value;
        if (!next_line(r, true)) return false;
        if (r->word_count == 0)
            return refuse(r->from, "the file is truncated: it ends after %" PRId64 " of %" PRId64 " entries", i,
                          entries);
        if (r->coordinate ? !parse_coordinate_entry(r, a, &row, &col, &value) : !parse_array_entry(r, &value))
            return false;
        if (r->hermitian && row == col && !check_hermitian_diagonal(r, value)) return false;
        add_entry(a, row, col, value);
        if (r->mirror && row != col) add_entry(a, col, row, r->hermitian ? conj(value) : (double)r->mirror * value);
        if (++row == a->rows) row = first_row(r, ++col);
    }
    if (!next_line(r, true)) return false;
    return r->word_count == 0 || refuse(r->from, "more follows the %" PRId64 " entries that the header gives", entries);
}

bool is_matrix_market(const source *from) {
    static const char banner[] = "MatrixMarket";
    const char *start = from->head + strspn(from->head, "\xEF\xBB\xBF \t\r\n");
    return *start == '%' && strncasecmp(start + strspn(start, "%"), banner, strlen(banner)) == 0;
}

bool read_matrix_market(source *from, matrix *out) {
    reader r = {.from = from};
    int64_t entries = 0;
    const bool read = read_banner(&r) && read_size(&r, out, &entries) && read_entries(&r, &out->array, entries);
    free(r.text);
    return read;
}

void write_matrix_market(FILE *to, const matrix *m) {
    const tla_array *a = &m->array;
    const tla_type type = type_of(*a);
    for (int64_t k = 0; k < a->batch; k++) {
        fprintf(to, "%%%%MatrixMarket matrix array %s general\n%" PRId64 " %" PRId64 "\n",
                is_complex(type) ? "complex" : "real", a->rows, a->cols);
        for (int64_t j = 0; j < a->cols && !ferror(to); j++)
            for (int64_t i = 0; i < a->rows; i++) {
                const double complex value = dense_get_complex(a, k, i, j);
                fprintf(to, "%.*g", exact_digits(type), creal(value));
                if (is_complex(type)) fprintf(to, " %.*g", exact_digits(type), cimag(value));
                fputc('\n', to);
            }
    }
}
