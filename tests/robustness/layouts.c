// Every routine on random shapes, strides, offsets and aliasing. A call gives the bits of the dense call and touches
// nothing else, or is refused, and it is refused just where a search entry by entry finds an overlap.
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "mock.h"

enum { ARENA = 16 << 20, FENCE = 1 << 16, UNIT = 4 };  // bytes

// The operands of one call. Those of a side, the host or the device, lie in one block of memory.
typedef struct {
    problem p;  // as host arrays
    bool on_device[MOST_PARAMETERS];
    char *sides[2];
    int64_t bytes;  // of each side
} scene;

typedef enum { DISJOINT, BLOCKS_OF_ONE_ARRAY, CARELESS, STYLES } style;

static bool one_in(int64_t count) { return random_below(count) == 0; }
static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
static int64_t bytes_each(tla_array a) { return (int64_t)element_bytes(type_of(a)); }
static bool is_empty(tla_array a) { return a.batch * a.rows * a.cols == 0; }

static int64_t byte_of(tla_array a, int64_t m, int64_t i, int64_t j) {
    return (a.offset + m * a.batch_stride + i * a.row_stride + j * a.col_stride) * bytes_each(a);
}

static int64_t end_of(tla_array a) {
    return is_empty(a) ? 0 : byte_of(a, a.batch - 1, a.rows - 1, a.cols - 1) + bytes_each(a);
}

static problem_size random_size(style how) {
    static const int64_t batches[] = {0, 1, 1, 2, 2, 3, 3, 5, 19};
    const bool tiny = how == CARELESS, large = !tiny && one_in(16);
    const int64_t n = large ? 30 + random_below(45) : random_below(tiny ? 4 : 14);
    return (problem_size){batches[random_below((int64_t)COUNT(batches) - (tiny || large ? 2 : 0))], n + random_below(4),
                          n, large && one_in(2) ? 30 + random_below(45) : random_below(tiny ? 3 : 5), random_below(6)};
}

// Nests the three axes, mostly as batch, rows, columns, and sometimes with gaps.
static void nest(const int64_t *extents, int64_t *strides) {
    static const int orders[][3] = {{2, 1, 0}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {0, 1, 2}, {0, 2, 1}};
    const int *order = orders[one_in(2) ? 0 : random_below(COUNT(orders))];
    int64_t step = one_in(8) ? 2 : 1;
    for (int level = 0; level < 3; level++) {
        strides[order[level]] = step;
        step = step * extents[order[level]] + (one_in(3) ? random_below(4) : 0);
    }
}

static void set_strides(tla_array *a, const int64_t *strides, int64_t factor) {
    a->batch_stride = strides[0] * factor;
    a->row_stride = strides[1] * factor;
    a->col_stride = strides[2] * factor;
}

static void lay_out_apart(problem *p) {
    int64_t end = 0;
    FOR_OPERANDS (*p, i) {
        tla_array *a = &p->at[i];
        int64_t strides[3] = {0};
        nest((int64_t[]){a->batch, a->rows, a->cols}, strides);
        if (!has_role(p, i, OUT) && one_in(8)) strides[random_below(3)] = random_below(3);
        set_strides(a, strides, 1);
        a->offset = (end + bytes_each(*a) - 1) / bytes_each(*a) + (one_in(2) ? random_below(9) : 0);
        end = larger(end, end_of(*a));
    }
}

// Side by side along one axis of an array of `type`.
static void lay_out_blocks(problem *p, tla_type type) {
    const int64_t axis = random_below(3);
    int64_t extents[3] = {0}, starts[MOST_PARAMETERS] = {0}, strides[3] = {0};
    FOR_OPERANDS (*p, i) {
        const int64_t own[] = {p->at[i].batch, p->at[i].rows, p->at[i].cols};
        starts[i] = extents[axis];
        for (int a = 0; a < 3; a++) extents[a] = a == axis ? extents[a] + own[a] : larger(extents[a], own[a]);
    }
    nest(extents, strides);
    FOR_OPERANDS (*p, i) {
        const int64_t factor = (int64_t)element_bytes(type) / bytes_each(p->at[i]);
        set_strides(&p->at[i], strides, factor);
        p->at[i].offset = starts[i] * strides[axis] * factor;
    }
}

static void lay_out_carelessly(problem *p) {
    const int64_t reach = 4 << random_below(5);
    FOR_OPERANDS (*p, i) {
        set_strides(&p->at[i], (int64_t[]){random_below(reach), random_below(reach), random_below(reach)}, 1);
        p->at[i].offset = random_below(reach);
    }
}

// Memory between pages that fault. A scene touches one of the two fences, so even a stray read shows.
static char *arena_for(int side, int64_t bytes) {
    static char *arenas[2];
    if (!arenas[side]) {
        char *fenced = mmap(NULL, ARENA + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(fenced != MAP_FAILED && mprotect(fenced + FENCE, ARENA, PROT_READ | PROT_WRITE) == 0);
        arenas[side] = fenced + FENCE;
    }
    assert_true(bytes <= ARENA);
    return arenas[side] + (one_in(2) ? 0 : ARENA - bytes);
}

// Some matrices fail, and some factors have failed.
static void spoil(const problem *p, int index) {
    const tla_array a = p->at[index];
    if (!has_role(p, index, IN) || is_empty(a) || !one_in(6)) return;
    const tla_array column = block_of(matrices_of(a, random_below(a.batch), 1), 0, random_below(a.cols), a.rows, 1);
    fill(column, has_role(p, index, INTEGRAL) ? -1 : one_in(2) ? 0 : NAN);
}

static scene random_scene(routine r, tla_type type, style how, problem_size size, int device_share) {
    problem contents = new_problem(r, type, size);
    scene s = {.p = contents};
    FOR_OPERANDS (s.p, i) {
        spoil(&contents, i);
        if (!has_role(&s.p, i, OUT) && size.batch > 0 && one_in(6)) s.p.at[i].batch = 1;
        s.on_device[i] = random_below(2) < device_share;
        if (has_role(&s.p, i, OPTIONAL) && one_in(3)) s.p.at[i] = (tla_array){0};
    }
    if (how == DISJOINT) lay_out_apart(&s.p);
    if (how == BLOCKS_OF_ONE_ARRAY) lay_out_blocks(&s.p, type);
    if (how == CARELESS) lay_out_carelessly(&s.p);
    FOR_OPERANDS (s.p, i) {
        const int input = index_named(&s.p, parameter_of(&s.p, i)->replaces);
        if (input >= 0 && one_in(3)) {
            s.p.at[i] = block_of(matrices_of(s.p.at[input], 0, size.batch), 0, 0, s.p.at[i].rows, s.p.at[i].cols);
            s.on_device[i] = s.on_device[input];
        }
        s.bytes = larger(s.bytes, end_of(s.p.at[i]));
    }
    s.bytes = larger((s.bytes + 15) / 16 * 16, 16);
    for (int side = 0; side < 2; side++) s.sides[side] = memset(arena_for(side, s.bytes), 0x41, (size_t)s.bytes);
    FOR_OPERANDS (s.p, i) {
        s.p.at[i].data = s.sides[s.on_device[i]];
        if (has_role(&s.p, i, IN)) assign(s.p.at[i], contents.at[i]);
    }
    return s;
}

// Marks the array's memory in `taken`, or only looks. Returns whether some of it was marked already.
static bool meets(tla_array a, bool *taken, bool marks) {
    bool met = false;
    FOR_ENTRIES (a, m, i, j)
        for (int64_t byte = byte_of(a, m, i, j); byte < byte_of(a, m, i, j) + bytes_each(a); byte += UNIT) {
            met |= taken[byte / UNIT];
            taken[byte / UNIT] |= marks;
        }
    return met;
}

static bool *nothing_taken(const scene *s, int which) {
    static bool taken[2][ARENA / UNIT];
    return memset(taken[which], 0, (size_t)s->bytes / UNIT);
}

static bool replaces(const scene *s, int output, int input) {
    const tla_array to = s->p.at[output], from = s->p.at[input];
    if (input != index_named(&s->p, parameter_of(&s->p, output)->replaces) || to.batch != from.batch) return false;
    FOR_ENTRIES (to, m, i, j)
        if (byte_of(to, m, i, j) != byte_of(from, m, i, j)) return false;
    return !meets(from, nothing_taken(s, 1), true);
}

static bool overlaps(const scene *s, int output) {
    bool *taken = nothing_taken(s, 0);
    if (meets(s->p.at[output], taken, true)) return true;
    FOR_OPERANDS (s->p, i)
        if (i != output && s->on_device[i] == s->on_device[output] && meets(s->p.at[i], taken, false) &&
            !replaces(s, output, i))
            return true;
    return false;
}

// Half of the device's operands get a sub-buffer, which ends where they do.
static cl_mem part_of(tla_context *ctx, cl_mem whole, tla_array *a) {
    cl_uint bits = 0;
    assert_int_equal(clGetDeviceInfo(device_of(ctx).id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL), 0);
    const int64_t origin = byte_of(*a, 0, 0, 0) / (bits / 8) * (bits / 8);
    const cl_buffer_region region = {(size_t)origin, (size_t)(end_of(*a) - origin)};
    a->offset -= origin / bytes_each(*a);
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

static tla_status play(tla_context *ctx, const scene *s) {
    if (!tla_queue(ctx)) return run(ctx, &s->p);
    const size_t bytes = (size_t)s->bytes;
    cl_mem whole = clCreateBuffer(opencl_of(ctx), CL_MEM_COPY_HOST_PTR, bytes, s->sides[1], NULL);
    problem p = s->p;
    FOR_OPERANDS (p, i) {
        if (!s->on_device[i]) continue;
        p.at[i].data = NULL;
        p.at[i].buffer = is_empty(p.at[i]) || one_in(2) ? whole : part_of(ctx, whole, &p.at[i]);
    }
    resume_watch();
    const tla_status status = run(ctx, &p);
    unwatch();
    assert_int_equal(clEnqueueReadBuffer(tla_queue(ctx), whole, CL_TRUE, 0, bytes, s->sides[1], 0, NULL, NULL), 0);
    FOR_OPERANDS (p, i)
        if (p.at[i].buffer && p.at[i].buffer != whole) clReleaseMemObject(p.at[i].buffer);
    clReleaseMemObject(whole);
    return status;
}

// Returns whether the call was accepted.
static bool check_scene(tla_context *ctx, const scene *s) {
    const problem expected = solved_on_host(s->p);
    char *before[2];
    for (int side = 0; side < 2; side++)
        before[side] = memcpy(new_array(TLA_F64, 1, 1, s->bytes / 8).data, s->sides[side], (size_t)s->bytes);
    const tla_status status = play(ctx, s);

    const bool has_scratch = routine_at(s->p.routine)->work != NULL;
    if (has_scratch && status == TLA_OUT_OF_MEMORY && message_has("largest buffer")) return false;  // one matrix's
    bool legal = true, named = false;
    FOR_OPERANDS (s->p, i)
        if (has_role(&s->p, i, OUT) && overlaps(s, i)) {
            legal = false;
            named |= message_has(parameter_of(&s->p, i)->name);
        }
    if (legal) assert_ok(status);
    if (!legal) assert_fails(status, TLA_INVALID_ARGUMENT, name_of(s->p.routine));
    if (!legal && !named) fail_with("the message names no output that overlaps: %s", tla_last_error());
    FOR_OPERANDS (s->p, index) {
        const tla_array a = s->p.at[index];
        if (!legal || !has_role(&s->p, index, OUT)) continue;
        assert_same_bits(parameter_of(&s->p, index)->name, a, expected.at[index]);
        FOR_ENTRIES (a, m, i, j)
            memcpy(before[s->on_device[index]] + byte_of(a, m, i, j), address_of(a, m, i, j), (size_t)bytes_each(a));
    }
    for (int side = 0; side < 2; side++)
        if (memcmp(before[side], s->sides[side], (size_t)s->bytes) != 0) fail_with("a stray write on side %d", side);
    return legal;
}

static void check_scenes(tla_context *real, tla_type type, disguise device, int rounds) {
    require_same_bits(real, type);
    watch();
    tla_context *ctx = open_disguised(real, device);
    unwatch();
    int accepted = 0, tried = 0;
    for (int round = 0; round < rounds; round++)
        FOR_ROUTINES (r) {
            if (!is_chosen(r)) continue;
            tried++;
            const style how = (style)random_below(STYLES);
            const problem_size size = random_size(how);
            tla_launch_shape shape = (tla_launch_shape)random_below(TLA_LAUNCH_SHARED + 1);
            if (device.gpu && shape == TLA_LAUNCH_LANE) shape = TLA_LAUNCH_TEAM;
            if (device.largest_buffer && size.n >= 30) continue;
            trying("%s (%d) in round %d: style %d, shape %d, batch %" PRId64 ", m %" PRId64 ", n %" PRId64
                   ", k %" PRId64,
                   name_of(r), r, round, how, shape, size.batch, size.m, size.n, size.k);
            use_shape(ctx, shape, size);
            const scene s = random_scene(r, type, how, size, tla_queue(ctx) ? (int)random_below(3) : 0);
            accepted += check_scene(ctx, &s);
            release_arrays();
        }
    assert_in_range(accepted, tried / 3, tried - 1);
    resume_watch();
    tla_close(ctx);
    unwatch();
    assert_int_equal(mock.objects, 0);
}

static void any_layout(tla_context *ctx, tla_type type) {
    sample_routines(ctx, LAYOUT_SHARE);
    check_scenes(ctx, type, (disguise){0}, 60);
}

static void any_layout_on_a_small_gpu(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    sample_routines(ctx, COOPERATIVE_SHARE);
    check_scenes(ctx, type, (disguise){.gpu = true, .largest_buffer = 16384, .memory = 12000}, 30);
}

// Zero-copy buffers then come in pieces, or give way to copies.
static void any_layout_with_small_buffers(tla_context *ctx, tla_type type) {
    sample_routines(ctx, LAYOUT_SHARE);
    require_opencl(ctx);
    check_scenes(ctx, type, (disguise){.largest_buffer = 16384}, 30);
}

// The overlap test must not give up on these, however many entries they have.
static void large_interleaved_arrays(tla_context *ctx, tla_type type) {
    const int64_t batch = 100003, width = 3;
    const problem_size size = {batch, 2, 2, 3, 0};
    const tla_array records = random_array(type, batch, 2, 3 * width), by_entry = random_array(type, 6, 3, batch);
    use_shape(ctx, TLA_LAUNCH_TEAM, size);
    for (int layout = 0; layout < 2; layout++) {
        problem p = {.routine = MATMUL};
        for (int i = 0; i < 3; i++) {
            p.at[i] = block_of(records, 0, i * width, 2, i ? width : 2);
            if (layout == 0) continue;
            p.at[i].data = address_of(by_entry, 0, i, 0);
            p.at[i].offset = 0;
            set_strides(&p.at[i], (int64_t[]){1, 3 * by_entry.batch_stride, by_entry.batch_stride}, 1);
        }
        const problem expected = solved_on_host(p);
        assert_ok(run(ctx, &p));
        assert_close("c", p.at[2], expected.at[2], 100 * epsilon_of(type));
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(any_layout), TEST_IN_ALL_TYPES(large_interleaved_arrays),
                               TEST_IN_DOUBLE(any_layout_on_a_small_gpu),
                               TEST_IN_DOUBLE(any_layout_with_small_buffers)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
