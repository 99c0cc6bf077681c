// The Matrix Market exchange format.
#ifndef TEAMLA_COMMAND_MATRIX_MARKET_H
#define TEAMLA_COMMAND_MATRIX_MARKET_H

#include "matrix.h"
#include "source.h"

bool is_matrix_market(const source *from);
bool read_matrix_market(source *from, matrix *out);
// A batch becomes one document after another. The stream's error flag tells of failure.
void write_matrix_market(FILE *to, const matrix *m);

#endif
