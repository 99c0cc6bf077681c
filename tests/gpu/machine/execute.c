// A warp's way through the code. Lanes that part at a branch run one path after the other, and meet where every way
// from the branch leads.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "machine.h"

void fault(const warp *w, const instruction *in, const char *format, ...) {
    char finding[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    const launch *l = w->machine->launch;
    const origin *at = &l->module->origins[in - l->module->code];
    stop("%s\n  in warp %d of group %" PRId64 ", in %s, at %s\n  %s:%d", finding, w->index, w->group->index,
         l->module->functions[at->function].name, at->mnemonic, l->ptx_path, at->ptx_line);
}

static void push_path(warp *w, const instruction *in, path p) {
    if (w->depth == MOST_PATHS) fault(w, in, "calls nest too deeply");
    w->paths[w->depth++] = p;
}

static void pass_parameters(warp *w, lane_set active, parameters from, parameters to) {
    const region *regions = w->machine->regions[SPACE_PRIVATE];
    for (int k = 0; k < from.count; k++) {
        const region *source = &regions[from.variables[k]], *target = &regions[to.variables[k]];
        EACH_LANE (i, active) {
            char *own = w->private_memory + i * w->machine->private_stride;
            memcpy(own + target->place, own + source->place, (size_t)target->bytes);
        }
    }
}

static void end_path(warp *w) {
    const path *ended = &w->paths[--w->depth];
    if (w->waiting && w->depth == w->meeting_depth)
        fault(w, &w->machine->code[w->meeting_pc], "divergent barrier: only lanes %08x arrive", w->waiting);
    if (ended->call) {
        const function *callee = &w->machine->launch->module->functions[ended->call->function];
        pass_parameters(w, ended->lanes, callee->results, ended->call->results);
    }
    if (w->depth == 0) w->state = FINISHED;
}

// Lanes may reach a barrier by different paths before those join, as when a uniform exit lies between. Then the first
// wait, and all go on from there as one path.
static void wait_for_members(warp *w, const instruction *in, lane_set active, lane_set members) {
    const int pc = (int)(in - w->machine->code);
    bool can_meet = active == w->paths[w->depth - 1].lanes && (!w->waiting || w->meeting_pc == pc);
    int depth = w->depth;
    for (; can_meet && members & ~w->paths[depth - 1].lanes; depth--) {
        can_meet = !w->paths[depth - 1].call;
        w->paths[depth - 1].lanes &= ~active;
    }
    if (!can_meet) fault(w, in, "divergent barrier: only lanes %08x of %08x arrive", active, members);
    w->waiting |= active;
    w->meeting_pc = pc;
    w->meeting_depth = depth;
    if (members & ~w->waiting) return;
    push_path(w, in, (path){pc, w->paths[depth - 1].pc, w->waiting, NULL});
    w->waiting = 0;
}

static void branch(warp *w, const instruction *in, lane_set taken) {
    path *p = &w->paths[w->depth - 1];
    if (taken == p->lanes) {
        p->pc = in->target;
        return;
    }
    push_path(w, in, (path){p->pc, in->join, p->lanes & ~taken, NULL});
    push_path(w, in, (path){in->target, in->join, taken, NULL});
    p->pc = in->join;
}

static void enter_function(warp *w, const instruction *in, lane_set active) {
    const module *m = w->machine->launch->module;
    const call *c = &m->calls[in->target];
    const function *callee = &m->functions[c->function];
    if (callee->begin == callee->end) fault(w, in, "unknown instruction: %s has no body", callee->name);
    pass_parameters(w, active, c->arguments, callee->arguments);
    push_path(w, in, (path){callee->begin, FUNCTION_END, active, c});
}

static void control(warp *w, const instruction *in, lane_set active) {
    switch (in->op) {
    case OP_BRA: branch(w, in, active); break;
    case OP_CALL: enter_function(w, in, active); break;
    case OP_RET:
        if (in->guard) fault(w, in, "unknown instruction: a guarded return");
        w->paths[w->depth - 1].pc = FUNCTION_END;
        break;
    case OP_BARRIER:
        w->state = AT_BARRIER;
        w->barrier = in;
        break;
    case OP_FENCE: break;
    default: fault(w, in, "unknown instruction");
    }
}

static void unpack(warp *w, const instruction *in, lane_set active) {
    const lanes whole = *operand_of(w, in, 0);
    for (int k = 0; k < in->result_count; k++) {
        const int shift = k * in->type.bits / in->result_count;
        lanes part;
        EVERY_LANE (i) part.of[i] = whole.of[i] >> shift;
        set_result(w, in, k, active, &part);
    }
}

// Returns the cycle at which memory answers, if it is asked.
static int64_t execute(warp *w, const instruction *in, lane_set active, int64_t start) {
    lanes some;
    lanes *result = active == w->live ? &w->registers[in->results[0]] : &some;
    switch (in->by) {
    case BY_INTEGER: compute_integer(w, in, result); break;
    case BY_REAL: compute_real(w, in, result); break;
    case BY_CONVERSION: convert_real(w, in, result); break;
    case BY_UNPACKING: unpack(w, in, active); return start;
    case BY_COLLECTIVE: run_collective(w, in, active); return start;
    case BY_CONTROL: control(w, in, active); return start;
    case BY_MEMORY: return access_memory(w, in, active, start);
    }
    if (result == &some) set_result(w, in, 0, active, &some);
    return start;
}

void run_warp(warp *w) {
    const instruction *code = w->machine->code;
    const bool is_timed = w->machine->timing != NULL;
    while (w->state == RUNNING) {
        path *p = &w->paths[w->depth - 1];
        if (p->pc == p->join || !p->lanes) {
            end_path(w);
            continue;
        }
        const instruction *in = &code[p->pc++];
        lane_set active = p->lanes;
        if (in->guard) active &= true_lanes(&w->registers[in->guard]) ^ (in->guard_negated ? ALL_LANES : 0);
        if (in->converges && active) {
            const lane_set members = in->op == OP_BARRIER ? w->live : members_of(w, in, active);
            if (members & ~active) {
                wait_for_members(w, in, active, members);
                continue;
            }
        }
        const int64_t start = is_timed ? issue(w, in, active) : 0;
        const int64_t answered = active ? execute(w, in, active, start) : start;
        if (is_timed && retire(w, in, active, start, answered)) return;
    }
}
