// SplitMix64: the same numbers on every machine.
#include "support.h"

static uint64_t state;

void seed_random(uint64_t seed) { state = seed; }

uint64_t random_bits(void) {
    state += 0x9E3779B97F4A7C15U;
    uint64_t z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

int64_t random_below(int64_t limit) { return (int64_t)(random_bits() % (uint64_t)limit); }

double random_uniform(void) { return (double)(random_bits() >> 11) * 0x1p-52 - 1; }
