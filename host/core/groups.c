#include "groups.h"

#include <stdlib.h>

#include "error.h"

// The extents of a call's ragged arrays. Arrays often share theirs, and those come once.
typedef struct {
    const tla_extent *lists[TLA_MAX_OPERANDS];
    int count;
    int64_t batch;
} shapes;

static shapes shapes_of(const teamla_operands *operands) {
    shapes s = {0};
    for (const tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++) {
        if (!is_ragged(a)) continue;
        int known = 0;
        while (known < s.count && s.lists[known] != extents_of(a)) known++;
        if (known == s.count) s.lists[s.count++] = extents_of(a);
        s.batch = a->batch;
    }
    return s;
}

static uint64_t hash_of(const shapes *s, int64_t index) {
    uint64_t hash = 0;
    for (int i = 0; i < s->count; i++) {
        const tla_extent *e = &s->lists[i][index];
        hash = (hash ^ (hash >> 29) ^ ((uint64_t)e->rows << 32 | (uint64_t)e->cols)) * 0x9E3779B97F4A7C15U +
               (uint64_t)e->row_stride * 0xD6E8FEB86659FD93U;
    }
    return hash;
}

static bool are_alike(const shapes *s, int64_t one, int64_t other) {
    int64_t difference = 0;
    for (int i = 0; i < s->count; i++) {
        const tla_extent *a = &s->lists[i][one], *b = &s->lists[i][other];
        difference |= (a->rows ^ b->rows) | (a->cols ^ b->cols) | (a->row_stride ^ b->row_stride);
    }
    return difference == 0;
}

// Gives each matrix the number of its group, and returns how many there are. A bucket holds a first member, from 1.
static int64_t number_groups(const shapes *s, int64_t *buckets, int bits, int64_t *numbers) {
    int64_t count = 0;
    for (int64_t i = 0; i < s->batch; i++) {
        uint64_t at = hash_of(s, i) >> (64 - bits);
        while (buckets[at] && !are_alike(s, buckets[at] - 1, i)) at = (at + 1) & (((uint64_t)1 << bits) - 1);
        numbers[i] = buckets[at] ? numbers[buckets[at] - 1] : count++;
        if (!buckets[at]) buckets[at] = i + 1;
    }
    return count;
}

static void gather_members(const int64_t *numbers, int64_t batch, const teamla_groups *groups) {
    for (int64_t i = 0; i < batch; i++) groups->groups[numbers[i]].count++;
    int64_t *indices = groups->indices;
    for (teamla_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        group->indices = indices;
        indices += group->count;
        group->count = 0;
    }
    for (int64_t i = 0; i < batch; i++) {
        teamla_group *group = &groups->groups[numbers[i]];
        group->indices[group->count++] = i;
    }
}

tla_status teamla_find_groups(const teamla_operands *operands, teamla_groups *groups) {
    const shapes s = shapes_of(operands);
    *groups = (teamla_groups){0};
    if (s.batch < 1) return TLA_OK;
    int bits = 1;
    while ((int64_t)1 << bits < s.batch + s.batch / 2) bits++;
    int64_t *numbers = calloc((size_t)s.batch, sizeof *numbers);
    groups->indices = calloc((size_t)1 << bits, sizeof *groups->indices);  // they serve as the buckets first
    if (numbers && groups->indices) {
        groups->count = number_groups(&s, groups->indices, bits, numbers);
        groups->groups = calloc((size_t)most(groups->count, 1), sizeof *groups->groups);
        if (groups->groups) gather_members(numbers, s.batch, groups);
    }
    free(numbers);
    return groups->groups ? TLA_OK : NO_MEMORY_FOR("the groups of a ragged batch");
}

static int64_t members_before(const teamla_group *group, int64_t place) {
    int64_t low = 0;
    for (int64_t high = group->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (group->indices[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tla_status teamla_narrow_groups(const teamla_groups *all, int64_t first, int64_t count, teamla_groups *groups) {
    *groups = (teamla_groups){.groups = malloc((size_t)least(all->count, count) * sizeof *groups->groups),
                              .indices = malloc((size_t)count * sizeof *groups->indices)};
    if (!groups->groups || !groups->indices) return NO_MEMORY_FOR("the groups of a ragged batch");
    int64_t *indices = groups->indices;
    for (const teamla_group *group = all->groups; group < all->groups + all->count; group++) {
        const int64_t from = members_before(group, first), to = members_before(group, first + count);
        if (from < to) groups->groups[groups->count++] = (teamla_group){indices, to - from, group->sizes};
        for (int64_t i = from; i < to; i++) *indices++ = group->indices[i] - first;
    }
    return TLA_OK;
}

void teamla_free_groups(const teamla_groups *groups) {
    free(groups->groups);
    free(groups->indices);
}

const teamla_routine *teamla_problem_of(const teamla_routine *routine, const teamla_operands *operands,
                                        const teamla_group *group, teamla_operands *problem) {
    *problem = *operands;
    problem->groups = NULL;
    problem->sizes = group->sizes;
    problem->sizes.batch = group->count;
    for (tla_array *a = problem->arrays; a < problem->arrays + TLA_MAX_OPERANDS; a++)
        if (is_ragged(a)) *a = teamla_tidy(teamla_shaped_as(*a, group->indices[0]));
    return routine->restate ? routine->restate(routine, problem) : routine;
}
