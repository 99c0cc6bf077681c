// Arrays between guard words.
#include <inttypes.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

enum { GUARD = 34 };  // elements: more than two vectors, and it leaves the data off vector alignment

typedef struct allocation {
    struct allocation *next;
    tla_array array;
    cl_mem buffer;
    int64_t elements;
    char memory[];
} allocation;

static allocation *allocations;

static size_t bytes_of(const allocation *block, int64_t elements) {
    return (size_t)elements * element_bytes(type_of(block->array));
}

static const void *guard_word(tla_type type) {
    static const uint64_t wide[] = {0x7FF5A5A5A5A5A5A5U, 0x7FF5A5A5A5A5A5A5U};
    static const uint32_t narrow[] = {0x7FA5A5A5U, 0x7FA5A5A5U};
    return real_type(type) == TLA_F64 ? (const void *)wide : narrow;
}

// Under AddressSanitizer even reading the outer guards is an error.
static void forbid_outer_guards(allocation *block) {
    const size_t guard = bytes_of(block, GUARD);
    ASAN_POISON_MEMORY_REGION(block->memory, guard);
    ASAN_POISON_MEMORY_REGION(block->memory + bytes_of(block, block->elements) - guard, guard);
}

static void allow_outer_guards(allocation *block) {
    ASAN_UNPOISON_MEMORY_REGION(block->memory, bytes_of(block, block->elements));
}

tla_array new_padded_array(tla_type type, int64_t batch, int64_t rows, int64_t cols, int64_t padding) {
    const int64_t row_stride = cols + padding, batch_stride = rows * row_stride + padding;
    const int64_t elements = batch * batch_stride + 2 * GUARD;
    const size_t size = element_bytes(type), bytes = (size_t)elements * size;
    allocation *block = malloc(sizeof *block + bytes);
    if (!block) fail_with("no memory for an array of %zu bytes", bytes);
    memcpy(block->memory, guard_word(type), size);
    for (size_t done = size; done < bytes; done *= 2)
        memcpy(block->memory + done, block->memory, done < bytes - done ? done : bytes - done);

    tla_array a = tla_host_array(block->memory + GUARD * size, type, batch, rows, cols);
    a.row_stride = row_stride;
    a.batch_stride = batch_stride;
    *block = (allocation){.next = allocations, .array = a, .elements = elements};
    allocations = block;
    forbid_outer_guards(block);
    return a;
}

tla_array new_array(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    return new_padded_array(type, batch, rows, cols, 0);
}

tla_array new_like(tla_array a) { return new_array(type_of(a), a.batch, a.rows, a.cols); }

tla_array new_info(int64_t batch) { return new_array(TLA_I32, batch, 1, 1); }

tla_array array_of(tla_type type, int64_t batch, int64_t rows, int64_t cols, const double *values) {
    const tla_array a = new_array(type, batch, rows, cols);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, *values++);
    return a;
}

tla_array complex_array_of(tla_type type, int64_t batch, int64_t rows, int64_t cols, const double complex *values) {
    const tla_array a = new_array(type, batch, rows, cols);
    FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, *values++);
    return a;
}

tla_array converted(tla_array a, tla_type type) {
    const tla_array copy = new_array(type, a.batch, a.rows, a.cols);
    assign(copy, a);
    return copy;
}

tla_array for_lapack(tla_array a) {
    const tla_array columns = new_array(is_complex(a.type) ? TLA_C128 : TLA_F64, 1, a.cols + 1, a.rows);
    const tla_array copy = tla_transposed(block_of(columns, 0, 0, a.cols, a.rows));
    assign(copy, a);
    return copy;
}

tla_array copy_of(tla_array a) { return converted(a, type_of(a)); }

tla_array adjoint_of(tla_array a) {
    const tla_array t = new_array(type_of(a), a.batch, a.cols, a.rows);
    FOR_ENTRIES (t, m, i, j) put_complex(t, m, i, j, conj(get_complex(a, m, j, i)));
    return t;
}

tla_array matrices_of(tla_array a, int64_t first, int64_t batch) {
    a.offset += first * a.batch_stride;
    a.batch = batch;
    return a;
}

tla_array block_of(tla_array a, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    a.offset += row * a.row_stride + col * a.col_stride;
    a.rows = rows;
    a.cols = cols;
    return a;
}

void *address_of(tla_array a, int64_t matrix, int64_t row, int64_t col) {
    return (char *)a.data + dense_index(&a, matrix, row, col) * (int64_t)element_bytes(type_of(a));
}

double get(tla_array a, int64_t matrix, int64_t row, int64_t col) { return dense_get(&a, matrix, row, col); }
void put(tla_array a, int64_t matrix, int64_t row, int64_t col, double value) {
    dense_set(&a, matrix, row, col, value);
}

double complex get_complex(tla_array a, int64_t matrix, int64_t row, int64_t col) {
    return dense_get_complex(&a, matrix, row, col);
}
void put_complex(tla_array a, int64_t matrix, int64_t row, int64_t col, double complex value) {
    dense_set_complex(&a, matrix, row, col, value);
}

void fill(tla_array a, double value) {
    FOR_ENTRIES (a, m, i, j) dense_set(&a, m, i, j, value);
}

void assign(tla_array to, tla_array from) {
    FOR_ENTRIES (to, m, i, j) dense_set_complex(&to, m, i, j, dense_get_complex(&from, m, i, j));
}

static allocation *allocation_of(tla_array a) {
    for (allocation *block = allocations; block; block = block->next)
        if (block->array.data == a.data) return block;
    fail_with("this array is not one of new_array's");
}

tla_array to_device(tla_context *ctx, tla_array a) {
    cl_command_queue queue = tla_queue(ctx);
    if (!queue) return a;
    allocation *block = allocation_of(a);
    if (!block->buffer) block->buffer = new_buffer(ctx, bytes_of(block, block->elements), NULL);
    allow_outer_guards(block);
    const size_t bytes = bytes_of(block, block->elements);
    assert_int_equal(clEnqueueWriteBuffer(queue, block->buffer, CL_TRUE, 0, bytes, block->memory, 0, NULL, NULL), 0);
    a.data = NULL;
    a.buffer = block->buffer;
    a.offset += GUARD;
    return a;
}

void from_device(tla_context *ctx, tla_array a) {
    cl_command_queue queue = tla_queue(ctx);
    if (!queue) return;
    allocation *block = allocation_of(a);
    const size_t bytes = bytes_of(block, block->elements);
    assert_int_equal(clEnqueueReadBuffer(queue, block->buffer, CL_TRUE, 0, bytes, block->memory, 0, NULL, NULL), 0);
}

// [from, to) counts from the array's first entry.
static void check_guards(const allocation *block, int64_t from, int64_t to) {
    const tla_array a = block->array;
    for (int64_t i = from; i < to; i++)
        if (memcmp(block->memory + bytes_of(block, GUARD + i), guard_word(type_of(a)), element_bytes(type_of(a))) != 0)
            fail_with("a stray write hit element %" PRId64 " of a %" PRId64 " x %" PRId64 " x %" PRId64
                      " array of type %d and row stride %" PRId64,
                      i, a.batch, a.rows, a.cols, a.type, a.row_stride);
}

void assert_guards_intact(void) {
    for (allocation *block = allocations; block; block = block->next) {
        const tla_array a = block->array;
        allow_outer_guards(block);
        int64_t gap = -GUARD;
        for (int64_t m = 0; m < a.batch; m++)
            for (int64_t i = 0; i < a.rows; i++) {
                const int64_t row = m * a.batch_stride + i * a.row_stride;
                check_guards(block, gap, row);
                gap = row + a.cols;
            }
        check_guards(block, gap, block->elements - GUARD);
        forbid_outer_guards(block);
    }
}

void discard_arrays(void) {
    while (allocations) {
        allocation *block = allocations;
        allocations = block->next;
        if (block->buffer) clReleaseMemObject(block->buffer);
        free(block);
    }
}

void release_arrays(void) {
    assert_guards_intact();
    discard_arrays();
}

tla_lu_factor new_lu_factor(tla_type type, int64_t batch, int64_t n) {
    return (tla_lu_factor){new_array(type, batch, n, n), new_array(TLA_I32, batch, n, 1), new_info(batch)};
}

tla_cholesky_factor new_cholesky_factor(tla_type type, int64_t batch, int64_t n) {
    return (tla_cholesky_factor){new_array(type, batch, n, n), new_info(batch)};
}

tla_qr_factor new_qr_factor(tla_type type, int64_t batch, int64_t m, int64_t n) {
    return (tla_qr_factor){new_array(type, batch, m, n), new_array(type, batch, n, 1), new_info(batch)};
}
