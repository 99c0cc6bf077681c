#include "placed.h"

#include "error.h"
#include "memory.h"

// The input that this output is in place of, if that has its shape and is transposed too; or else -1.
static int input_under(const teamla_routine *routine, const teamla_operands *operands, unsigned transposed,
                       int output) {
    if (!has_bit(operands->in_place, output)) return -1;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const bool is_replaced = has_bit(routine->parameters[output].replaces & transposed, arg);
        if (is_replaced && operands->arrays[arg].rows == operands->arrays[output].rows) return arg;
    }
    return -1;
}

static int64_t reserve(teamla_transposes *transposes, const tla_array *a) {
    const int64_t place = transposes->staging;
    transposes->staging += ceil_div(a->rows * a->cols, 16) * 16;  // in whole cache lines
    return place;
}

// Plans what kernels/batch/cpu/cache.h does to the column-major operands, but for those with a bit in `either_order`.
static teamla_transposes plan_transposes(const teamla_routine *routine, const teamla_operands *operands,
                                         unsigned either_order) {
    teamla_transposes transposes = {0};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!is_column_major(&operands->arrays[arg]) || has_bit(either_order, arg)) continue;
        if (routine->parameters[arg].role & READS) transposes.in |= 1U << arg;
        if (routine->parameters[arg].role & WRITES) transposes.back |= 1U << arg;
    }
    transposes.all = transposes.in | transposes.back;
    unsigned placed = transposes.back;
    for (int arg = 0; transposes.back >> arg; arg++) {
        if (!has_bit(transposes.back, arg)) continue;
        const tla_array *a = &operands->arrays[arg];
        transposes.places[arg] = a->rows == a->cols ? TLA_WHERE_IT_LIES : reserve(&transposes, a);
        const int input = input_under(routine, operands, transposes.in, arg);
        if (input < 0) continue;
        transposes.places[input] = transposes.places[arg];
        placed |= 1U << input;
        if (has_bit(transposes.in, arg))
            transposes.in &= ~(1U << input);  // the same memory must not be transposed twice
    }
    for (int arg = 0; transposes.in >> arg; arg++)
        if (has_bit(transposes.in & ~placed, arg))
            transposes.places[arg] = reserve(&transposes, &operands->arrays[arg]);
    return transposes;
}

int64_t teamla_slot_bytes(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    const int64_t staging = is_cooperative(runner) ? 0 : plan_transposes(routine, operands, 0).staging;
    int64_t bytes = staging * element_bytes(operands->type);
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!needs_temporary(runner, &routine->parameters[arg])) continue;
        const tla_array temporary = teamla_matrix_for(&routine->parameters[arg], operands);
        bytes += matrix_bytes(&temporary);
    }
    return bytes;
}

tla_status teamla_run_placed(teamla_runner *runner, const teamla_routine *routine, teamla_operands *placed,
                             const teamla_plan *plan) {
    const int64_t slots = ceil_div(placed->sizes.batch, teamla_chunk_for(plan, placed->sizes.batch));
    for (int arg = 0; arg < TLA_MAX_OPERANDS && !plan->method->needs_no_temporaries; arg++) {
        if (!needs_temporary(runner, &routine->parameters[arg])) continue;
        tla_array temporary = teamla_temporary_for(&routine->parameters[arg], placed, plan->method, &plan->launch);
        temporary.batch = slots;
        TRY(teamla_slot_array(runner, arg, temporary, &placed->arrays[arg]));
    }
    const teamla_transposes transposes = plan_transposes(routine, placed, plan->launch.either_order);
    if (transposes.staging) {
        const tla_array staging = tla_host_array(NULL, placed->type, slots, transposes.staging / 16, 16);
        TRY(teamla_slot_array(runner, TLA_STAGING, staging, &placed->arrays[TLA_STAGING]));
    }
    teamla_plan transposing = *plan;
    transposing.launch.transposes = &transposes;
    transposing.launch.kernel.transposes = transposes.all != 0;
    return teamla_follow(runner, &transposing, placed);
}
