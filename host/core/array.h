// The geometry of a tla_array. These expect an array that has passed the argument checks.
#ifndef TEAMLA_CORE_ARRAY_H
#define TEAMLA_CORE_ARRAY_H

#include <stdbool.h>
#include <string.h>
#include <teamla/teamla.h>

#include "../os/integers.h"
#include "description.h"

static inline int64_t parts_of(int64_t type) { return is_complex(type) ? 2 : 1; }
static inline bool is_double(int64_t type) { return real_type(type) == TLA_F64; }
static inline int64_t element_bytes(int64_t type) { return parts_of(type) * (is_double(type) ? 8 : 4); }
static inline bool is_empty(const tla_array *a) { return a->batch == 0 || a->rows == 0 || a->cols == 0; }
static inline int64_t matrix_bytes(const tla_array *a) { return a->rows * a->cols * element_bytes(a->type); }

// Elements from the first to just past the last.
static inline int64_t span_of(const tla_array *a) {
    if (is_empty(a)) return 0;
    return (a->batch - 1) * a->batch_stride + (a->rows - 1) * a->row_stride + (a->cols - 1) * a->col_stride + 1;
}

static inline char *first_byte(const tla_array *a) { return (char *)a->data + a->offset * element_bytes(a->type); }

// These need a tidy array.
static inline bool is_column_major(const tla_array *a) { return a->col_stride != 1 && a->row_stride == 1; }
static inline bool has_dense_matrices(const tla_array *a) { return a->col_stride == 1 && a->row_stride == a->cols; }
static inline bool is_dense(const tla_array *a) {
    return has_dense_matrices(a) && (a->batch == 1 || a->batch_stride == a->rows * a->cols);
}

// Whether neighbouring matrices' entries lie side by side, and each matrix is dense in steps of some whole batch.
static inline bool is_interleaved(const tla_array *a) {
    if (a->batch < 2 || a->batch_stride != 1 || is_empty(a) || a->rows * a->cols == 1) return false;
    if (a->rows == 1 || a->cols == 1) return (a->rows == 1 ? a->col_stride : a->row_stride) > 1;
    return least(a->row_stride, a->col_stride) > 1 &&
           (a->row_stride == a->cols * a->col_stride || a->col_stride == a->rows * a->row_stride);
}

// The same elements, with the strides that make no difference set to the handiest values.
tla_array teamla_tidy(tla_array a);

// Matrices [first, first + count) of a tidy array, or the one matrix that the whole batch shares.
tla_array teamla_piece(tla_array a, int64_t first, int64_t count);

// The first of an array's reserved fields says what it is. The next two hold the address of a ragged one's extents.
// tla_ragged gives strides of 0 and 1, which tla_transposed may swap. A checked ragged array is instead its hull: a row
// that reaches to the end of its last matrix, and that the whole batch shares.
enum { PLAIN = 0, RAGGED = 0x52414747, HULL, TRANSPOSED_HULL, STRAY_BLOCK, BLOCK_OF_RAGGED };

// The fourth marks a caller's array whose buffer is an address. The argument check takes the mark off.
enum { ADDRESS_MARK = 3, AN_ADDRESS = 0x43554441 };

static inline bool has_address(const tla_array *a) { return a->reserved[ADDRESS_MARK] == AN_ADDRESS; }

// The fifth marks one whose entries are read as their conjugates. The argument check moves that mark into the mode.
enum { CONJUGATE_MARK = 4, CONJUGATES = 0x434F4E4A };

static inline bool has_conjugates(const tla_array *a) { return a->reserved[CONJUGATE_MARK] == CONJUGATES; }

static inline bool is_ragged(const tla_array *a) { return a->reserved[0] == HULL || a->reserved[0] == TRANSPOSED_HULL; }

static inline const tla_extent *extents_of(const tla_array *a) {
    const tla_extent *extents = NULL;
    memcpy(&extents, &a->reserved[1], sizeof(void *));
    return extents;
}

static inline void set_extents(tla_array *a, const tla_extent *extents) {
    memcpy(&a->reserved[1], &extents, sizeof(void *));
}

// Elements from the first of a matrix to just past its last.
static inline int64_t extent_span(const tla_extent *e) {
    return e->rows && e->cols ? (e->rows - 1) * e->row_stride + e->cols : 0;
}

static inline int64_t offset_of(const tla_array *a, int64_t index) {
    return a->offset + (is_ragged(a) ? extents_of(a)[index].offset : index * a->batch_stride);
}

// The array with the sizes and strides of this matrix, not yet tidy. It still serves offset_of.
tla_array teamla_shaped_as(tla_array a, int64_t index);

// One matrix of any array, as a plain one.
tla_array teamla_matrix_at(const tla_array *a, int64_t index);

// How many of these matrices, from the first on, follow each other at equal distances.
int64_t teamla_evenly_spaced(const tla_array *a, const int64_t *indices, int64_t count);
// Such matrices as a plain array, for one that has their shape.
tla_array teamla_run_of(const tla_array *a, const int64_t *indices, int64_t count);

// The array with the strides of a dense copy in this order.
tla_array teamla_dense_like(const tla_array *a, bool by_columns);

#endif
