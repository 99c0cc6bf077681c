#include "formats.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

bool refuse(source *from, const char *format, ...) {
    if (ferror(from->stream)) {
        snprintf(from->error, sizeof from->error, "%s", strerror(errno));
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(from->error, sizeof from->error, format, arguments);
    va_end(arguments);
    // The message may quote the file, which must not steer the terminal.
    for (char *c = from->error; *c; c++)
        if (!isprint((unsigned char)*c)) *c = '?';
    return false;
}

bool claim_size(source *from, int64_t batch, int64_t rows, int64_t cols, double least_bytes, matrix *out) {
    if (cols > from->max_cols)
        return refuse(from, "%" PRId64 " columns are too many: the limit is %" PRId64, cols, from->max_cols);
    // An empty dimension counts as 1, since results and loops grow with the others.
    const double entries = fmax((double)batch, 1) * fmax((double)rows, 1) * fmax((double)cols, 1);
    if (entries > (double)from->max_entries)
        return refuse(from, "the header claims %.3g entries, too many for this machine's memory", entries);
    if (least_bytes > (double)from->bytes)
        return refuse(from, "the file is truncated: it has %" PRId64 " bytes, and its header needs at least %.0f",
                      from->bytes, least_bytes);
    out->array = dense_zeros(TLA_F64, batch, rows, cols);
    return true;
}

bool read_matrix(source *from, matrix *out) {
    const int first = getc(from->stream);
    ungetc(first, from->stream);
    switch (first) {
    case 0x93: return read_npy(from, out);
    case EOF: return refuse(from, "the file is empty");
    case 0x00: return refuse(from, "unknown format: neither Matrix Market nor NumPy");
    case 0x1F: return refuse(from, "unknown format: if this is a gzip file, decompress it first");
    case 0xFE:
    case 0xFF: return refuse(from, "unknown format: if this is UTF-16 text, save it as UTF-8");
    default: return read_matrix_market(from, out);
    }
}
