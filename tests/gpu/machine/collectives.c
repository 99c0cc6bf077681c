// The instructions by which a warp's lanes talk to each other. The last operand of each names the lanes that take part.
#include "machine.h"

static const lanes *member_masks(const warp *w, const instruction *in) {
    return operand_of(w, in, in->operand_count - 1);
}

lane_set members_of(const warp *w, const instruction *in, lane_set active) {
    const lanes *masks = member_masks(w, in);
    uint64_t members = 0, outsiders = 0;
#pragma omp simd reduction(| : members, outsiders)
    for (int i = 0; i < WARP_SIZE; i++) {
        const uint64_t own = active & lane_bits.of[i];
        members |= masks->of[i] & all_if(own);
        outsiders |= own & ~masks->of[i];
    }
    if (outsiders) fault(w, in, "divergent barrier: lanes %08x are not in their own masks", (lane_set)outsiders);
    return (lane_set)members & w->live;
}

int partial_masks(const warp *w, const instruction *in, lane_set active) {
    const lanes *masks = member_masks(w, in);
    int count = 0;
    for (lane_set mask; active && (mask = (lane_set)masks->of[first_lane(active)]) != ALL_LANES; active &= ~mask)
        count++;
    return count;
}

// What a lane reads from one that takes no part is undefined. It gets a NaN here.
static void shuffle(warp *w, const instruction *in, lane_set active, lanes *result) {
    const lanes *values = operand_of(w, in, 0), *steps = operand_of(w, in, 1), *limits = operand_of(w, in, 2);
    const lanes *masks = member_masks(w, in);
    lanes in_range;
    for (int i = 0; i < WARP_SIZE; i++) {
        const int step = (int)(steps->of[i] & 31), segment = (int)(limits->of[i] >> 8 & 31);
        const int first = i & segment, limit = first | ((int)(limits->of[i] & 31) & ~segment);
        int from = first | (step & ~segment);
        if (in->modifiers & MOD_UP) from = i - step;
        if (in->modifiers & MOD_DOWN) from = i + step;
        if (in->modifiers & MOD_BUTTERFLY) from = i ^ step;
        in_range.of[i] = in->modifiers & MOD_UP ? from >= limit : from <= limit;
        if (!in_range.of[i]) from = i;
        result->of[i] = (active & masks->of[i]) >> from & 1 ? values->of[from] : UINT64_MAX;
    }
    if (in->result_count > 1) set_result(w, in, 1, active, &in_range);
}

static uint64_t combine(const instruction *in, uint64_t a, uint64_t b) {
    const integer_form form = form_of(in->type);
    switch (in->modifiers) {
    case MOD_MIN: return ordered(form, a) < ordered(form, b) ? a : b;
    case MOD_MAX: return ordered(form, a) > ordered(form, b) ? a : b;
    case MOD_ADD: return a + b;
    case MOD_AND: return a & b;
    case MOD_OR: return a | b;
    default: return a ^ b;
    }
}

static uint64_t reduce(const instruction *in, const lanes *values, lane_set members) {
    uint64_t total = values->of[first_lane(members)];
    EACH_LANE (i, members & (members - 1)) total = combine(in, total, values->of[i]);
    return total;
}

static uint64_t vote(const instruction *in, const lanes *predicate, lane_set members) {
    const lane_set ayes = true_lanes(predicate) & members;
    if (in->modifiers & MOD_ALL) return ayes == members;
    return in->modifiers & MOD_ANY ? ayes != 0 : ayes;
}

// Lanes with the same mask get the same answer.
static void agree(const warp *w, const instruction *in, lane_set active, lanes *result) {
    const lanes *values = operand_of(w, in, 0), *masks = member_masks(w, in);
    while (active) {
        const lane_set mask = (lane_set)masks->of[first_lane(active)], members = mask & w->live;
        const uint64_t answer = in->op == OP_VOTE ? vote(in, values, members) : reduce(in, values, members);
        EACH_LANE (i, members) {
            if ((lane_set)masks->of[i] != mask) fault(w, in, "divergent barrier: lanes disagree about their mask");
            result->of[i] = answer;
        }
        active &= ~members;
    }
}

void run_collective(warp *w, const instruction *in, lane_set active) {
    lanes result = {{0}};
    switch (in->op) {
    case OP_WARP_BARRIER: synchronise_lanes(w, active, member_masks(w, in)); return;
    case OP_ACTIVEMASK:
        EVERY_LANE (i) result.of[i] = active;
        break;
    case OP_SHFL: shuffle(w, in, active, &result); break;
    default: agree(w, in, active, &result);
    }
    set_result(w, in, 0, active, &result);
}
