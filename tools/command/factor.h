// The LU or Cholesky factors of a piece, and what to tell the user about them.
#ifndef TEAMLA_COMMAND_FACTOR_H
#define TEAMLA_COMMAND_FACTOR_H

#include "job.h"
#include "scaling.h"

typedef struct {
    tla_array a;  // the matrices that the solver solves with
    solver solver;
    diagnosis *diagnoses;
} factors;

// Those of the piece's A, or of its transpose if the options say so. They use the piece's info.
factors factor_piece(job *j, const piece *p);
void free_factors(const factors *f);

// A second attempt, with A equilibrated, for when the first may have been spoilt by overflow or underflow.
typedef struct {
    scaling scaling;
    factors factors;
} second_attempt;

second_attempt factor_scaled(job *j, const factors *first);
void free_second_attempt(const second_attempt *second);
// If matrix `m` proved sound at the second attempt, withdraws the first's info and diagnosis, and returns true.
bool prefer_second(const factors *first, const second_attempt *second, int64_t m);

void warn_of_diagnoses(job *j, const piece *p, const factors *f);
// For a matrix with an info. Returns whether it is singular, as opposed to holding or reaching a value that is not
// finite.
bool explain_failure(job *j, const piece *p, const factors *f, int64_t m);

#endif
