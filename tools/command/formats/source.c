#include "source.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BEST_COMPRESSION = 1032 };  // of deflate

bool refuse(source *from, const char *format, ...) {
    if (from->error[0]) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(from->error, sizeof from->error, format, arguments);
    va_end(arguments);
    // The message may quote the file, which must not steer the terminal.
    for (char *c = from->error; *c; c++)
        if (!isprint((unsigned char)*c)) *c = '?';
    return false;
}

// zlib passes a plain file through as it is.
static size_t read_file(source *from, char *to, size_t count) {
    const size_t read = gzfread(to, 1, count, from->file);
    int status;
    gzerror(from->file, &status);
    if (status == Z_ERRNO || status == Z_MEM_ERROR)
        refuse(from, "%s", strerror(errno));
    else if (status != Z_OK)
        refuse(from, "the gzip file is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    return read;
}

static ssize_t read_stream(void *cookie, char *to, size_t count) {
    source *from = cookie;
    const size_t unserved = from->head_bytes - from->head_served;
    if (unserved == 0) return (ssize_t)read_file(from, to, count);
    if (count > unserved) count = unserved;
    memcpy(to, from->head + from->head_served, count);
    from->head_served += count;
    return (ssize_t)count;
}

bool open_source(source *from, const char *path) {
    struct stat file = {0};
    const int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (descriptor >= 0 && fstat(descriptor, &file) == 0) from->file = gzdopen(descriptor, "rb");
    if (from->file) from->stream = fopencookie(from, "rb", (cookie_io_functions_t){.read = read_stream});
    if (!from->stream) return refuse(from, "%s", strerror(errno));
    from->head_bytes = read_file(from, from->head, sizeof from->head - 1);
    from->most_bytes = S_ISREG(file.st_mode) ? (double)file.st_size : INFINITY;
    if (!gzdirect(from->file)) from->most_bytes *= BEST_COMPRESSION;
    return !from->error[0];
}

void close_source(source *from) {
    if (from->stream) fclose(from->stream);
    if (from->file) gzclose(from->file);
}

bool claim_size(source *from, tla_type type, int64_t batch, int64_t rows, int64_t cols, double least_bytes,
                tla_array *out) {
    if (cols > from->max_cols)
        return refuse(from, "%" PRId64 " columns are too many: the limit is %" PRId64, cols, from->max_cols);
    // An empty dimension counts as 1, since results and loops grow with the others.
    const double entries = fmax((double)batch, 1) * fmax((double)rows, 1) * fmax((double)cols, 1);
    if (entries * (is_complex(type) ? 2 : 1) > (double)from->max_entries)
        return refuse(from, "the header claims %.3g entries, too many for this machine's memory", entries);
    if (least_bytes > from->most_bytes)
        return refuse(from, "the file is truncated: its header needs at least %.0f bytes of values", least_bytes);
    *out = dense_zeros(type, batch, rows, cols);
    return true;
}
