// NumPy's .npy format.
#ifndef TEAMLA_COMMAND_NPY_H
#define TEAMLA_COMMAND_NPY_H

#include "matrix.h"
#include "source.h"

bool read_npy(source *from, matrix *out);
// The stream's error flag tells of failure.
void write_npy(FILE *to, const matrix *m);

#endif
