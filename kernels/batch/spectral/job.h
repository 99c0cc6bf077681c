// The operands of the gradients of eigh, the SVD and polar. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_SPECTRAL_JOB_H
#define TEAMLA_BATCH_SPECTRAL_JOB_H

#include "../job.h"

#define TLA_WITH_SPECTRAL

// The mode is TLA_OF_EIGH, TLA_OF_SVD or TLA_OF_POLAR, and may have one more bit.
enum { SPECTRAL_OF = 3, SPECTRAL_INVARIANT = 4 };

// eigh's vectors are U, and polar's R and H stand for U and V.
enum { SPECTRAL_DA, SPECTRAL_U, SPECTRAL_V, SPECTRAL_S, SPECTRAL_DU, SPECTRAL_DV, SPECTRAL_DS, SPECTRAL_WORK };

// The entries of a lane's room, for m >= r: the operands, and the scratch.
#define SPECTRAL_ROOM(m, r) ((4 * (m) + 4 * (r) + 4) * (r) + 4)

#endif
