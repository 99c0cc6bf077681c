// A binary heap with the least key on top, in memory that its user supplies.
#ifndef TEAMLA_CORE_HEAP_H
#define TEAMLA_CORE_HEAP_H

#include <stdint.h>

typedef struct {
    int64_t key, value;
} teamla_node;

typedef struct {
    teamla_node *nodes;  // the first is the top
    int64_t count;
} teamla_heap;

static inline void heap_push(teamla_heap *heap, teamla_node node) {
    int64_t at = heap->count++;
    for (; at > 0 && heap->nodes[(at - 1) / 2].key > node.key; at = (at - 1) / 2)
        heap->nodes[at] = heap->nodes[(at - 1) / 2];
    heap->nodes[at] = node;
}

static inline teamla_node heap_pop(teamla_heap *heap) {
    teamla_node *nodes = heap->nodes;
    const teamla_node top = nodes[0], last = nodes[--heap->count];
    int64_t at = 0;
    for (int64_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && nodes[child + 1].key < nodes[child].key;
        if (nodes[child].key >= last.key) break;
        nodes[at] = nodes[child];
    }
    nodes[at] = last;
    return top;
}

#endif
