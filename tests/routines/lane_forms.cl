// The kernel API's one-thread forms, or with WIDE their wide spellings. A work-item copies its slabs to private memory
// and back, guard words and all. This is both OpenCL C and, through plain_c.c, C. What write_forms.c writes follows it.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "slab.h"
#endif

#define SPACE
#if WIDE
#define LANE(name) PRECISE(lane_##name##_wide)
typedef PRECISE(entry_wide) form_entry;
typedef REAL(real_wide) form_real;
typedef REAL(int_wide) form_int;
#else
#define LANE(name) PRECISE(lane_##name)
typedef entry form_entry;
typedef real form_real;
typedef int form_int;
#endif

typedef struct {
    const __global slab_layout *layout;
    form_entry *entries;
    form_int *integers;
    int *picks;  // the integers again, as all lanes share them
} slab;

HELPER int offset(const slab *s, int i) { return s->layout->place[i].offset; }
HELPER form_entry *entries(const slab *s, int i) { return offset(s, i) ? s->entries + offset(s, i) : 0; }
HELPER form_real *reals(const slab *s, int i) { return (form_real *)entries(s, i); }
HELPER form_int *integers(const slab *s, int i) { return offset(s, i) ? s->integers + offset(s, i) : 0; }
HELPER int *shared_picks(const slab *s, int i) { return offset(s, i) ? s->picks + offset(s, i) : 0; }

HELPER void run(const slab *s);  // NOLINT(clang-diagnostic-undefined-internal): write_forms.c writes it

__kernel void KERNEL(const __global slab_layout *layout, __global void *all_entries, __global int *all_integers,
                     __local void *local_entries, __local void *local_integers) {
    (void)local_entries, (void)local_integers;
    form_entry private_entries[MOST_LANE_ENTRIES];
    form_int private_integers[MOST_LANE_INTEGERS];
#if WIDE
    int picks[MOST_LANE_INTEGERS];
    const slab s = {layout, private_entries, private_integers, picks};
    const int width = BITS == 32 ? TLA_WIDTH_F32 : TLA_WIDTH_F64, batch = layout->batch;
    const PRECISE(matrix) slabs = PRECISE(view)((__global entry *)all_entries, batch, layout->entries);
    for (int first = (int)get_global_id(0) * width; first < batch; first += (int)get_global_size(0) * width) {
        for (int i = 0; i < layout->integers; i++) picks[i] = all_integers[first * layout->integers + i];
        PRECISE(load_wide)(slabs, first, s.entries);
        REAL(load_int_wide)(all_integers, batch, layout->integers, first, s.integers);
        run(&s);
        PRECISE(store_wide)(slabs, first, s.entries);
        REAL(store_int_wide)(all_integers, batch, layout->integers, first, s.integers);
    }
#else
    __global entry *own_entries = (__global entry *)all_entries + get_global_id(0) * (size_t)layout->entries;
    __global int *own_integers = all_integers + get_global_id(0) * (size_t)layout->integers;
    const slab s = {layout, private_entries, private_integers, private_integers};
    for (int i = 0; i < layout->entries; i++) s.entries[i] = own_entries[i];
    for (int i = 0; i < layout->integers; i++) s.integers[i] = own_integers[i];
    run(&s);
    for (int i = 0; i < layout->entries; i++) own_entries[i] = s.entries[i];
    for (int i = 0; i < layout->integers; i++) own_integers[i] = s.integers[i];
#endif
}
