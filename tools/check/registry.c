#include "registry.h"

#include <string.h>

extern const check_routine lu_routines[], cholesky_routines[], qr_routines[], jacobi_routines[], eigh_routines[],
    product_routines[], gradient_routines[], pivoted_routines[], svd_routines[], condition_routines[], ldl_routines[],
    update_routines[], generalized_routines[], spectral_routines[];

const check_family families[] = {{"lu", lu_routines},
                                 {"cholesky", cholesky_routines},
                                 {"qr", qr_routines},
                                 {"jacobi", jacobi_routines},
                                 {"eigh", eigh_routines},
                                 {"products", product_routines},
                                 {"gradients", gradient_routines},
                                 {"spectral", spectral_routines},
                                 {"pivoted", pivoted_routines},
                                 {"svd", svd_routines},
                                 {"condition", condition_routines},
                                 {"ldl", ldl_routines},
                                 {"update", update_routines},
                                 {"generalized", generalized_routines},
                                 {0}};

// NULL after the last.
static const check_routine *find(int index, int *family) {
    for (*family = 0; families[*family].name; ++*family)
        for (const check_routine *r = families[*family].routines; r->name; r++)
            if (index-- == 0) return r;
    return NULL;
}

const check_routine *routine_at(int index) { return find(index, &(int){0}); }

int family_of(int index) {
    int family;
    find(index, &family);
    return family;
}

int routine_count(void) {
    int count = 0;
    while (routine_at(count)) count++;
    return count;
}

int routine_named(const char *name) {
    for (int i = 0; routine_at(i); i++)
        if (strcmp(routine_at(i)->name, name) == 0) return i;
    return -1;
}

int parameter_named(const check_routine *r, const char *name) {
    for (int i = 0; name && i < MOST_PARAMETERS && r->parameters[i].name; i++)
        if (strcmp(r->parameters[i].name, name) == 0) return i;
    return -1;
}
