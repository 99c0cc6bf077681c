// The Hermitian eigensolvers for a team. There are two methods, jacobi.h and tridiagonal.h, and each file needs those
// above it.

#include "spectrum.h"

#include "grading.h"
#include "reduction.h"
#include "workspace.h"

#include "jacobi.h"

#if TLA_IS_REAL  // as a tridiagonal matrix is, whatever it was reduced from
#include "secular.h"

#include "divide.h"
#include "qr_iteration.h"
#endif

#include "tridiagonal.h"

// One of the library's own kernels may be built for one method, and leave the other out. The SVD has the same two.
#ifndef TLA_ONLY_METHOD
#define TLA_ONLY_METHOD TLA_SVD_AUTO
#endif
#define TLA_HAS_JACOBI (TLA_ONLY_METHOD != TLA_SVD_BIDIAGONAL)
#define TLA_HAS_REDUCTION (TLA_ONLY_METHOD != TLA_SVD_JACOBI)

// For a routine that chooses the method by its size.
TLA_INLINE void TLA(eigh_by)(tla_team team, bool jacobi, tla_matrix a, tla_real_matrix w, tla_matrix v,
                             TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    if (TLA_HAS_JACOBI) {
        TLA_WHEN (jacobi) TLA(eigh_jacobi)(tla_one_subteam(team), a, w, v, TLA(view)(work, a.rows, a.rows), info);
    }
    if (TLA_HAS_REDUCTION) {
        TLA_WHEN (!jacobi) TLA(eigh_divide)(team, a, w, v, work, info);
    }
}

// The public eigensolvers. w is n x 1, and v may be a.

// `work` holds tla_eigh_work_size(n) elements.
TLA_INLINE void TLA(team_eigh)(tla_team team, tla_matrix a, tla_real_matrix w, tla_matrix v, TLA_SPACE tla_entry *work,
                               TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(w, n, 1) && TLA_IS(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &w, &v, &work, &info}}))
        TLA(eigh_jacobi)(tla_one_subteam(team), a, w, v, TLA(view)(work, a.rows, a.rows), info);
    tla_barrier();
}

// `work` holds tla_eigh_tridiagonal_work_size(n) elements, and v may be tla_none_f64().
TLA_INLINE void TLA(team_eigh_tridiagonal)(tla_team team, tla_matrix a, tla_real_matrix w, tla_matrix v,
                                           TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &w, &v, &work, &info}}))
        TLA(eigh_divide)(team, a, w, v, work, info);
    tla_barrier();
}

#include "gradients.h"
