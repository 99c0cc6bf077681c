// Gives a routine a team with too little local memory, which a debug build must catch. It then ends with 0.
#undef NDEBUG
#define TLA_NO_F32
#include <signal.h>
#include <stdlib.h>
#include <teamla/kernel.h>

static void caught(int number) {
    (void)number;
    _Exit(EXIT_SUCCESS);
}

int main(void) {
    enum { N = 100 };
    static tla_team_memory memory;
    static double entries[3][N * N];
    signal(SIGABRT, caught);
    tla_team_matmul_f64(tla_team_with(&memory, 1024), tla_view_f64(entries[0], N, N), tla_view_f64(entries[1], N, N),
                        tla_view_f64(entries[2], N, N), TLA_SET);
    return EXIT_FAILURE;
}
