// Versions 1 to 3: a magic string, a Python dictionary that describes the array, and its bytes.
#include "formats.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
static const bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
enum { MAGIC_BYTES = sizeof magic - 1, MAX_HEADER_BYTES = 65535 };

typedef struct {
    char kind;  // of each part: f, i, u or b
    int parts;  // two if the values are complex
    int bytes;  // in each part
    bool big_endian, fortran_order;
    dimensions shape;
} layout;

static uint64_t unsigned_at(const unsigned char *bytes, int count, bool big_endian) {
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) bits = bits << 8 | bytes[big_endian ? i : count - 1 - i];
    return bits;
}

// The dictionary

// Steps over blanks, and then over `text` if that comes next.
static bool accept(const char **at, const char *text) {
    while (isspace((unsigned char)**at)) ++*at;
    if (strncmp(*at, text, strlen(text)) != 0) return false;
    *at += strlen(text);
    return true;
}

static bool accept_string(const char **at, char text[static 32]) {
    int length = 0;
    if (sscanf(*at, " %*1['\"]%31[^'\"]%*1['\"]%n", text, &length) != 1) return false;
    *at += length;
    return length > 0;
}

static bool malformed(source *from) { return refuse(from, "the NumPy header is malformed"); }

// NumPy writes the first of each type's names, and reads them all.
static const char *standard_name(const char *name) {
    enum { SPELLINGS = 5 };
    static const char *const types[][SPELLINGS] = {{"f8", "d", "float64", "double", "float"},
                                                   {"f4", "f", "float32", "single"},
                                                   {"f2", "e", "float16", "half"},
                                                   {"c16", "D", "complex128", "cdouble", "complex"},
                                                   {"c8", "F", "complex64", "csingle"},
                                                   {"i8", "q", "int64", "l", "int"},
                                                   {"i4", "i", "int32"},
                                                   {"i2", "h", "int16"},
                                                   {"i1", "b", "int8"},
                                                   {"u8", "Q", "uint64", "L"},
                                                   {"u4", "I", "uint32"},
                                                   {"u2", "H", "uint16"},
                                                   {"u1", "B", "uint8"},
                                                   {"b1", "?", "bool"}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        for (int k = 0; k < SPELLINGS && types[i][k]; k++)
            if (strcmp(name, types[i][k]) == 0) return types[i][0];
    return NULL;
}

static bool parse_type(source *from, const char **at, layout *l) {
    char type[32];
    if (accept(at, "[")) return refuse(from, "structured arrays are not supported");
    if (!accept_string(at, type)) return malformed(from);
    const char *name = type + (strchr("<>|=", type[0]) != NULL), *standard = standard_name(name);
    if (!standard)
        return refuse(from, "the type '%s' is not supported: save floats or integers of up to 64 bits, or complex128",
                      type);
    l->big_endian = type[0] == '>' || (type[0] != '<' && host_is_big_endian);
    l->parts = standard[0] == 'c' ? 2 : 1;
    l->kind = (char)(l->parts == 2 ? 'f' : standard[0]);
    l->bytes = (int)strtol(standard + 1, NULL, 10) / l->parts;
    return true;
}

static bool parse_order(source *from, const char **at, layout *l) {
    l->fortran_order = accept(at, "True");
    return l->fortran_order || accept(at, "False") || malformed(from);
}

static bool parse_shape(source *from, const char **at, layout *l) {
    if (!accept(at, "(")) return malformed(from);
    for (l->shape.count = 0; !accept(at, ")"); accept(at, ",")) {
        if (!isdigit((unsigned char)**at)) return malformed(from);
        if (l->shape.count == MAX_DIMENSIONS) return refuse(from, "the array has over %d dimensions", MAX_DIMENSIONS);
        char *end;
        l->shape.size[l->shape.count++] = strtoll(*at, &end, 10);
        *at = end + (*end == 'L');  // Python 2's long integer
    }
    return l->shape.count > 0 || refuse(from, "the array is a scalar: it needs at least one dimension");
}

static bool parse_dictionary(source *from, const char *at, layout *l) {
    static const struct {
        const char *key;
        bool (*parse)(source *, const char **, layout *);
    } fields[] = {{"descr", parse_type}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { FIELDS = sizeof fields / sizeof *fields };
    unsigned seen = 0;
    if (!accept(&at, "{")) return malformed(from);
    for (; !accept(&at, "}"); accept(&at, ",")) {
        char key[32];
        if (!accept_string(&at, key) || !accept(&at, ":")) return malformed(from);
        unsigned i = 0;
        while (i < FIELDS && strcmp(key, fields[i].key) != 0) i++;
        if (i == FIELDS) return malformed(from);
        if (!fields[i].parse(from, &at, l)) return false;
        seen |= 1U << i;
    }
    return seen == (1U << FIELDS) - 1 || malformed(from);
}

static bool read_bytes(source *from, void *to, size_t count) {
    return fread(to, 1, count, from->stream) == count || refuse(from, "the file is truncated");
}

static bool read_header(source *from, layout *l) {
    unsigned char start[MAGIC_BYTES + 2], length_field[4];
    if (!read_bytes(from, start, sizeof start)) return false;
    if (memcmp(start, magic, MAGIC_BYTES) != 0) return refuse(from, "unknown format: neither text nor NumPy");
    const int version = start[MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3) return refuse(from, "NumPy format version %d is not supported", version);
    if (!read_bytes(from, length_field, (size_t)length_bytes)) return false;
    const uint64_t length = unsigned_at(length_field, length_bytes, false);
    if (length > MAX_HEADER_BYTES) return refuse(from, "the NumPy header claims a length of %" PRIu64, length);
    char text[MAX_HEADER_BYTES + 1];
    text[length] = 0;
    return read_bytes(from, text, length) && parse_dictionary(from, text, l);
}

// The values

static double half_value(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

static double value_at(const layout *l, const unsigned char *bytes) {
    const uint64_t bits = unsigned_at(bytes, l->bytes, l->big_endian), sign = (uint64_t)1 << (8 * l->bytes - 1);
    if (l->kind == 'i') return (double)(int64_t)((bits ^ sign) - sign);
    if (l->kind != 'f') return (double)bits;
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};
    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    if (l->bytes == 2) return half_value(bits);
    return l->bytes == 4 ? narrow.value : wide.value;
}

// The place in C order of the value that comes `i`th in Fortran's order.
static int64_t from_fortran_order(const dimensions *shape, int64_t i) {
    int64_t place = 0;
    for (int d = 0; d < shape->count; d++) {
        place = place * shape->size[d] + i % shape->size[d];
        i /= shape->size[d];
    }
    return place;
}

static bool read_values(source *from, const layout *l, const tla_array *a) {
    enum { CHUNK = 4096 };
    unsigned char chunk[CHUNK * sizeof(double complex)];
    double *values = a->data;
    const int64_t count = a->batch * a->rows * a->cols;
    for (int64_t first = 0; first < count; first += CHUNK) {
        const int64_t last = count - first < CHUNK ? count : first + CHUNK;
        if (!read_bytes(from, chunk, (size_t)((last - first) * l->parts * l->bytes))) return false;
        const unsigned char *next = chunk;
        for (int64_t i = first; i < last; i++) {
            double *entry = values + l->parts * (l->fortran_order ? from_fortran_order(&l->shape, i) : i);
            for (int part = 0; part < l->parts; part++, next += l->bytes) entry[part] = value_at(l, next);
        }
    }
    return getc(from->stream) == EOF ||
           refuse(from, "more follows the %" PRId64 " values that the header gives", count);
}

bool read_npy(source *from, matrix *out) {
    layout l = {.parts = 1, .bytes = 1};
    if (!read_header(from, &l)) return false;
    out->vector = l.shape.count == 1;
    out->leading = l.shape;
    out->leading.count = out->vector ? 0 : l.shape.count - 2;
    const int64_t rows = l.shape.size[out->leading.count], cols = out->vector ? 1 : l.shape.size[l.shape.count - 1];
    // As in claim_size, an empty dimension does not excuse the others.
    double batch = 1, span = 1;
    for (int d = 0; d < out->leading.count; d++) {
        batch *= (double)l.shape.size[d];
        span *= fmax((double)l.shape.size[d], 1);
    }
    if (span > (double)from->max_entries)
        return refuse(from, "the header claims %.3g matrices, too many for this machine's memory", span);
    const double bytes = batch * (double)rows * (double)cols * l.parts * l.bytes;
    return claim_size(from, l.parts == 2 ? TLA_C128 : TLA_F64, (int64_t)batch, rows, cols, bytes, &out->array) &&
           read_values(from, &l, &out->array);
}

void write_npy(FILE *to, const matrix *m) {
    enum { PREFIX_BYTES = MAGIC_BYTES + 4, ALIGNMENT = 128, SIZE_BYTES = sizeof "9223372036854775807, " };
    const tla_array *a = &m->array;
    char header[ALIGNMENT + MAX_DIMENSIONS * SIZE_BYTES], *end = header;
    end += sprintf(end, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (", host_is_big_endian ? '>' : '<',
                   is_complex(type_of(*a)) ? 'c' : 'f', element_bytes(type_of(*a)));
    for (int d = 0; d < m->leading.count; d++) end += sprintf(end, "%" PRId64 ", ", m->leading.size[d]);
    end += sprintf(end, "%" PRId64 ",", a->rows);
    if (!m->vector) end += sprintf(end, " %" PRId64, a->cols);
    end += sprintf(end, "), }");
    // Blanks and a newline fill the header up to where the values are aligned.
    const int length = ((PREFIX_BYTES + (int)(end - header)) / ALIGNMENT + 1) * ALIGNMENT - PREFIX_BYTES;
    fprintf(to, "%s%c%c%c%c%-*s\n", magic, 1, 0, length % 256, length / 256, length - 1, header);
    fwrite(a->data, element_bytes(type_of(*a)), (size_t)(a->batch * a->rows * a->cols), to);
}
