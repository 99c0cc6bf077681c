// How the tests' kernels find a routine's operands, for both C and OpenCL C. Those of one matrix lie in one slab of
// entries and one of integers. A real operand among complex ones starts at an entry, and its stride counts reals.
#ifndef TEAMLA_TEST_SLAB_H
#define TEAMLA_TEST_SLAB_H

enum { WORK = 12, PLACES };  // the scratch comes after the most parameters that a routine may have

typedef struct {
    int offset, rows, cols, stride;  // the offset is 0 for an operand that is left out
} slab_place;

typedef struct {
    int routine, m, n, k, r;
    int batch, entries, integers;
    slab_place place[PLACES];
} slab_layout;

enum { MOST_LANE_ENTRIES = 12288, MOST_LANE_INTEGERS = 256 };

#ifndef __OPENCL_C_VERSION__
typedef void forms_kernel(const slab_layout *layout, void *all_entries, int *all_integers, void *local_entries,
                          void *local_integers);
#endif

#endif
