// What the methods for symmetric matrices do about one that is not.
#ifndef TEAMLA_COMMAND_SYMMETRY_H
#define TEAMLA_COMMAND_SYMMETRY_H

#include "job.h"

// Replaces each matrix of A by its symmetric part, with a warning where that differs by more than rounding. Quits if
// it differs by more than the data's own errors can explain, as the result would be that of another matrix.
void symmetrize(job *j, const piece *p);

#endif
