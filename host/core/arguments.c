// Checks a call's arguments against its routine's description.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <teamla/constants.h>

#include "call.h"
#include "error.h"
#include "overlap.h"

#define MOST_ROWS ((int64_t)1 << 30)   // kernels count rows and columns in int, with a margin to round up
#define MOST_BYTES ((int64_t)1 << 56)  // sums of a few spans cannot overflow

static const char *type_name(int64_t type) {
    static const char *const names[] = {[TLA_F32] = "TLA_F32",
                                        [TLA_F64] = "TLA_F64",
                                        [TLA_I32] = "TLA_I32",
                                        [TLA_C64] = "TLA_C64",
                                        [TLA_C128] = "TLA_C128"};
    return names[type];
}

static tla_status check_fields(const teamla_parameter *parameter, const tla_array *a) {
    const char *name = parameter->name;
    const int32_t zeros[sizeof a->reserved / sizeof *a->reserved] = {0};
    if (a->reserved[0] == STRAY_BLOCK)
        return REFUSE("%s is a tla_submatrix that does not lie within its %" PRId64 " x %" PRId64 " matrix", name,
                      a->rows, a->cols);
    if (a->reserved[0] == BLOCK_OF_RAGGED)
        return REFUSE("%s is a tla_submatrix of a ragged array; give the blocks extents of their own", name);
    if (memcmp(a->reserved, zeros, sizeof zeros) != 0) return REFUSE("%s has reserved fields that are not zero", name);
    if (a->type < TLA_F32 || a->type > TLA_C128) return REFUSE("%s has type %d, which is no tla_type", name, a->type);
    static const char *const allowed[] = {
        [ENTRIES] = "TLA_F32, TLA_F64, TLA_C64 or TLA_C128", [REALS] = "TLA_F32 or TLA_F64", [INTEGERS] = "TLA_I32"};
    if ((a->type == TLA_I32) != (parameter->element == INTEGERS) ||
        (is_complex(a->type) && parameter->element == REALS))
        return REFUSE("%s has type %s, but must be %s", name, type_name(a->type), allowed[parameter->element]);
    if (a->batch < 0 || a->rows < 0 || a->cols < 0 || a->rows > MOST_ROWS || a->cols > MOST_ROWS)
        return REFUSE("%s is %" PRId64 " x %" PRId64 " x %" PRId64 ", but no size may be negative, and rows and "
                      "columns are at most 2^30",
                      name, a->batch, a->rows, a->cols);
    if (a->offset < 0 || a->batch_stride < 0 || a->row_stride < 0 || a->col_stride < 0)
        return REFUSE("%s has offset %" PRId64 " and strides %" PRId64 ", %" PRId64 ", %" PRId64
                      ", but none may be negative",
                      name, a->offset, a->batch_stride, a->row_stride, a->col_stride);
    if (a->data && a->buffer) return REFUSE("%s has both data and a buffer", name);
    if (is_empty(a)) return TLA_OK;
    if (!a->data && !a->buffer) return REFUSE("%s has neither data nor a buffer", name);
    const double last = (double)a->offset + (double)(a->batch - 1) * (double)a->batch_stride +
                        (double)(a->rows - 1) * (double)a->row_stride + (double)(a->cols - 1) * (double)a->col_stride;
    const double count = (double)a->batch * (double)a->rows * (double)a->cols, limit = (double)MOST_BYTES / 8;
    if (last > limit || count > limit)
        return REFUSE("%s is too large: its sizes, strides and offset reach %.3g elements", name,
                      last > count ? last : count);
    return TLA_OK;
}

static tla_status blame_matrix(int64_t index, tla_status status) {
    if (status == TLA_OK) return status;
    char matrix[32];
    snprintf(matrix, sizeof matrix, "matrix %" PRId64, index);
    return teamla_blame(matrix, status);
}

static tla_status check_extent(const teamla_parameter *parameter, const tla_array *hull, int64_t index) {
    const int64_t offset = extents_of(hull)[index].offset;
    if (offset < 0 || offset > MOST_BYTES / 8)
        return REFUSE("%s has an extent with offset %" PRId64 ", but that must be from 0 to 2^53", parameter->name,
                      offset);
    tla_array matrix = teamla_shaped_as(*hull, index);
    matrix.offset += offset;
    matrix.batch = 1;
    memset(matrix.reserved, 0, sizeof matrix.reserved);
    return check_fields(parameter, &matrix);
}

// Makes the hull of a ragged array, or a plain array of one with a single matrix.
static tla_status check_ragged(const teamla_parameter *parameter, const tla_array *a, tla_array *hull) {
    const tla_extent *extents = extents_of(a);
    const bool transposed = a->row_stride == 1 && a->col_stride == 0;
    if (a->rows || a->cols || a->batch_stride || a->reserved[3] || a->reserved[4] ||
        !(transposed || (a->row_stride == 0 && a->col_stride == 1)))
        return REFUSE("%s is ragged, but has sizes or strides that tla_ragged did not give it", parameter->name);
    *hull = (tla_array){a->data, a->buffer, a->offset, a->batch, .col_stride = 1, a->type};
    TRY(check_fields(parameter, hull));
    if (a->batch > 0 && !extents) return REFUSE("%s is ragged, but its extents are NULL", parameter->name);
    if (a->batch > MOST_BYTES / 8 || a->offset > MOST_BYTES / 8)
        return REFUSE("%s is too large: it has a batch of %" PRId64 " and an offset of %" PRId64, parameter->name,
                      a->batch, a->offset);
    hull->reserved[0] = transposed ? TRANSPOSED_HULL : HULL;
    set_extents(hull, extents);
    int64_t end = 0;
    for (int64_t i = 0; i < a->batch; i++) {
        // Nearly all extents are so small that they pass without a closer look.
        const tla_extent *e = &extents[i];
        const bool modest = (uint64_t)(e->rows | e->cols | e->row_stride) < 1 << 24 &&
                            (uint64_t)(e->offset | a->offset) < (uint64_t)1 << 48 && (a->data || a->buffer);
        if (!modest) TRY(blame_matrix(i, check_extent(parameter, hull, i)));
        if (e->rows && e->cols) end = most(end, e->offset + extent_span(e));
    }
    if (a->batch == 1) {
        *hull = teamla_matrix_at(hull, 0);
    } else {
        hull->rows = 1;
        hull->cols = hull->row_stride = end;
    }
    return TLA_OK;
}

// A driver that took one kind of buffer for the other would crash.
static tla_status check_kind(const teamla_runner *runner, const char *name, const tla_array *a) {
    if (!a->buffer || has_address(a) == (backend_of(runner)->find_owner != NULL)) return TLA_OK;
    if (has_address(a))
        return REFUSE("%s is a CUDA array, but the device \"%s\" is not CUDA's; open \"cuda\"", name,
                      runner->device.info.name);
    return REFUSE("%s is an OpenCL buffer, but the call runs through CUDA", name);
}

static tla_status check_array(const teamla_runner *runner, const teamla_parameter *parameter, tla_array a,
                              tla_array *checked) {
    TRY(check_kind(runner, parameter->name, &a));
    if (has_conjugates(&a) && !parameter->conjugating_mode)
        return REFUSE("%s is the tla_adjoint of a complex array, which only a factor of tla_matmul or tla_block_sum "
                      "may be",
                      parameter->name);
    if (has_address(&a)) a.reserved[ADDRESS_MARK] = 0;
    if (has_conjugates(&a)) a.reserved[CONJUGATE_MARK] = 0;
    if (a.reserved[0] == RAGGED) return check_ragged(parameter, &a, checked);
    TRY(check_fields(parameter, &a));
    *checked = teamla_tidy(a);
    return TLA_OK;
}

static tla_status locate_in_buffer(const teamla_runner *runner, const teamla_parameter *parameter, const tla_array *a,
                                   teamla_location *where) {
    const char *name = parameter->name;
    const int64_t needed = (a->offset + span_of(a)) * element_bytes(a->type);
    teamla_buffer_facts buffer;
    TRY(backend_of(runner)->inspect(runner, name, a->buffer, needed, &buffer));
    if (buffer.origin % element_bytes(a->type) != 0)
        return REFUSE("%s has data at %p, which is not aligned for %s", name, (void *)a->buffer, type_name(a->type));
    if (buffer.is_read_only && parameter->role & WRITES) return REFUSE("%s is an output in a read-only buffer", name);
    if (needed > buffer.bytes)
        return REFUSE("%s needs %" PRId64 " bytes, but its buffer has %" PRId64, name, needed, buffer.bytes);
    *where = (teamla_location){buffer.root, buffer.origin + a->offset * element_bytes(a->type)};
    return TLA_OK;
}

static tla_status locate(const teamla_runner *runner, const teamla_parameter *parameter, const tla_array *a,
                         teamla_location *where) {
    if (is_empty(a)) return TLA_OK;
    if (a->buffer) return locate_in_buffer(runner, parameter, a, where);
    if ((uintptr_t)a->data % (uintptr_t)element_bytes(real_type(a->type)) != 0)
        return REFUSE("%s has data at %p, which is not aligned for %s", parameter->name, a->data, type_name(a->type));
    *where = (teamla_location){NULL, (int64_t)(uintptr_t)first_byte(a)};
    return TLA_OK;
}

// The first operand that has one of the call's sizes in its shape gives that, and the others must agree.
typedef struct {
    int64_t value;
    const char *giver, *axis;  // a size that the call states has no axis
} size_source;

static tla_status match_size(size_source *sources, const teamla_dimension *dimension, const char *name,
                             const char *axis, int64_t value) {
    if (dimension->kind > SIZE_R) return TLA_OK;
    size_source *source = &sources[dimension->kind];
    if (!source->giver) *source = (size_source){value, name, axis};
    if (value == source->value) return TLA_OK;
    if (!source->axis)
        return REFUSE("%s has %" PRId64 " %s, but %s is %" PRId64, name, value, axis, source->giver, source->value);
    if (source->giver == name)
        return REFUSE("%s is %" PRId64 " x %" PRId64 ", but must be square", name, source->value, value);
    return REFUSE("%s has %" PRId64 " %s, but %s has %" PRId64 " %s", name, value, axis, source->giver, source->value,
                  source->axis);
}

static tla_status find_sizes(const teamla_routine *routine, teamla_operands *operands, const char **giver_of_n) {
    size_source sources[SIZE_R + 1] = {0};
    if (routine->stated_m) {
        sources[SIZE_M] = (size_source){operands->sizes.m, routine->stated_m};
        sources[SIZE_R].value = operands->sizes.r;
    }
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &routine->parameters[arg];
        const tla_array *a = &operands->arrays[arg];
        if (!a->type) continue;
        TRY(match_size(sources, parameter->rows, parameter->name, "rows", a->rows));
        TRY(match_size(sources, parameter->cols, parameter->name, "columns", a->cols));
        if (parameter->role & TALL && a->rows < a->cols)
            return REFUSE("%s is %" PRId64 " x %" PRId64 ", but must have at least as many rows as columns",
                          parameter->name, a->rows, a->cols);
    }
    const size_source *m = &sources[SIZE_M], *n = &sources[SIZE_N];
    if (n->value > TLA_MAX_N && !routine->any_size)
        return REFUSE("%s has %" PRId64 " %s, but the most is %d", n->giver, n->value, n->axis, TLA_MAX_N);
    operands->sizes =
        (teamla_sizes){0, m->giver ? m->value : n->value, n->value, sources[SIZE_K].value, sources[SIZE_R].value};
    *giver_of_n = routine->any_size ? NULL : n->giver;  // which is then not m x n
    const teamla_sizes conformed = routine->conformed ? routine->conformed(operands->sizes) : operands->sizes;
    return memcmp(&conformed, &operands->sizes, sizeof conformed) == 0 ? TLA_OK : REFUSE("%s", routine->rule);
}

// For a dimension that is none of the sizes.
static tla_status match_dimension(const teamla_sizes *s, const char *giver_of_n, const teamla_dimension *dimension,
                                  const char *name, const char *axis, int64_t value) {
    if (dimension->kind <= SIZE_R || value == dimension->of(s)) return TLA_OK;
    if (dimension->kind == CONSTANT_SIZE)
        return REFUSE("%s has %" PRId64 " %s, but must have %s", name, value, axis, dimension->name);
    if (!giver_of_n)
        return REFUSE("%s has %" PRId64 " %s, but must have %s, which is %" PRId64, name, value, axis, dimension->name,
                      dimension->of(s));
    return REFUSE("%s has %" PRId64 " %s, but must have %" PRId64 ", since %s is %" PRId64 " x %" PRId64, name, value,
                  axis, dimension->of(s), giver_of_n, s->m, s->n);
}

static tla_status check_shapes(const teamla_routine *routine, teamla_operands *operands) {
    const char *giver_of_n = NULL;
    TRY(find_sizes(routine, operands, &giver_of_n));
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &routine->parameters[arg];
        const tla_array *a = &operands->arrays[arg];
        if (!a->type) continue;
        TRY(match_dimension(&operands->sizes, giver_of_n, parameter->rows, parameter->name, "rows", a->rows));
        TRY(match_dimension(&operands->sizes, giver_of_n, parameter->cols, parameter->name, "columns", a->cols));
    }
    return TLA_OK;
}

static tla_status check_own_overlap(const teamla_parameter *parameter, const tla_array *a) {
    if (!(parameter->role & WRITES) || !teamla_overlaps_itself(a)) return TLA_OK;
    return REFUSE("%s is an output, but its strides %" PRId64 ", %" PRId64 ", %" PRId64 " make it overlap itself",
                  parameter->name, a->batch_stride, a->row_stride, a->col_stride);
}

static tla_status check_group(const teamla_routine *routine, const teamla_operands *operands, teamla_group *group) {
    teamla_operands first = {.sizes = operands->sizes};  // for those that the call states
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &operands->arrays[arg];
        if (a->type) first.arrays[arg] = teamla_matrix_at(a, group->indices[0]);
        if (is_ragged(a)) TRY(check_own_overlap(&routine->parameters[arg], &first.arrays[arg]));
    }
    TRY(check_shapes(routine, &first));
    group->sizes = first.sizes;
    return TLA_OK;
}

// The matrices of a group have the same shapes, so its first one stands for all.
static tla_status check_groups(const teamla_routine *routine, teamla_operands *operands, teamla_groups *groups) {
    TRY(teamla_find_groups(operands, groups));
    teamla_sizes *all = &operands->sizes;
    for (teamla_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        TRY(blame_matrix(group->indices[0], check_group(routine, operands, group)));
        const teamla_sizes *s = &group->sizes;
        *all =
            (teamla_sizes){all->batch, most(all->m, s->m), most(all->n, s->n), most(all->k, s->k), most(all->r, s->r)};
    }
    operands->groups = groups;
    return TLA_OK;
}

// The outputs give the batch. Without one, nothing is to be done, but the inputs must still agree.
static tla_status check_batches(const teamla_routine *routine, teamla_operands *operands) {
    const char *giver = NULL;
    int64_t batch = 0;
    bool has_output = false;
    for (int outputs = 1; outputs >= 0; outputs--)
        for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
            const teamla_parameter *parameter = &routine->parameters[arg];
            const tla_array *a = &operands->arrays[arg];
            if (!a->type || ((parameter->role & WRITES) != 0) != outputs || (!outputs && a->batch == 1)) continue;
            if (giver && a->batch != batch)
                return REFUSE("%s has a batch of %" PRId64 ", but %s has one of %" PRId64, parameter->name, a->batch,
                              giver, batch);
            giver = parameter->name;
            batch = a->batch;
            has_output |= outputs;
        }
    operands->sizes.batch = has_output ? batch : 0;
    return TLA_OK;
}

// The first operand of entries gives their type, from which each other's follows.
static tla_status check_types(const teamla_runner *runner, const teamla_routine *routine, teamla_operands *operands) {
    int first = 0;
    while (!operands->arrays[first].type || routine->parameters[first].element != ENTRIES) first++;
    const char *giver = routine->parameters[first].name;
    operands->type = (tla_type)operands->arrays[first].type;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &routine->parameters[arg];
        const int32_t type = operands->arrays[arg].type;
        if (type && type != (int32_t)element_type(parameter->element, operands->type))
            return REFUSE("%s has type %s, but %s has %s", parameter->name, type_name(type), giver,
                          type_name(operands->type));
    }
    if (is_double(operands->type) && !runner->device.info.has_f64)
        return FAIL(TLA_UNSUPPORTED, "%s has type %s, but %s has no double precision; use float", giver,
                    type_name(operands->type), runner->device.info.name);
    return TLA_OK;
}

static tla_status check_overlaps(const teamla_routine *routine, const teamla_location *where,
                                 teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &routine->parameters[arg];
        const tla_array *output = &operands->arrays[arg];
        if (!(parameter->role & WRITES) || is_empty(output) || is_ragged(output)) continue;
        TRY(check_own_overlap(parameter, output));
        for (int other = 0; other < TLA_MAX_OPERANDS; other++) {
            const tla_array *operand = &operands->arrays[other];
            if (other == arg || is_empty(operand) || is_ragged(operand) || where[other].root != where[arg].root)
                continue;
            const int64_t distance = where[other].byte - where[arg].byte;
            const bool replaceable = has_bit(parameter->replaces, other);
            if (replaceable && distance == 0 && teamla_lies_in_place(output, operand))
                operands->in_place |= 1U << arg;
            else if (teamla_arrays_overlap(output, operand, distance))
                return REFUSE("%s overlaps %s%s", parameter->name, routine->parameters[other].name,
                              replaceable ? " without being the very same array" : "");
        }
    }
    return TLA_OK;
}

// A kernel that writes to a buffer and reaches it through a second object too, such as a sub-buffer, is undefined.
static void unify_buffers(const teamla_location *where, tla_array *arrays) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        for (int other = 0; other < TLA_MAX_OPERANDS && where[arg].root; other++)
            if (where[other].root == where[arg].root && arrays[other].buffer != arrays[arg].buffer) {
                arrays[arg].buffer = where[arg].root;
                arrays[arg].offset = where[arg].byte / element_bytes(arrays[arg].type);
            }
}

tla_status teamla_check_arguments(const teamla_runner *runner, const teamla_call *call, teamla_operands *operands,
                                  teamla_groups *groups) {
    const teamla_routine *routine = call->routine;
    teamla_location where[TLA_MAX_OPERANDS] = {0};
    *operands = (teamla_operands){
        .sizes = call->stated, .mode = call->mode, .scale = call->scale, .second_scale = call->second_scale};
    const tla_array *given[TLA_MAX_OPERANDS] = {0};
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (call->arrays[i]) given[routine->arguments[i]] = call->arrays[i];
    bool ragged = false;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const teamla_parameter *parameter = &routine->parameters[arg];
        if (!(parameter->role & UPDATES) || (!given[arg] && parameter->role & OPTIONAL)) continue;
        if (!given[arg]) return REFUSE("%.*s is NULL", (int)strcspn(parameter->name, "-"), parameter->name);
        TRY(check_array(runner, parameter, *given[arg], &operands->arrays[arg]));
        if (has_conjugates(given[arg])) operands->mode |= parameter->conjugating_mode;
        ragged |= is_ragged(&operands->arrays[arg]);
    }
    TRY(check_types(runner, routine, operands));
    if (!ragged) TRY(check_shapes(routine, operands));
    TRY(check_batches(routine, operands));
    if (ragged) TRY(check_groups(routine, operands, groups));
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        TRY(locate(runner, &routine->parameters[arg], &operands->arrays[arg], &where[arg]));
    unify_buffers(where, operands->arrays);
    TRY(check_overlaps(routine, where, operands));
    if (ragged) TRY(teamla_check_ragged_overlaps(routine, where, operands));
    // An input that repeats one matrix, as a broadcast does, needs only that one moved or factored.
    for (tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++)
        if (a->batch_stride == 0 && !is_empty(a) && !is_ragged(a)) a->batch = 1;
    return TLA_OK;
}
