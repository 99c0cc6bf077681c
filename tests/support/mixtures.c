#include "mixtures.h"

#include <inttypes.h>
#include <string.h>

static void *new_memory(size_t bytes) { return new_array(TLA_F64, 1, 1, (int64_t)(bytes / sizeof(double) + 1)).data; }

static tla_array original(const problem *kinds, tla_array origins, int operand, int64_t index) {
    return matrices_of(kinds[(int)get(origins, 0, index, 0)].at[operand], (int64_t)get(origins, 0, index, 1), 1);
}

static tla_array shuffled_origins(const problem_size *sizes, size_t count) {
    int64_t batch = 0;
    for (size_t kind = 0; kind < count; kind++) batch += sizes[kind].batch;
    const tla_array origins = new_array(TLA_I32, 1, batch, 2);
    int64_t placed = 0;
    for (size_t kind = 0; kind < count; kind++)
        for (int64_t i = 0; i < sizes[kind].batch; i++, placed++) {
            const int64_t other = random_below(placed + 1);
            assign(block_of(origins, placed, 0, 1, 2), block_of(origins, other, 0, 1, 2));
            put(origins, 0, other, 0, (double)kind);
            put(origins, 0, other, 1, (double)i);
        }
    return origins;
}

// Fills in the offsets and strides, and returns the elements that they need.
static int64_t arrange(tla_extent *extents, int64_t batch, arrangement how) {
    int64_t end = 0, height = 0;
    for (int64_t i = 0; i < batch; i++) {
        tla_extent *e = &extents[how == BACKWARDS ? batch - 1 - i : i];
        e->offset = end;
        e->row_stride = e->cols + (how == BACKWARDS ? 3 : 0);
        end += how == SIDE_BY_SIDE ? e->cols : e->rows * e->row_stride;
        if (e->rows > height) height = e->rows;
    }
    if (how != SIDE_BY_SIDE) return end;
    for (int64_t i = 0; i < batch; i++) extents[i].row_stride = end;
    return height * end;
}

tla_array matrix_in(const mixture *x, int operand, int64_t index) {
    const tla_extent *e = &x->extents[operand][index];
    tla_array matrix = block_of(x->memories[operand], 0, e->offset, e->rows, e->cols);
    matrix.row_stride = e->row_stride;
    return x->how == BY_COLUMNS ? tla_transposed(matrix) : matrix;
}

// `input` is the operand that it replaces, or -1.
static void lay_out(mixture *x, int operand, int input) {
    const int64_t batch = x->origins.rows;
    tla_extent *extents = x->extents[operand] = new_memory((size_t)batch * sizeof *extents);
    for (int64_t i = 0; i < batch; i++) {
        const tla_array given = original(x->kinds, x->origins, operand, i);
        const tla_array stored = x->how == BY_COLUMNS ? tla_transposed(given) : given;
        extents[i] = input < 0 ? (tla_extent){0} : x->extents[input][i];
        extents[i].rows = stored.rows;
        extents[i].cols = stored.cols;
    }
    const tla_type type = type_of(x->kinds[0].at[operand]);
    x->memories[operand] = input < 0 ? new_array(type, 1, 1, arrange(extents, batch, x->how)) : x->memories[input];
    for (int64_t i = 0; i < batch && input < 0 && has_role(&x->call, operand, IN); i++)
        assign(matrix_in(x, operand, i), original(x->kinds, x->origins, operand, i));
    tla_array *a = &x->call.at[operand];
    *a = tla_ragged(x->memories[operand], batch, extents);
    if (x->how == BY_COLUMNS) *a = tla_transposed(*a);
    if (x->how == END_TO_END && strcmp(parameter_of(&x->call, operand)->shape, "11") == 0)
        *a = tla_host_array(a->data, type, batch, 1, 1);
}

// A call that is told the widths has the same ones for all its matrices.
static problem new_kind(const problem *call, tla_type type, problem_size size) {
    if (!routine_at(call->routine)->call_with_widths) return new_problem(call->routine, type, size);
    size.m = call->sizes.m, size.r = call->sizes.r;
    return problem_with_widths(call->routine, type, size);
}

mixture *new_mixture(routine r, tla_type type, const problem_size *sizes, size_t count, arrangement how,
                     bool in_place) {
    mixture *x = new_memory(sizeof *x);
    *x = (mixture){.call = {.routine = r}, .kind_count = count, .origins = shuffled_origins(sizes, count), .how = how};
    assert_in_range(count, 1, MOST_KINDS);
    if (routine_at(r)->call_with_widths)
        x->call.sizes = routine_at(r)->banding->sizes(sizes[random_below((int64_t)count)]);
    for (size_t kind = 0; kind < count; kind++) x->kinds[kind] = new_kind(&x->call, type, sizes[kind]);
    const problem *first = &x->kinds[0];
    FOR_OPERANDS (*first, i)
        if (!in_place || index_named(first, parameter_of(first, i)->replaces) < 0) lay_out(x, i, -1);
    FOR_OPERANDS (*first, i) {
        const int input = index_named(first, parameter_of(first, i)->replaces);
        if (!in_place || input < 0) continue;
        lay_out(x, i, input);
        for (const problem *p = x->kinds; p < x->kinds + count; p++) assign(p->at[i], p->at[input]);
    }
    return x;
}

// Copies the matrices of an operand, bit for bit, to the same places in other memory.
static void copy_matrices(const mixture *x, int operand, tla_array memory) {
    for (int64_t index = 0; index < x->origins.rows; index++) {
        const tla_array from = matrix_in(x, operand, index);
        tla_array to = from;
        to.data = memory.data;
        FOR_ENTRIES (from, m, i, j)
            memcpy(address_of(to, m, i, j), address_of(from, m, i, j), element_bytes(type_of(to)));
    }
}

void assert_mixture_solved(const mixture *x) {
    problem *solved = new_memory(x->kind_count * sizeof *solved);
    for (size_t kind = 0; kind < x->kind_count; kind++) solved[kind] = solved_on_host(x->kinds[kind]);
    FOR_OPERANDS (x->call, i) {
        const tla_array memory = x->memories[i], untouched = new_like(memory);
        bool is_replaced = false;
        FOR_OPERANDS (x->call, other) {
            if (x->memories[other].data != memory.data) continue;
            copy_matrices(x, other, untouched);
            is_replaced |= other != i && has_role(&x->call, other, OUT);
        }
        const char *name = parameter_of(&x->call, i)->name;
        if (memcmp(memory.data, untouched.data, (size_t)memory.cols * element_bytes(type_of(memory))) != 0)
            fail_with("a stray write hit a gap in %s", name);
        for (int64_t index = 0; index < x->origins.rows && !is_replaced; index++)
            assert_same_bits(name, matrix_in(x, i, index), original(solved, x->origins, i, index));
    }
}
