// Output files, which are replaced whole or not at all. Each function quits with a message that names the file if it
// cannot do its work.
#ifndef TEAMLA_COMMAND_OUTPUT_H
#define TEAMLA_COMMAND_OUTPUT_H

#include "formats/formats.h"

// Sees to it that no exit, and no signal that can be caught, leaves a staged file. Call it before any thread starts.
void guard_outputs(void);

// Finds out before any long work whether a result could be saved here.
void check_destination(const char *path, int64_t batch);
bool same_destination(const char *a, const char *b);

// Writes a matrix beside its destination. No destination changes until commit_matrices moves them all into place.
void stage_matrix(const char *path, const matrix *m);
void commit_matrices(void);

#endif
