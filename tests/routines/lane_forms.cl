// The kernel API's one-thread forms. A work-item copies its slab to private memory and back, guard words and all. This
// is both OpenCL C and, through plain_c.c, C. What write_forms.c writes follows it.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "slab.h"
#endif

#define SPACE
#define LANE(name) PRECISE(lane_##name)

typedef struct {
    const __global slab_layout *layout;
    real *reals;
    int *integers;
} slab;

HELPER int offset(const slab *s, int i) { return s->layout->place[i].offset; }
HELPER real *reals(const slab *s, int i) { return offset(s, i) ? s->reals + offset(s, i) : 0; }
HELPER int *integers(const slab *s, int i) { return offset(s, i) ? s->integers + offset(s, i) : 0; }

HELPER void run(const slab *s);  // NOLINT(clang-diagnostic-undefined-internal): write_forms.c writes it

__kernel void KERNEL(const __global slab_layout *layout, __global void *all_reals, __global int *all_integers,
                     __local void *local_reals, __local void *local_integers) {
    __global real *own_reals = (__global real *)all_reals + get_global_id(0) * (size_t)layout->reals;
    __global int *own_integers = all_integers + get_global_id(0) * (size_t)layout->integers;
    (void)local_reals, (void)local_integers;
    real private_reals[MOST_LANE_REALS];
    int private_integers[MOST_LANE_INTEGERS];
    const slab s = {layout, private_reals, private_integers};
    for (int i = 0; i < layout->reals; i++) s.reals[i] = own_reals[i];
    for (int i = 0; i < layout->integers; i++) s.integers[i] = own_integers[i];
    run(&s);
    for (int i = 0; i < layout->reals; i++) own_reals[i] = s.reals[i];
    for (int i = 0; i < layout->integers; i++) own_integers[i] = s.integers[i];
}
