// Which families are compiled: all, unless the library builds one of its own kernels with TLA_ONLY and names those
// that it uses. Products and triangular solves are always there.

#ifndef TLA_ONLY
#define TLA_WITH_GRADIENTS
#define TLA_WITH_SPECTRAL
#define TLA_WITH_SVD
#define TLA_WITH_LDL
#define TLA_WITH_GENERALIZED
#endif

#ifdef TLA_WITH_LDL
#define TLA_WITH_LU
#endif
#ifdef TLA_WITH_GENERALIZED
#define TLA_WITH_CHOLESKY
#define TLA_WITH_EIGH
#endif
#ifdef TLA_WITH_SPECTRAL
#define TLA_WITH_EIGH
#endif
#ifdef TLA_WITH_SVD
#define TLA_WITH_EIGH
#define TLA_WITH_CONDITION
#endif
#if defined(TLA_WITH_GRADIENTS) || defined(TLA_WITH_CONDITION)
#define TLA_WITH_LU
#define TLA_WITH_CHOLESKY
#endif
#if defined(TLA_WITH_EIGH) || defined(TLA_WITH_CONDITION)
#define TLA_WITH_QR
#endif
