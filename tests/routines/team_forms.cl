// The kernel API's team forms, one team a slab. With IN_LOCAL the slab is copied to local memory and back, guard words
// and all. This is both OpenCL C and, through plain_c.c, C. What write_forms.c writes follows it.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "slab.h"
#endif

#if IN_LOCAL
#define SPACE __local
#define FORM(name) PRECISE(name##_local)
#define REAL_FORM(name) REAL(name##_local)
#else
#define SPACE __global
#define FORM PRECISE
#define REAL_FORM REAL
#endif
#define TEAM(name) FORM(team_##name)

typedef FORM(matrix) matrix;
typedef REAL_FORM(matrix) real_matrix;
typedef entry form_entry;
typedef real form_real;
typedef int form_int;

typedef struct {
    tla_team team;
    const __global slab_layout *layout;
    SPACE entry *entries;
    SPACE int *integers;
} slab;

HELPER int offset(const slab *s, int i) { return s->layout->place[i].offset; }
HELPER SPACE entry *entries(const slab *s, int i) { return offset(s, i) ? s->entries + offset(s, i) : 0; }
HELPER SPACE real *reals(const slab *s, int i) { return (SPACE real *)entries(s, i); }
HELPER SPACE int *integers(const slab *s, int i) { return offset(s, i) ? s->integers + offset(s, i) : 0; }
HELPER matrix view(const slab *s, int i) {
    const slab_place place = s->layout->place[i];
    return place.offset ? FORM(strided_view)(entries(s, i), place.rows, place.cols, place.stride) : FORM(none)();
}
HELPER real_matrix real_view(const slab *s, int i) {
    const slab_place place = s->layout->place[i];
    return place.offset ? REAL_FORM(strided_view)(reals(s, i), place.rows, place.cols, place.stride)
                        : REAL_FORM(none)();
}

HELPER void run(const slab *s);  // NOLINT(clang-diagnostic-undefined-internal): write_forms.c writes it

__kernel void KERNEL(const __global slab_layout *layout, __global void *all_entries, __global int *all_integers,
                     __local void *local_entries, __local void *local_integers) {
    TLA_TEAM(team);
    __global entry *own_entries = (__global entry *)all_entries + get_group_id(0) * (size_t)layout->entries;
    __global int *own_integers = all_integers + get_group_id(0) * (size_t)layout->integers;
#if IN_LOCAL
    const slab s = {team, layout, (__local entry *)local_entries, (__local int *)local_integers};
    const PRECISE(matrix) outside = PRECISE(view)(own_entries, 1, layout->entries);
    const matrix inside = FORM(view)(s.entries, 1, layout->entries);
    for (int i = team.rank; i < layout->integers; i += team.size) s.integers[i] = own_integers[i];
    PRECISE(team_copy_to_local)(team, outside, inside);
    run(&s);
    PRECISE(team_copy_from_local)(team, inside, outside);
    for (int i = team.rank; i < layout->integers; i += team.size) own_integers[i] = s.integers[i];
#else
    const slab s = {team, layout, own_entries, own_integers};
    (void)local_entries, (void)local_integers;
    run(&s);
#endif
}
