// Runs a routine on stacks of any dimensions, with no copy. The longest axis is the batch, and the others are loops.
#include "native.h"

typedef struct {
    int64_t length, strides[MOST_ARGUMENTS];
} shared_axis;

// Counted from the last. An operand without that axis, or with a length of 1 there, serves all of it.
static shared_axis axis_at(int index, const python_stack *stacks, int count) {
    shared_axis axis = {1, {0}};
    for (int i = 0; i < count; i++)
        if (index < stacks[i].axes && stacks[i].lengths[index] != 1) {
            axis.length = stacks[i].lengths[index];
            axis.strides[i] = stacks[i].strides[index];
        }
    return axis;
}

bool stacks_broadcast(const python_routine *routine, const python_stack *stacks) {
    const int count = routine->description.count;
    for (int i = 0; i < count; i++)
        for (int index = 0; index < stacks[i].axes; index++)
            if (stacks[i].lengths[index] != 1 && stacks[i].lengths[index] != axis_at(index, stacks, count).length) {
                PyErr_SetString(PyExc_ValueError, "The operands' stacks do not broadcast");
                return false;
            }
    return true;
}

static bool continues(const shared_axis *outer, const shared_axis *inner) {
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (outer->strides[i] != inner->strides[i] * inner->length) return false;
    return true;
}

// Merges the axes that all operands cross in even steps, and puts the longest first. Returns how many are left.
static int find_axes(const python_stack *stacks, int operands, shared_axis *axes) {
    int deepest = 0, count = 1, longest = 0;
    for (int i = 0; i < operands; i++) deepest = stacks[i].axes > deepest ? stacks[i].axes : deepest;
    axes[0] = axis_at(0, stacks, operands);
    for (int index = 1; index < deepest; index++) {
        const shared_axis axis = axis_at(index, stacks, operands);
        if (axis.length == 1 || continues(&axis, &axes[count - 1]))
            axes[count - 1].length *= axis.length;
        else
            axes[count++] = axis;
        if (axes[count - 1].length > axes[longest].length) longest = count - 1;
    }
    const shared_axis first = axes[0];
    axes[0] = axes[longest], axes[longest] = first;
    return count;
}

// The library looks for Ctrl-C only within a long call, and a loop may be of short ones.
static bool is_interrupted(int64_t *tenth) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t last = *tenth;
    *tenth = now.tv_sec * 10 + now.tv_nsec / 100000000;
    return last && *tenth != last && run_signal_handlers(NULL, 0);
}

tla_status run_on_stacks(tla_context *ctx, const python_routine *routine, const python_stack *stacks,
                         const double *options) {
    const int operands = routine->description.count;
    shared_axis axes[MOST_AXES];
    const int count = find_axes(stacks, operands, axes);
    int64_t batches = axes[0].length > 0;
    for (int index = 1; index < count; index++) batches *= axes[index].length;

    tla_status status = TLA_OK;
    int64_t tenth = 0;  // of a second
    for (int64_t batch = 0; batch < batches && status == TLA_OK; batch++) {
        tla_array arrays[MOST_ARGUMENTS];
        const tla_array *given[MOST_ARGUMENTS];
        for (int i = 0; i < operands; i++) {
            tla_array *array = &arrays[i];
            *array = stacks[i].matrix;
            given[i] = array->type ? array : NULL;
            array->batch = axes[0].length;
            array->batch_stride = axes[0].strides[i];
            for (int64_t index = 1, rest = batch; index < count; rest /= axes[index++].length)
                array->offset += rest % axes[index].length * axes[index].strides[i];
        }
        status = routine->run(ctx, given, options);
        if (status == TLA_OK && batches > 1 && is_interrupted(&tenth)) status = TLA_INTERRUPTED;
    }
    return status;
}
