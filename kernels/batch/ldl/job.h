// The operands and stages of the symmetric indefinite factorisation. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_LDL_JOB_H
#define TEAMLA_BATCH_LDL_JOB_H

#include "../job.h"

#define TLA_WITH_LDL

enum { LDL_FACTOR, LDL_PIVOTS, LDL_INFO, LDL_A, LDL_B, LDL_X, LDL_COUNTS, LDL_DA, LDL_DB, LDL_DX, LDL_WORK };

// The mode of a launch in the shared shape is its stage, and the step is the panel.
enum { LDL_LOAD, LDL_PANEL, LDL_UPDATE, LDL_REPORT };

// The steps of the gradient in that shape.
enum { LDL_PULL_BACK, LDL_SUBTRACT_OUTERS, LDL_GRADIENT_STEPS };

#endif
