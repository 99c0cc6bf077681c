// Reads a file in the format that its first bytes announce.
#ifndef TEAMLA_COMMAND_READ_H
#define TEAMLA_COMMAND_READ_H

#include "matrix.h"
#include "source.h"

// Fills `out` with doubles, or says in `from->error` why not. The caller frees the data either way.
bool read_matrix(source *from, const char *path, matrix *out);

#endif
