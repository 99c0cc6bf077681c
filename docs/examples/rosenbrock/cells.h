// A batch of cells, as rosenbrock.cl takes it, and their kinetics in scalars.
#ifndef EXAMPLES_CELLS_H
#define EXAMPLES_CELLS_H

enum { SPECIES = 10 };
typedef double real;
#include "clusters.h"

typedef struct {
    int count;
    double duration, tolerance;
    double *rates, (*starts)[SPECIES];

    double (*ends)[SPECIES];
    int *steps;  // how many each tried, or 0 if it did not arrive
} cells;

#endif
