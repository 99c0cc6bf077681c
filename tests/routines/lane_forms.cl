// The kernel API's one-thread forms, or with WIDE their wide spellings. A work-item copies its slabs to private memory
// and back, guard words and all. This is both OpenCL C and, through plain_c.c, C. What write_forms.c writes follows it.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "slab.h"
#endif

#define SPACE
#if WIDE
#define LANE(name) PRECISE(lane_##name##_wide)
typedef PRECISE(real_wide) form_real;
typedef PRECISE(int_wide) form_int;
#else
#define LANE(name) PRECISE(lane_##name)
typedef real form_real;
typedef int form_int;
#endif

typedef struct {
    const __global slab_layout *layout;
    form_real *reals;
    form_int *integers;
    int *picks;  // the integers again, as all lanes share them
} slab;

HELPER int offset(const slab *s, int i) { return s->layout->place[i].offset; }
HELPER form_real *reals(const slab *s, int i) { return offset(s, i) ? s->reals + offset(s, i) : 0; }
HELPER form_int *integers(const slab *s, int i) { return offset(s, i) ? s->integers + offset(s, i) : 0; }
HELPER int *shared_picks(const slab *s, int i) { return offset(s, i) ? s->picks + offset(s, i) : 0; }

HELPER void run(const slab *s);  // NOLINT(clang-diagnostic-undefined-internal): write_forms.c writes it

__kernel void KERNEL(const __global slab_layout *layout, __global void *all_reals, __global int *all_integers,
                     __local void *local_reals, __local void *local_integers) {
    (void)local_reals, (void)local_integers;
    form_real private_reals[MOST_LANE_REALS];
    form_int private_integers[MOST_LANE_INTEGERS];
#if WIDE
    int picks[MOST_LANE_INTEGERS];
    const slab s = {layout, private_reals, private_integers, picks};
    const int width = BITS == 32 ? TLA_WIDTH_F32 : TLA_WIDTH_F64, batch = layout->batch;
    const PRECISE(matrix) slabs = PRECISE(view)((__global real *)all_reals, batch, layout->reals);
    for (int first = (int)get_global_id(0) * width; first < batch; first += (int)get_global_size(0) * width) {
        for (int i = 0; i < layout->integers; i++) picks[i] = all_integers[first * layout->integers + i];
        PRECISE(load_wide)(slabs, first, s.reals);
        PRECISE(load_int_wide)(all_integers, batch, layout->integers, first, s.integers);
        run(&s);
        PRECISE(store_wide)(slabs, first, s.reals);
        PRECISE(store_int_wide)(all_integers, batch, layout->integers, first, s.integers);
    }
#else
    __global real *own_reals = (__global real *)all_reals + get_global_id(0) * (size_t)layout->reals;
    __global int *own_integers = all_integers + get_global_id(0) * (size_t)layout->integers;
    const slab s = {layout, private_reals, private_integers, private_integers};
    for (int i = 0; i < layout->reals; i++) s.reals[i] = own_reals[i];
    for (int i = 0; i < layout->integers; i++) s.integers[i] = own_integers[i];
    run(&s);
    for (int i = 0; i < layout->reals; i++) own_reals[i] = s.reals[i];
    for (int i = 0; i < layout->integers; i++) own_integers[i] = s.integers[i];
#endif
}
