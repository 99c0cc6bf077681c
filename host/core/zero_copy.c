#include "zero_copy.h"

#include "array.h"
#include "error.h"

// A driver may copy mapped memory, and some do when it is not aligned to their liking. So try the worst case.
static tla_status try_a_mapping(teamla_runner *runner) {
    const teamla_backend *backend = backend_of(runner);
    _Alignas(8) int32_t words[2] = {0, 0};
    int32_t mark = 1;
    teamla_memory mapping;
    TRY(backend->allocate(runner, ZERO_COPY, &words[1], sizeof mark, &mapping));
    const tla_status sent = backend->transfer(runner, mapping.buffer, 0, &mark, sizeof mark, false);
    const tla_status finished = teamla_wait(runner);
    if (sent == TLA_OK && finished == TLA_OK) runner->shares_memory = words[1] == mark ? YES : NO;
    backend->release(runner, mapping);
    return finished == TLA_OK ? sent : finished;
}

tla_status teamla_has_zero_copy(teamla_runner *runner, bool *has) {
    if (runner->shares_memory == UNKNOWN && is_cpu(&runner->device)) TRY(try_a_mapping(runner));
    *has = runner->shares_memory == YES;
    return TLA_OK;
}

// Buffers on overlapping host memory are undefined, so arrays whose spans meet share one mapping.
static void cover(teamla_mappings *mappings, const tla_array *a, bool written) {
    teamla_mapping merged = {first_byte(a), first_byte(a) + span_of(a) * element_bytes(a->type), written};
    merged.start -= (uintptr_t)merged.start % (uintptr_t)element_bytes(TLA_C128);  // so that all offsets are whole
    for (int i = mappings->count - 1; i >= 0; i--) {
        const teamla_mapping other = mappings->ranges[i];
        if (other.end <= merged.start || merged.end <= other.start) continue;
        merged = (teamla_mapping){other.start < merged.start ? other.start : merged.start,
                                  other.end > merged.end ? other.end : merged.end, other.written || merged.written};
        mappings->ranges[i] = mappings->ranges[--mappings->count];
    }
    mappings->ranges[mappings->count++] = merged;
}

static bool gets_mapped(const tla_array *a) { return a->data && !is_empty(a) && can_be_mapped(a); }

tla_status teamla_map(teamla_runner *runner, const teamla_routine *routine, tla_array *arrays,
                      teamla_mappings *mappings) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (gets_mapped(&arrays[arg])) cover(mappings, &arrays[arg], routine->parameters[arg].role & WRITES);
    for (teamla_mapping *mapping = mappings->ranges; mapping < mappings->ranges + mappings->count; mapping++) {
        if (mapping->end - mapping->start > runner->device.info.max_buffer_bytes) continue;
        TRY(backend_of(runner)->allocate(runner, ZERO_COPY, mapping->start, mapping->end - mapping->start,
                                         &mapping->memory));
        for (tla_array *a = arrays; a < arrays + TLA_MAX_OPERANDS; a++) {
            if (!gets_mapped(a) || first_byte(a) < mapping->start || first_byte(a) >= mapping->end) continue;
            a->offset = (first_byte(a) - mapping->start) / element_bytes(a->type);
            a->data = NULL;
            a->buffer = mapping->memory.buffer;
        }
    }
    return TLA_OK;
}

tla_status teamla_unmap(teamla_runner *runner, const teamla_mappings *mappings, tla_status status) {
    if (mappings->count == 0) return status;
    const teamla_backend *backend = backend_of(runner);
    // Reading a buffer into its own host memory is the way to ask for it back, and copies nothing here.
    for (const teamla_mapping *mapping = mappings->ranges;
         mapping < mappings->ranges + mappings->count && status == TLA_OK; mapping++)
        if (mapping->memory.buffer && mapping->written)
            status = backend->transfer(runner, mapping->memory.buffer, 0, mapping->start, mapping->end - mapping->start,
                                       true);
    const tla_status finished = teamla_wait(runner);
    for (int i = 0; i < mappings->count; i++)
        if (mappings->ranges[i].memory.buffer) backend->release(runner, mappings->ranges[i].memory);
    return finished == TLA_OK ? status : finished;
}
