// The two kinds of part that the cost model is built from.
#ifndef TEAMLA_SIM_HARDWARE_H
#define TEAMLA_SIM_HARDWARE_H

#include "../ptx/base.h"

// Something that serves one request at a time. Warps are simulated out of order, so it keeps a calendar of how full
// each stretch of cycles is, and a late request may still use an early gap.
enum { STRETCH = 8, STRETCHES = 1 << 15 };

typedef struct {
    int64_t full_from, full_to;  // stretches known to be full
    struct {
        uint32_t lap;  // the calendar is a ring
        float booked;
    } stretches[STRETCHES];
} pipe;

// Books `cycles` from `earliest` on, and returns when they begin.
static inline int64_t book(pipe *p, int64_t earliest, float cycles) {
    int64_t k = (int64_t)((uint64_t)earliest / STRETCH), first = -1;
    if (k >= p->full_from && k < p->full_to)
        k = p->full_to;
    else
        p->full_from = k;
    for (;; k++) {
        const uint32_t lap = (uint32_t)((uint64_t)k / STRETCHES), index = (uint64_t)k % STRETCHES;
        const float booked = p->stretches[index].lap == lap ? p->stretches[index].booked : 0, spare = STRETCH - booked;
        if (spare > 0 && first < 0) first = k;
        p->stretches[index].lap = lap;
        p->stretches[index].booked = cycles < spare ? booked + cycles : STRETCH;
        if (cycles <= spare) break;
        cycles -= spare;
    }
    p->full_to = k;
    return most(earliest, first * STRETCH);
}

// A cache of lines of four sectors, which drops the least recently used line of a set.
enum { SECTOR_BYTES = 32, LINE_BYTES = 128, WAYS = 16 };

typedef struct {
    unsigned valid, dirty;  // sectors
    int64_t arrival;
} cache_line;

typedef struct {
    uint64_t tags[WAYS], last_used[WAYS];
    cache_line lines[WAYS];
} cache_set;

typedef struct {
    cache_set *sets;
    uint32_t set_count;
    uint64_t uses;
} cache;

static inline cache new_cache(int64_t bytes) {
    const uint32_t count = (uint32_t)most(bytes / LINE_BYTES / WAYS, 1);
    return (cache){allocate(count, sizeof(cache_set)), count, 0};
}

// The tag is not 0. A line that was absent comes back empty.
static inline cache_line *line_of(cache *c, uint64_t tag) {
    cache_set *set = &c->sets[(uint32_t)(tag * UINT64_C(0x9E3779B97F4A7C15) >> 32) % c->set_count];
    int way = 0;
    while (way < WAYS && set->tags[way] != tag) way++;
    if (way == WAYS) {
        way = 0;
        for (int i = 1; i < WAYS; i++) way = set->last_used[i] < set->last_used[way] ? i : way;
        set->tags[way] = tag;
        set->lines[way] = (cache_line){0, 0, 0};
    }
    set->last_used[way] = ++c->uses;
    return &set->lines[way];
}

#endif
