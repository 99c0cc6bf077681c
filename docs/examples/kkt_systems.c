// Newton steps for 4000 constrained problems of 5 to 60 unknowns. A step leads towards a minimum only if its matrix has
// as many negative eigenvalues as there are constraints, and the factor tells how many it has.
#include <math.h>

#include "kkt_systems.h"

int main(void) {
    tla_context *ctx = NULL;
    check(tla_open(&ctx, NULL));
    kkt_systems *s = new_kkt_systems();
    assemble_kkt_systems(s);
    solve_kkt_systems(ctx, s);

    int saddles = 0;
    for (int system = 0; system < SYSTEMS; system++) {
        const int64_t n = s->columns[system].rows, negative = s->inertia[system][1];
        require(s->info[system] == 0, "a system is singular");
        require(negative == constraints_in(n) + is_saddle(system) && s->inertia[system][0] == n - negative,
                "an inertia is wrong");
        for (int64_t i = 0; i < n; i++)
            require(fabs(s->vectors[s->columns[system].offset + i] - unknown(i)) < 1e-12, "a solution is wrong");
        saddles += negative > constraints_in(n);
    }
    printf("Solved %d systems to 12 digits. The inertia shows that %d steps lead to a saddle.\n", SYSTEMS, saddles);

    free_kkt_systems(s);
    tla_close(ctx);
}
