// Reads a file in the format that its first bytes announce.
#include "formats.h"

#include <string.h>

// What people try in place of a format that we read.
static const struct {
    size_t offset, length;
    const char *signature, *advice;
} foreign_formats[] = {
    {0, 4, "PK\3\4", "a zip archive: unzip NumPy's .npz and give one of its files, or save a workbook as CSV"},
    {257, 6, "ustar\0", "a tar archive: unpack it, and give one of its files"},
    {257, 8, "ustar  \0", "a tar archive: unpack it, and give one of its files"},
    {0, 3, "BZh", "a bzip2 file: decompress it, or use gzip"},
    {0, 5, "\3757zXZ", "an xz file: decompress it, or use gzip"},
    {0, 4, "\x28\xB5\x2F\xFD", "a Zstandard file: decompress it, or use gzip"},
    {0, 2, "\x1F\x8B", "compressed twice: decompress it once"},
    {10, 9, " MAT-file", "a MATLAB file: save the matrix with writematrix"},
    {0, 4, "\xD0\xCF\x11\xE0", "an Excel workbook: save the sheet as CSV"},
};

static bool read_by_format(source *from, matrix *out) {
    if (from->head_bytes == 0) return refuse(from, "the file is empty");
    if (from->head[0] == '\x93') return read_npy(from, out);
    for (size_t i = 0; i < sizeof foreign_formats / sizeof *foreign_formats; i++)
        if (memcmp(from->head + foreign_formats[i].offset, foreign_formats[i].signature, foreign_formats[i].length) ==
            0)
            return refuse(from, "unknown format: this is %s", foreign_formats[i].advice);
    return is_matrix_market(from) ? read_matrix_market(from, out) : read_table(from, out);
}

bool read_matrix(source *from, const char *path, matrix *out) {
    const bool read = open_source(from, path) && read_by_format(from, out);
    close_source(from);
    return read && !from->error[0];  // gzip's checksum comes after the last value
}
