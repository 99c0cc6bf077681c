// The KKT systems [H J'; J 0] x = b of many small optimisation problems, each of its own size.
#ifndef EXAMPLES_KKT_SYSTEMS_H
#define EXAMPLES_KKT_SYSTEMS_H

#include "check.h"

enum { SYSTEMS = 4000, SMALLEST = 5, LARGEST = 60 };

typedef struct {
    tla_extent squares[SYSTEMS], columns[SYSTEMS];  // where each matrix is, and each vector
    double *matrices, *vectors;                     // one after another
    int32_t *pivots, info[SYSTEMS], inertia[SYSTEMS][3];
} kkt_systems;

static inline int64_t constraints_in(int64_t n) { return n / 3; }
// These have a direction of negative curvature that no constraint blocks.
static inline int is_saddle(int system) { return system % 4 == 0; }
static inline double unknown(int64_t i) { return (double)(i % 7) - 3; }

static inline kkt_systems *new_kkt_systems(void) {
    kkt_systems *s = (kkt_systems *)zeros(1, sizeof *s);
    int64_t entries = 0, rows = 0;
    srand48(1);
    for (int i = 0; i < SYSTEMS; i++) {
        const int64_t n = SMALLEST + lrand48() % (LARGEST - SMALLEST + 1);
        const tla_extent square = {entries, n, n, n}, column = {rows, n, 1, 1};
        s->squares[i] = square;
        s->columns[i] = column;
        entries += n * n;
        rows += n;
    }
    s->matrices = (double *)zeros((size_t)entries, sizeof(double));
    s->vectors = (double *)zeros((size_t)rows, sizeof(double));
    s->pivots = (int32_t *)zeros((size_t)rows, sizeof(int32_t));
    return s;
}

// H's diagonal dominates it, and so does a diagonal of J. A saddle's first variable is in no constraint.
static inline double kkt_entry(int system, int64_t n, int64_t row, int64_t col) {
    const int64_t variables = n - constraints_in(n);
    const double noise = (drand48() - 0.5) / (double)variables;
    if (row < variables) return row != col ? noise : col == 0 && is_saddle(system) ? -1 : 1;
    if (col >= variables || (col == 0 && is_saddle(system))) return 0;
    return col == row - variables + 1 ? 2 : noise;
}

// Fills in the same systems each time, with right-hand sides that make x[i] = unknown(i).
static inline void assemble_kkt_systems(const kkt_systems *s) {
    srand48(2);
    for (int system = 0; system < SYSTEMS; system++) {
        const int64_t n = s->squares[system].rows;
        double *a = s->matrices + s->squares[system].offset, *b = s->vectors + s->columns[system].offset;
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j <= i; j++) a[i * n + j] = a[j * n + i] = kkt_entry(system, n, i, j);
        for (int64_t i = 0; i < n; i++) {
            b[i] = 0;
            for (int64_t j = 0; j < n; j++) b[i] += a[i * n + j] * unknown(j);
        }
    }
}

// The factors replace the matrices, and the solutions the vectors.
static inline void solve_kkt_systems(tla_context *ctx, kkt_systems *s) {
    const tla_ldl_factor f = {tla_ragged(tla_host_array(s->matrices, TLA_F64, 0, 0, 0), SYSTEMS, s->squares),
                              tla_ragged(tla_host_array(s->pivots, TLA_I32, 0, 0, 0), SYSTEMS, s->columns),
                              tla_host_array(s->info, TLA_I32, SYSTEMS, 1, 1)};
    const tla_array x = tla_ragged(tla_host_array(s->vectors, TLA_F64, 0, 0, 0), SYSTEMS, s->columns);
    check(tla_ldl(ctx, &f, &f.a));
    check(tla_ldl_inertia(ctx, &f, TLA_REF(tla_host_array(s->inertia, TLA_I32, SYSTEMS, 3, 1))));
    check(tla_ldl_solve(ctx, &f, &x, &x));
}

static inline void free_kkt_systems(kkt_systems *s) {
    free(s->matrices);
    free(s->vectors);
    free(s->pivots);
    free(s);
}

#endif
