// OpenBLAS, which adds nothing to the routines of lapack.c.
#include <cblas.h>
#include <stdio.h>

#include "variants.h"

const variant own_variants[] = {{0}};

int library_threads(void) { return openblas_get_num_threads(); }

void library_start(uuid device, char *description, size_t size) {
    (void)device;
    char version[32] = "";
    sscanf(openblas_get_config(), "%*s %31s", version);
    snprintf(description, size, "OpenBLAS %s (%s)", version, openblas_get_corename());
}
