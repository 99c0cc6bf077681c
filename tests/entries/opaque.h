// Stands in for kernels/instances/f64.h: an instance whose entries are no reals, and whose reals are float's.
//
// Its entries have only what core/entry.h and its companions offer. Nothing here is defined, since nothing is run.

#define TLA_IS_REAL 0
#define TLA_BITS 32
#define TLA_P(name) tla_##name##_f64
#define TLA_WIDE(name) tla_##name##_wide_f64
#if TLA_ONE_SPACE
#define TLA_L TLA_P
#else
#define TLA_L(name) tla_##name##_local_f64
#endif
#define TLA_LITERAL(x) x##f
#define TLA_EPSILON FLT_EPSILON
#define TLA_FRACTION_BITS 23
#define TLA_BIAS 127

#undef TLA_R
#undef TLA_RP
#undef TLA_RV
#undef TLA_RL
#define TLA_RP(name) tla_##name##_f32
#define TLA_RV(name) TLA_JOIN(tla_##name##_, TLA_JOIN(LANES_OF_, TLA_WIDTH))
#define LANES_OF_1 f32
#define LANES_OF_4 wide_f32
#if TLA_ONE_SPACE
#define TLA_R TLA_RP
#define TLA_RL TLA_RP
#else
#define TLA_R(name) TLA_JOIN(tla_##name##_, TLA_JOIN(GLOBAL_, TLA_IN_GLOBAL))
#define GLOBAL_0 local_f32
#define GLOBAL_1 f32
#define TLA_RL(name) tla_##name##_local_f32
#endif

#ifndef OPAQUE_ENTRIES
#define OPAQUE_ENTRIES

template <int width> struct opaque {
    opaque() = default;
    opaque(decltype(nullptr) zero);  // takes the literal 0, and no other number
    opaque operator+(opaque) const, operator-(opaque) const, operator-() const;
    opaque &operator+=(opaque), &operator-=(opaque);
    float parts[2 * width];
};

#define ENTRIES(V, reals, mask)                                                                             \
    V(vector) V(splat)(tla_entry), V(select)(mask, V(vector), V(vector)), V(reverse)(V(vector));            \
    V(vector) V(evens)(V(vector), V(vector)), V(odds)(V(vector), V(vector));                                \
    V(vector) V(fma)(V(vector), V(vector), V(vector)), V(fnma)(V(vector), V(vector), V(vector));            \
    V(vector) V(mul)(V(vector), V(vector)), V(divide)(V(vector), V(vector));                                \
    V(vector) V(conj)(V(vector)), V(sign)(V(vector)), V(fraction)(V(vector));                               \
    V(vector) V(from_real)(reals), V(scaled)(reals, V(vector)), V(add_scaled)(reals, V(vector), V(vector)); \
    V(vector) V(divide_by_real)(V(vector), reals);                                                          \
    reals V(real_part)(V(vector)), V(abs)(V(vector)), V(signed_abs)(V(vector)), V(size)(V(vector)),         \
        V(add_squared)(V(vector), reals);                                                                   \
    mask V(equal)(V(vector), V(vector)), V(is_zero)(V(vector)), V(is_nonzero)(V(vector));                   \
    tla_entry V(lane)(V(vector), int);                                                                      \
    void V(transpose)(V(vector) *), V(transpose_blocks)(V(vector) *)

#define MEMORY(S, vector)                                                                                   \
    vector S(load)(const tla_entry *), S(load_lanes)(const tla_entry *, int, int);                          \
    vector S(load_backwards)(const tla_entry *, int, int), S(gather)(const tla_entry *, tla_long, int);     \
    vector S(load_of_row)(const tla_entry *, int, int, int);                                                \
    void S(store)(tla_entry *, vector), S(store_lanes)(tla_entry *, int, int, vector);                      \
    void S(store_backwards)(tla_entry *, int, int, vector), S(scatter)(tla_entry *, tla_long, int, vector); \
    void S(store_of_row)(tla_entry *, int, int, int, vector);                                               \
    void S(load_square)(const tla_entry *, tla_long, int, vector *),                                        \
        S(load_transposed)(const tla_entry *, tla_long, vector *)

typedef opaque<1> tla_entry;
ENTRIES(TLA_P, float, int);
#if TLA_COOPERATIVE
MEMORY(TLA_P, tla_entry);
MEMORY(TLA_L, tla_entry);
typedef float lanes_of_reals;
#else
typedef tla_vector_wide_f32 lanes_of_reals;
typedef opaque<4> TLA_WIDE(vector);
ENTRIES(TLA_WIDE, tla_vector_wide_f32, tla_mask_wide_f32);
MEMORY(TLA_P, TLA_WIDE(vector));
MEMORY(TLA_L, TLA_WIDE(vector));
#endif

// Those of batch/lanes.h.
void tla_read_reals(tla_team team, const void *task, int arg, int rows, int cols, lanes_of_reals *to);
void tla_write_reals(tla_team team, const void *task, int arg, int rows, int cols, const lanes_of_reals *from);

#endif

#include "global.h"
#include "wide.h"
