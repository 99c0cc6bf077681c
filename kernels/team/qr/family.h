// The files of QR. Each needs those above it, and each profile supplies three, whose contracts are in their users:
//
//   largest.h  for range.h       the largest magnitude in each column
//   sweep.h    for panel.h       the passes down a panel's rows
//   reflect.h  for reflectors.h  the products with a block of reflectors

#include "terms.h"

#if TLA_COOPERATIVE
#include "gpu/largest.h"
#include "gpu/sweep.h"

#include "gpu/reflect.h"
#else
#include "cpu/bundles.h"

#include "cpu/largest.h"
#include "cpu/reflect.h"
#include "cpu/sweep.h"
#endif

#include "dependence.h"
#include "panel.h"
#include "range.h"
#include "reflectors.h"

#include "factor.h"

#include "pivoted.h"
#include "q.h"
#include "solve.h"

#include "gradient.h"

#include "api.h"
