#include "turns.h"

#include "array.h"

// The input that this output is in place of, if that has its shape and is turned too; or else -1.
static int input_under(const teamla_routine *routine, const teamla_operands *operands, unsigned turned, int output) {
    if (!(operands->in_place >> output & 1)) return -1;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const bool is_replaced = ((routine->parameters[output].replaces & turned) >> arg & 1) != 0;
        if (is_replaced && operands->arrays[arg].rows == operands->arrays[output].rows) return arg;
    }
    return -1;
}

static int64_t take_room(teamla_turns *turns, const tla_array *a) {
    const int64_t place = turns->room;
    turns->room += ceil_div(a->rows * a->cols, 16) * 16;  // in whole cache lines
    return place;
}

teamla_turns teamla_plan_turns(const teamla_routine *routine, const teamla_operands *operands, unsigned either_order) {
    teamla_turns turns = {0};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!is_column_major(&operands->arrays[arg]) || either_order >> arg & 1) continue;
        if (routine->parameters[arg].role & READS) turns.in |= 1U << arg;
        if (routine->parameters[arg].role & WRITES) turns.back |= 1U << arg;
    }
    turns.all = turns.in | turns.back;
    unsigned placed = turns.back;
    for (int arg = 0; turns.back >> arg; arg++) {
        if (!(turns.back >> arg & 1)) continue;
        const tla_array *a = &operands->arrays[arg];
        turns.places[arg] = a->rows == a->cols ? TLA_WHERE_IT_LIES : take_room(&turns, a);
        const int input = input_under(routine, operands, turns.in, arg);
        if (input < 0) continue;
        turns.places[input] = turns.places[arg];
        placed |= 1U << input;
        if (turns.in >> arg & 1) turns.in &= ~(1U << input);  // the same memory must not be turned twice
    }
    for (int arg = 0; turns.in >> arg; arg++)
        if ((turns.in & ~placed) >> arg & 1) turns.places[arg] = take_room(&turns, &operands->arrays[arg]);
    return turns;
}
