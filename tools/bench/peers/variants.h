// A CPU's peer is variants.c, with lapack.c for what every LAPACK has and one file for what is the library's own.
#ifndef BENCH_VARIANTS_H
#define BENCH_VARIANTS_H

#include "../batch.h"
#include "protocol.h"

typedef struct {
    const char *name;
    void (*run)(int64_t index);
    work work;
    int most_rows;    // or 0 for any
    int most_cols;    // of the shorter side, likewise
    bool batched;     // one call, with index 0, does all matrices
    bool queries;     // it says what workspace it would like
    bool upper;       // it takes L' from the upper triangle
    bool one_column;  // it serves k = 1 only
    bool by_rows;     // its inputs are the transposes, which is to say row-major
    bool over_a;      // it leaves an inverse in A
    // If not null, it is for an interleaved problem alone: this packs its inputs beforehand, or unpacks its results.
    void (*move)(bool packs);
} variant;

// The library's own variants, up to one that has no name. They work on `data`, and `current` is the one that runs.
extern const variant own_variants[];
extern batch data;
extern const variant *current;

int library_threads(void);

// lapack.c: the routines that every LAPACK has.
extern const variant lapack_variants[];
void allocate_workspace(const variant *const *variants, int count);  // for any of these
void free_workspace(void);
void make_factor(int64_t index);  // replaces a matrix by the factor that the work takes, if any

// 0 or 1 in the problem's complex type, for BLAS.
static inline const void *complex_number(int zero_or_one) {
    static const double complex doubles[] = {0, 1};
    static const float complex floats[] = {0, 1};
    return data.problem.f64 ? (const void *)&doubles[zero_or_one] : &floats[zero_or_one];
}

static inline void *at(operand which, int64_t index) { return matrix_at(&data, which, index); }

#endif
