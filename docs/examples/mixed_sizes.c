// Systems of 20 to 570 unknowns, with no padding: in one call on ragged arrays, and in one launch of mixed_sizes.cl.
#include <math.h>
#include <string.h>

#include "launch.h"

enum { SYSTEMS = 56, LARGEST = 570 };

int main(void) {
    // The library takes the sizes in any order. In your own kernel, put the largest first to fill the gaps at the end.
    tla_extent squares[SYSTEMS], columns[SYSTEMS];
    int64_t entries = 0, rows = 0;
    for (int64_t s = 0, n = LARGEST; s < SYSTEMS; s++, entries += n * n, rows += n, n -= 10) {
        squares[s] = (tla_extent){.offset = entries, .rows = n, .cols = n, .row_stride = n};
        columns[s] = (tla_extent){.offset = rows, .rows = n, .cols = 1, .row_stride = 1};
    }
    double *matrices = zeros((size_t)entries, sizeof(double)), *vectors = zeros((size_t)rows, sizeof(double));
    double *solutions = zeros((size_t)rows, sizeof(double));
    int *pivots = zeros((size_t)rows, sizeof(int)), info[SYSTEMS];

    // With each row's sum on the right, the solution is all ones.
    double *entry = matrices;
    for (const tla_extent *e = columns; e < columns + SYSTEMS; e++)
        for (int64_t i = 0; i < e->rows; i++)
            for (int64_t j = 0; j < e->rows; j++) vectors[e->offset + i] += *entry++ = drand48() - 0.5;

    tla_context *ctx = open_for_kernels();
    const tla_array a = tla_ragged(tla_host_array(matrices, TLA_F64, 1, entries, 1), SYSTEMS, squares);
    const tla_array b = tla_ragged(tla_host_array(vectors, TLA_F64, 1, rows, 1), SYSTEMS, columns);
    const tla_array x = tla_ragged(tla_host_array(solutions, TLA_F64, 1, rows, 1), SYSTEMS, columns);
    check(tla_solve(ctx, &a, &b, &x, TLA_REF(tla_host_array(info, TLA_I32, SYSTEMS, 1, 1))));
    for (int s = 0; s < SYSTEMS; s++) require(info[s] == 0, "a matrix is singular");
    for (int64_t i = 0; i < rows; i++) require(fabs(solutions[i] - 1) < 1e-8, "a solution is wrong");

    cl_kernel kernel = load_kernel(ctx, "solve_each", (const char *[]){EXAMPLES "/mixed_sizes.cl", NULL});
    argument arguments[] = {BY_BUFFER(squares, SYSTEMS), BY_BUFFER(columns, SYSTEMS), BY_BUFFER(matrices, entries),
                            BY_BUFFER(vectors, rows),    BY_BUFFER(pivots, rows),     BY_BUFFER(info, SYSTEMS)};
    launch(ctx, kernel, SYSTEMS, LARGEST, arguments, 6);
    require(memcmp(vectors, solutions, (size_t)rows * sizeof(double)) == 0, "the kernel's solutions differ");
    printf("Solved %d systems with %d unknowns in all, both ways with the same bits.\n", SYSTEMS, (int)rows);

    clReleaseKernel(kernel);
    tla_close(ctx);
    free(matrices);
    free(vectors);
    free(solutions);
    free(pivots);
}
