// Instantiates what is written over a scalar-or-vector type, for TLA_WIDTH lanes. Each group needs those above it.

#include "core/vector.h"

#include "core/numbers.h"

#include "core/determinant.h"
#include "core/eigenvalues.h"
#include "core/orthogonal.h"

#include "lane/update.h"

#include "lane/triangular.h"

#include "lane/block_sum.h"
#include "lane/cholesky.h"
#include "lane/eigh.h"
#include "lane/lu.h"
#include "lane/qr.h"
