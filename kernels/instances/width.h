// Instantiates what is written over a scalar-or-vector type, for TLA_WIDTH lanes. Each group needs those above it.

#include "../core/vector.h"

#include "../core/numbers.h"
#include "../core/transpose.h"

#include "../lane/determinant.h"

#include "../lane/update.h"

#include "../lane/block_sum.h"
#include "../lane/matmul.h"
#include "../lane/triangular.h"

#ifdef TLA_WITH_LU
#include "../lane/lu.h"
#endif

#ifdef TLA_WITH_CHOLESKY
#include "../lane/cholesky.h"
#include "../lane/cholesky_update.h"
#endif

#ifdef TLA_WITH_LDL
#include "../lane/ldl/pivot.h"

#include "../lane/ldl/factor.h"

#include "../lane/ldl/solve.h"
#endif

#ifdef TLA_WITH_QR
#include "../lane/qr/dependence.h"
#include "../lane/qr/reflector.h"
#include "../lane/qr/sums.h"

#include "../lane/qr/factor.h"

#include "../lane/qr/pivoted.h"
#include "../lane/qr/q.h"

#include "../lane/qr/solve.h"

#include "../lane/qr/gradient.h"
#endif

#ifdef TLA_WITH_EIGH
#include "../lane/eigh/conventions.h"
#include "../lane/eigh/rotation.h"

#include "../lane/eigh/jacobi.h"
#endif

#ifdef TLA_WITH_GENERALIZED
#include "../lane/eigh/generalized.h"
#endif

#ifdef TLA_WITH_GRADIENTS
#include "../lane/gradients/solves.h"
#endif

#ifdef TLA_WITH_SPECTRAL
#include "../lane/gradients/coupling.h"
#include "../lane/gradients/judging.h"

#include "../lane/gradients/spectral.h"
#endif

#ifdef TLA_WITH_CONDITION
#include "../lane/condition/estimate.h"
#include "../lane/condition/norm.h"

#include "../lane/condition/refined.h"
#endif

#ifdef TLA_WITH_SVD
#include "../lane/svd/rotation.h"

#include "../lane/svd/jacobi.h"

#include "../lane/svd/svd.h"

#include "../lane/svd/min_norm.h"
#include "../lane/svd/polar.h"
#endif
