#include "factor.h"

#include <stdlib.h>

static factors factor(job *j, const tla_array *a, const tla_array *info, bool transposed) {
    const tla_lu_factor lu = {dense_zeros(type_of(a), a->batch, a->rows, a->rows),
                              dense_zeros(TLA_I32, a->batch, a->rows, 1), *info};
    const bool spd = j->options->spd;
    start_clock(j);
    require(spd ? tla_cholesky(j->ctx, &(tla_cholesky_factor){lu.a, lu.info}, a) : tla_lu(j->ctx, &lu, a));
    stop_clock(j);
    factors f = {transposed ? tla_transposed(*a) : *a, {j->ctx, lu, spd, transposed}, NULL};
    f.diagnoses = diagnose(&f.solver, &f.a);
    return f;
}

factors factor_piece(job *j, const piece *p) {
    if (j->options->spd) symmetrize(j, p);
    return factor(j, &p->a, &p->info, j->options->transpose);
}

void free_factors(const factors *f) {
    free(f->solver.lu.a.data);
    free(f->solver.lu.piv.data);
    free(f->diagnoses);
}

second_attempt factor_scaled(job *j, const factors *first) {
    const scaling scaled = equilibrate(&first->a, j->options->spd);
    const tla_array info = dense_zeros(TLA_I32, scaled.a.batch, 1, 1);
    return (second_attempt){scaled, factor(j, &scaled.a, &info, false)};
}

void free_second_attempt(const second_attempt *second) {
    free(second->factors.solver.lu.info.data);
    free_factors(&second->factors);
    free_scaling(&second->scaling);
}

// Scaling changes the pivots, and with them rounding may hide a zero: so a singular matrix keeps its first verdict.
bool prefer_second(const factors *first, const second_attempt *second, int64_t m) {
    if (first->a.batch == 1) m = 0;
    if (dense_get(&second->factors.solver.lu.info, m, 0, 0) != 0 || second->factors.diagnoses[m] != SOUND) return false;
    dense_set(&first->solver.lu.info, m, 0, 0, 0);
    first->diagnoses[m] = SOUND;
    return true;
}

void warn_of_diagnoses(job *j, const piece *p, const factors *f) {
    static const char *const causes[] = {[SINGULAR] = "the matrix is singular to working precision",
                                         [MISPIVOTED] = "the rows differ too much in scale for partial pivoting",
                                         [GROWN] = "the entries grew too much under partial pivoting"};
    for (int64_t m = 0; m < f->a.batch; m++)
        if (f->diagnoses[m] != SOUND)
            add_finding(&j->warnings, p, m, "%s, so the result may have no correct digit", causes[f->diagnoses[m]]);
}

bool explain_failure(job *j, const piece *p, const factors *f, int64_t m) {
    const int column = info_of(p, m);
    const bool zero = dense_get(&f->solver.lu.a, m, column - 1, column - 1) == 0;
    const char *words = zero ? "has a zero pivot: the matrix is singular to working precision" : "overflowed";
    if (f->solver.cholesky) words = "has no positive pivot: the matrix is not positive definite";
    return fail_matrix(j, p, m, words, column) && zero;
}
