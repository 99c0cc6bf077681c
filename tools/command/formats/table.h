// Plain tables: CSV, TSV and text with spaces between its numbers.
#ifndef TEAMLA_COMMAND_TABLE_H
#define TEAMLA_COMMAND_TABLE_H

#include "matrix.h"
#include "source.h"

bool read_table(source *from, matrix *out);
// Writes one matrix, with commas and no header. The stream's error flag tells of failure.
void write_csv(FILE *to, const matrix *m);

#endif
