// How far one result is from satisfying the equations of its work.
#ifndef BENCH_RESIDUALS_H
#define BENCH_RESIDUALS_H

#include "batch.h"
#include "matrix.h"

// Each vector is as long as any operand's side, and `scratch` three times that.
typedef struct {
    const batch *batch;
    int64_t index;
    matrix a, b;     // the inputs
    double *result;  // room for any operand
    double *probe, *left, *right, *middle, *scratch;
} trial;

// A few eps for a right result, whatever its size and norm.
double scaled_error(const trial *t);

#endif
