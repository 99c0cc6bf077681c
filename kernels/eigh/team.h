// The symmetric eigensolvers for a team. Each file needs those above it.

#include "spectrum.h"

#include "grading.h"

// Jacobi's sweeps and Householder's panels, and where they work.
#include "sweeps.h"
#include "tridiagonalize.h"

#include "near.h"

// Jacobi's method.
#include "jacobi.h"

// Divide and conquer.
#include "secular.h"

#include "deflate.h"
#include "division.h"
#include "merge.h"

// What a graded matrix gets instead.
#include "iteration.h"

#include "bidiagonal_qr.h"
#include "tridiagonal_qr.h"

#include "divide.h"

// The public eigensolvers. w is n x 1, and v may be a.

// `work` holds tla_eigh_work_size(n) elements.
TLA_INLINE void TLA(team_eigh)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, TLA_SPACE tla_real *work,
                               TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(w, n, 1) && TLA_IS(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &w, &v, &work, &info}}))
        TLA(eigh_jacobi)(tla_one_subteam(team), a, w, v, TLA(view)(work, a.rows, a.rows), info);
    tla_barrier();
}

// `work` holds tla_eigh_tridiagonal_work_size(n) elements, and v may be tla_none_f64().
TLA_INLINE void TLA(team_eigh_tridiagonal)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v,
                                           TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &w, &v, &work, &info}}))
        TLA(eigh_divide)(team, a, w, v, work, info);
    tla_barrier();
}

#include "gradients.h"
