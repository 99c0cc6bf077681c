// A file that is being read: its bytes after any gzip compression is undone, its limits, and why it was refused.
#ifndef TEAMLA_COMMAND_SOURCE_H
#define TEAMLA_COMMAND_SOURCE_H

#include <stdio.h>
#include <zlib.h>

#include "dense.h"

typedef struct {
    int64_t max_cols, max_entries;  // a header that claims more is refused; a complex entry counts twice
    int64_t expected_rows;          // A's, if this is B; 0 for A itself. It settles some tables that read in two ways

    FILE *stream;
    double most_bytes;  // that the stream can hold
    int64_t line;       // the one at fault; 0 in a binary file
    char error[256];

    gzFile file;
    char head[512];  // the first bytes and a NUL, which tell the format; the stream still starts with them
    size_t head_bytes, head_served;
} source;

// Set the limits and zero the rest first. The path - is standard input. Close the source even if it did not open.
bool open_source(source *from, const char *path);
void close_source(source *from);

// Returns false. The first error is the one that is kept, since a failed read also looks like a truncated file.
__attribute__((format(printf, 2, 3))) bool refuse(source *from, const char *format, ...);
// Allocates zeros, if the size is within the limits and the file can hold `least_bytes` of values.
bool claim_size(source *from, tla_type type, int64_t batch, int64_t rows, int64_t cols, double least_bytes,
                tla_array *out);

// number.c: numbers in text. The command never calls setlocale, so they read the same everywhere.

// Whether the whole word is a decimal number as C or Fortran write them, within a double's range or not.
bool is_number(const char *word);
bool parse_number(source *from, const char *word, double *value);

#endif
