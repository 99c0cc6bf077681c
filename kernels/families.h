// Every family, each after those that it needs. Whoever includes this defines TLA_PART to pick one file of each.
//
// A user's kernel gets them all. One of the library's own has TLA_ONLY, and gets those whose routines.h it has
// included.

#include TLA_PART("products/routines.h", "products/lane.h", "products/team.h")
#include TLA_PART("triangular/routines.h", "triangular/lane.h", "triangular/team.h")

#if !defined(TLA_ONLY) || defined(TLA_WITH_LU)
#include TLA_PART("lu/routines.h", "lu/lane.h", "lu/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_CHOLESKY)
#include TLA_PART("cholesky/routines.h", "cholesky/lane.h", "cholesky/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_BANDS)
#include TLA_PART("bands/routines.h", "bands/lane.h", "bands/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_LDL)
#include TLA_PART("ldl/routines.h", "ldl/lane.h", "ldl/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_QR)
#include TLA_PART("qr/routines.h", "qr/lane.h", "qr/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_EIGH)
#include TLA_PART("eigh/routines.h", "eigh/lane.h", "eigh/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_GENERALIZED)
#include TLA_PART("generalized/routines.h", "generalized/lane.h", "generalized/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_FUNCTIONS)
#include TLA_PART("functions/routines.h", "functions/lane.h", "functions/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_CONDITION)
#include TLA_PART("condition/routines.h", "condition/lane.h", "condition/team.h")
#endif

#if !defined(TLA_ONLY) || defined(TLA_WITH_SVD)
#include TLA_PART("svd/routines.h", "svd/lane.h", "svd/team.h")
#endif

#undef TLA_PART
