// Loads and stores: each must lie within one variable or buffer, and be aligned to its whole size.
#include <inttypes.h>

#include "machine.h"

static const char *const space_names[SPACES] = {"global", "local", "private"};

static region *region_at(const warp *w, space in, uint64_t index) {
    if (in >= SPACES || index >= (uint64_t)w->machine->region_counts[in]) return NULL;
    return &(in == SPACE_SHARED ? w->group->regions : w->machine->regions[in])[index];
}

static _Noreturn void out_of_bounds(const warp *w, const access *a, unsigned lane, uint64_t address) {
    if (a->space < SPACES) {
        // The nearest range, which is the next one for an address just before its start.
        const int shift = range_shift(a->space);
        address &= (UINT64_C(1) << GENERIC_SHIFT) - 1;
        const uint64_t range = (address + (UINT64_C(1) << (shift - 1))) >> shift;
        const region *nearest = region_at(w, a->space, range - 1);
        if (nearest)
            fault(w, a->instruction, "out of bounds: lane %u is at byte %" PRId64 " of %s %s, which has %" PRId64, lane,
                  (int64_t)(address - (range << shift)), space_names[a->space], nearest->name, nearest->bytes);
    }
    fault(w, a->instruction, "out of bounds: lane %u is at address %#" PRIx64 ", where nothing lies", lane, address);
}

// Finds the region of the first of the lanes, and those that share it. The others get its offset, which is safe to
// read.
static void locate(const warp *w, const lanes *addresses, lane_set among, access *a) {
    const instruction *in = a->instruction;
    const unsigned first = first_lane(among);
    const uint64_t address = addresses->of[first];
    const uint64_t window = in->space == SPACE_GENERIC ? address >> GENERIC_SHIFT : 0;
    a->space = in->space == SPACE_GENERIC ? (space)least((int64_t)window, SPACES) : in->space;
    const int shift = range_shift(a->space);
    a->region = region_at(w, a->space, ((address - (window << GENERIC_SHIFT)) >> shift) - 1);
    const uint64_t start = address >> shift << shift, first_offset = address - start;
    if (!a->region || (int64_t)first_offset > a->region->bytes - a->bytes) out_of_bounds(w, a, first, address);

    const uint64_t last = (uint64_t)(a->region->bytes - a->bytes), place = (uint64_t)a->region->place;
    uint64_t inside = 0, low_bits = 0;
#pragma omp simd reduction(| : inside, low_bits)
    for (int i = 0; i < WARP_SIZE; i++) {
        const uint64_t offset = addresses->of[i] - start, own = all_if(offset <= last) & among & lane_bits.of[i];
        inside |= own;
        a->offsets.of[i] = first_offset + ((offset - first_offset) & all_if(own));
        low_bits |= a->offsets.of[i] + place;
    }
    a->lanes = (lane_set)inside;
    if (low_bits & (uint64_t)(a->bytes - 1))
        fault(w, in, "misaligned access of %d bytes to %s %s", a->bytes, space_names[a->space], a->region->name);
    if (in->op == OP_ST && a->region->read_only) fault(w, in, "out of bounds: %s is read-only", a->region->name);
}

// Inlined for each element size, which makes every memcpy one move.
static inline __attribute__((always_inline)) void move(warp *w, const access *a, size_t size) {
    const instruction *in = a->instruction;
    const bool is_private = a->space == SPACE_PRIVATE;
    char *data = is_private ? w->private_memory + a->region->place : a->region->data;
    const lanes *own_part = is_private ? &w->machine->private_offsets : &w->registers[REG_ZERO];
    lanes at;
    EVERY_LANE (i) at.of[i] = a->offsets.of[i] + own_part->of[i];

    for (int k = 1; k < in->operand_count; k++, data += size) {
        const lanes *values = operand_of(w, in, k);
        EACH_LANE (i, a->lanes) memcpy(data + at.of[i], &values->of[i], size);
    }
    const integer_form form = form_of(in->type);
    for (int k = 0; k < in->result_count; k++, data += size) {
        lanes some;
        lanes *values = a->lanes == w->live ? &w->registers[in->results[k]] : &some;

#pragma GCC unroll 32
        for (int i = 0; i < WARP_SIZE; i++) {
            uint64_t value = 0;
            memcpy(&value, data + at.of[i], size);
            values->of[i] = size < sizeof value ? extended(form, value) : value;
        }
        if (values == &some) set_result(w, in, k, a->lanes, &some);
    }
}

int64_t access_memory(warp *w, const instruction *in, lane_set active, int64_t start) {
    const lanes *bases = operand_of(w, in, 0);
    const uint64_t offset = (uint64_t)in->offset, width = in->space == SPACE_SHARED ? UINT32_MAX : UINT64_MAX;
    lanes addresses;
    EVERY_LANE (i) addresses.of[i] = (bases->of[i] + offset) & width;

    access a;
    a.instruction = in;
    a.bytes = (in->result_count + in->operand_count - 1) * in->type.bits / 8;
    int64_t done = start;
    for (lane_set left = active; left; left &= ~a.lanes) {
        locate(w, &addresses, left, &a);
        if (w->machine->launch->finds_races && a.space != SPACE_PRIVATE) check_races(w, &a);
        if (w->machine->timing) done = most(done, time_access(w, &a, start));
        switch (in->type.bits) {
        case 64: move(w, &a, 8); break;
        case 32: move(w, &a, 4); break;
        case 16: move(w, &a, 2); break;
        default: move(w, &a, 1);
        }
    }
    return done;
}
