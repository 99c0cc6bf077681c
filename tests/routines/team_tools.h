// What team_tools.cl and its test agree on, for both C and OpenCL C.
#ifndef TEAMLA_TEST_TEAM_TOOLS_H
#define TEAMLA_TEST_TEAM_TOOLS_H

enum { SUM, DOT, LARGEST, TOTALS };

// Each result has m x n entries. The solves are with L, L', U and U', and the products have each mix of address spaces.
enum {
    COMBINED,
    SCALED,
    FILLED,
    TRANSPOSED,
    FIRST_SOLVE,
    FIRST_PRODUCT = FIRST_SOLVE + 4,
    RESULTS = FIRST_PRODUCT + 6
};

enum { LOCAL_SIDE = 29 };

// The products take blocks that fit in local memory: `rows` x `terms` of A, and `terms` x `cols` of T.
typedef struct {
    int batch, m, n;
    int rows, terms, cols, how;
} tools_job;

#ifndef __OPENCL_C_VERSION__
typedef void tools_kernel(const tools_job *job, const void *all_a, const void *all_b, const void *all_t,
                          void *all_totals, void *all_results, int *all_infos, int first);
void misfit_tools_in_c(void);  // calls that check_misfits has no place for
#endif

#endif
