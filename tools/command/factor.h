// Attempts on a piece's square matrices, as they are or scaled, and what to tell the user about them.
#ifndef TEAMLA_COMMAND_FACTOR_H
#define TEAMLA_COMMAND_FACTOR_H

#include "job.h"
#include "scaling.h"
#include "solver.h"

typedef struct {
    solver solver;
    diagnosis *diagnoses;
} factors;

static inline bool is_symmetric(const job *j) { return j->options->spd || j->options->symmetric; }
// The piece's A, or its transpose if the options say so.
tla_array system_of(const job *j, const piece *p);

// LU, Cholesky or LDL' of A as it is. They use the piece's info.
factors factor_piece(job *j, const piece *p);
void free_factors(const factors *f);

// An attempt with the system's rows and columns scaled. It has an info of its own.
typedef struct {
    scaling scaling;
    factors factors;
    tla_array rcond;
} scaled_attempt;

// Both take the scaling over.
scaled_attempt factor_scaled(job *j, scaling scaled);
// This one also solves, and refines unless the system is symmetric. Without B, X is the inverse.
scaled_attempt solve_scaled(job *j, scaling scaled, const tla_array *b, const tla_array *x);
void free_scaled_attempt(const scaled_attempt *scaled);

diagnosis *diagnosis_of(const factors *f, int64_t m);
// Whether matrix `m` was factored, and the factor can be trusted.
bool is_sound(const factors *f, int64_t m);
// If matrix `m` proved sound when scaled, withdraws the plain attempt's info and diagnosis, and returns true.
bool prefer_scaled(const factors *plain, const scaled_attempt *scaled, int64_t m);

// Fails a matrix that is not sound. Returns whether that is because it is singular.
bool explain_failure(job *j, const piece *p, const factors *f, int64_t m);

#endif
