// Systems of 20 to 570 unknowns in one launch of mixed_sizes.cl: a size is only an argument, so none needs padding.
#include <math.h>

#include "launch.h"

enum { SYSTEMS = 56, LARGEST = 570 };

int main(void) {
    // The largest come first, so that the small ones fill the gaps at the end.
    int first_entry[SYSTEMS + 1] = {0}, first_row[SYSTEMS + 1] = {0}, info[SYSTEMS] = {0};
    for (int s = 0, n = LARGEST; s < SYSTEMS; s++, n -= 10) {
        first_entry[s + 1] = first_entry[s] + n * n;
        first_row[s + 1] = first_row[s] + n;
    }
    const int entries = first_entry[SYSTEMS], rows = first_row[SYSTEMS];
    double *matrices = zeros((size_t)entries, sizeof(double)), *vectors = zeros((size_t)rows, sizeof(double));
    int *pivots = zeros((size_t)rows, sizeof(int));

    // With each row's sum on the right, the solution is all ones.
    double *entry = matrices;
    for (int s = 0; s < SYSTEMS; s++)
        for (int i = first_row[s]; i < first_row[s + 1]; i++)
            for (int j = first_row[s]; j < first_row[s + 1]; j++) vectors[i] += *entry++ = drand48() - 0.5;

    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_kernel(ctx, "solve_each", (const char *[]){EXAMPLES "/mixed_sizes.cl", NULL});
    argument arguments[] = {BY_BUFFER(first_entry, SYSTEMS), BY_BUFFER(first_row, SYSTEMS + 1),
                            BY_BUFFER(matrices, entries),    BY_BUFFER(vectors, rows),
                            BY_BUFFER(pivots, rows),         BY_BUFFER(info, SYSTEMS)};
    launch(ctx, kernel, SYSTEMS, LARGEST, arguments, 6);

    for (int s = 0; s < SYSTEMS; s++) require(info[s] == 0, "a matrix is singular");
    for (int i = 0; i < rows; i++) require(fabs(vectors[i] - 1) < 1e-8, "a solution is wrong");
    printf("Solved %d systems with %d unknowns in all, each to 8 digits or more.\n", SYSTEMS, rows);

    clReleaseKernel(kernel);
    tla_close(ctx);
    free(matrices);
    free(vectors);
    free(pivots);
}
