// What follows from a function's control flow.
#include <stdlib.h>

#include "ptx.h"

enum { UNKNOWN = -1, LONGEST_PREDICATED = 10 };

// The nodes are a function's instructions, counted from 0, and then its end.
typedef struct {
    const instruction *code;
    int begin, end_node;
    int *first_edge, *next_edge;  // lists of the edges into each node; edge 2i + k is node i's kth
    int *order, *rank, visited;   // post-order, walking back from the end
    int *dominator;
} graph;

static int successor(const graph *g, int node, int which) {
    const instruction *in = &g->code[g->begin + node];
    if (which == 0) return in->op == OP_BRA ? in->target - g->begin : in->op == OP_RET ? g->end_node : UNKNOWN;
    return (in->op != OP_BRA && in->op != OP_RET) || in->guard ? node + 1 : UNKNOWN;
}

static int *unknowns(int count) {
    int *array = allocate((size_t)count, sizeof(int));
    for (int i = 0; i < count; i++) array[i] = UNKNOWN;
    return array;
}

static void order_nodes(graph *g) {
    for (int edge = 0; edge < 2 * g->end_node; edge++) {
        const int to = successor(g, edge / 2, edge % 2);
        if (to == UNKNOWN) continue;
        g->next_edge[edge] = g->first_edge[to];
        g->first_edge[to] = edge;
    }
    int *stack = unknowns(g->end_node + 1), depth = 0;
    stack[depth++] = g->end_node;
    while (depth > 0) {
        const int node = stack[depth - 1], edge = g->first_edge[node];
        if (edge == UNKNOWN) {
            g->rank[node] = g->visited;
            g->order[g->visited++] = stack[--depth];
            continue;
        }
        g->first_edge[node] = g->next_edge[edge];
        if (g->rank[edge / 2] != UNKNOWN) continue;
        g->rank[edge / 2] = 0;
        stack[depth++] = edge / 2;
    }
    free(stack);
}

static int common_dominator(const graph *g, int a, int b) {
    while (a != b)
        if (g->rank[a] < g->rank[b])
            a = g->dominator[a];
        else
            b = g->dominator[b];
    return a;
}

// Cooper, Harvey and Kennedy's iteration, on the reversed graph.
static void find_post_dominators(graph *g) {
    g->dominator[g->end_node] = g->end_node;
    for (bool changed = true; changed;) {
        changed = false;
        for (int k = g->visited - 2; k >= 0; k--) {
            const int node = g->order[k];
            int found = UNKNOWN;
            for (int which = 0; which < 2; which++) {
                const int next = successor(g, node, which);
                if (next != UNKNOWN && g->dominator[next] != UNKNOWN)
                    found = found == UNKNOWN ? next : common_dominator(g, found, next);
            }
            changed |= g->dominator[node] != found;
            g->dominator[node] = found;
        }
    }
}

static bool would_be_predicated(const instruction *code, int branch, int join) {
    if (code[branch].target <= branch || join <= branch || join - branch > LONGEST_PREDICATED) return false;
    for (int i = branch + 1; i < join; i++) {
        const opcode op = code[i].op;
        if (op == OP_DIV || op == OP_SQRT || op == OP_CALL || op == OP_BARRIER || op == OP_WARP_BARRIER) return false;
    }
    return true;
}

void find_joins(instruction *code, int begin, int end) {
    const int nodes = end - begin + 1;
    graph g = {code, begin,          nodes - 1, unknowns(nodes), unknowns(2 * nodes), unknowns(nodes), unknowns(nodes),
               0,    unknowns(nodes)};
    order_nodes(&g);
    find_post_dominators(&g);
    for (int i = begin; i < end; i++) {
        if (code[i].op != OP_BRA) continue;
        const int join = g.dominator[i - begin];
        code[i].join = join == g.end_node || join == UNKNOWN ? FUNCTION_END : begin + join;
        code[i].predicated = would_be_predicated(code, i, begin + join);
    }
    free(g.first_edge);
    free(g.next_edge);
    free(g.order);
    free(g.rank);
    free(g.dominator);
}

typedef struct {
    int block, last_use, number;  // zeros until it is seen
    bool outlives_block;
} register_use;

enum { MOST_REGISTERS = 1 + MOST_OPERANDS + MOST_RESULTS };

// Lists where an instruction names registers of the program's own, with its results last.
static int registers_of(instruction *in, int *found[MOST_REGISTERS]) {
    int count = 0;
    if (in->guard) found[count++] = &in->guard;
    for (int k = 0; k < in->operand_count; k++)
        if (in->operands[k] >= SPECIAL_REGISTERS) found[count++] = &in->operands[k];
    for (int k = 0; k < in->result_count; k++) found[count++] = &in->results[k];
    return count;
}

static void find_uses(module *m, register_use *uses) {
    bool *starts_block = allocate((size_t)m->length + 1, sizeof(bool));
    for (int i = 0; i < m->length; i++) {
        if (m->code[i].op == OP_BRA) starts_block[m->code[i].target] = true;
        if (m->code[i].op >= OP_BRA) starts_block[i + 1] = true;
    }
    for (int i = 0, block = 1; i < m->length; i++) {
        block += starts_block[i];
        int *named[MOST_REGISTERS];
        const int count = registers_of(&m->code[i], named);
        for (int k = 0; k < count; k++) {
            register_use *use = &uses[*named[k]];
            const bool overwritten = k >= count - m->code[i].result_count && !m->code[i].guard;
            use->outlives_block |= use->block ? use->block != block : !overwritten;
            use->block = block;
            use->last_use = i;
        }
    }
    free(starts_block);
}

void pack_registers(module *m) {
    register_use *uses = allocate((size_t)m->register_count, sizeof *uses);
    int *spare = unknowns(m->register_count), spare_count = 0;
    find_uses(m, uses);
    m->register_count = SPECIAL_REGISTERS;
    for (int i = 0; i < m->length; i++) {
        int *named[MOST_REGISTERS];
        register_use *used[MOST_REGISTERS];
        const int count = registers_of(&m->code[i], named);
        for (int k = 0; k < count; k++) {
            register_use *use = used[k] = &uses[*named[k]];
            if (!use->number)
                use->number = spare_count && !use->outlives_block ? spare[--spare_count] : m->register_count++;
            *named[k] = use->number;
        }
        for (int k = 0; k < count; k++)
            if (!used[k]->outlives_block && used[k]->last_use == i) {
                spare[spare_count++] = used[k]->number;
                used[k]->last_use = UNKNOWN;
            }
    }
    free(spare);
    free(uses);
}
