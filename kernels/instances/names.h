// How a name is spelled in each instance. None of these macros is public.
//
// The files of this folder include every source several times: for each type, for scalars and for vectors, and for
// each address space. A source names its functions and types through these macros, so that the copies do not collide.
//
//   Macro               In double, it is                       Use it for what depends on
//   TLA_P(x)            tla_x_f64                              the type alone; also the scalar form of a TLA_V
//   TLA_WIDE(x)         tla_x_wide_f64                         the device's vectors; most sources say TLA_V
//   TLA_V(x)            TLA_WIDE(x), or TLA_P(x) for one lane  the TLA_WIDTH lanes that are being compiled
//   TLA_L(x)            tla_x_local_f64                        operands in local memory
//   TLA(x)              TLA_P(x) if global, else TLA_L(x)      the operands' address space, TLA_SPACE
//
// With TLA_ONE_SPACE there is one instance for both spaces, in which TLA_L is TLA_P.
//
// A product or a copy can join two address spaces. Its left operand is in TLA_SPACE, and for the rest:
//
//   TLA_TO_LOCAL(x)     tla_x_to_local_f64, or TLA_L(x)        calls one whose output is in local memory
//   TLA_FROM_LOCAL(x)   tla_x_from_local_f64, or TLA_L(x)      calls one whose right operand, or source, is there
//   TLA_ROUTE(x)        TLA(x) or one of those two             defines one: the route that is being compiled
//   TLA_B(x)            TLA(x) or TLA_L(x)                     that route's right operand, or source
//   TLA_C(x)            TLA(x) or TLA_L(x)                     that route's output
//
// A matrix holds *entries*, which need not be real. Sizes, norms, scales and eigenvalues are *reals*, and those are the
// entries of the real instance of the same precision. An R names that one: TLA_R, TLA_RP, TLA_RV and TLA_RL.

#define TLA_PARTS (TLA_IS_REAL ? 1 : 2)  // the reals in an entry, and the registers that a vector takes
#define TLA_ENTRY_BYTES (TLA_PARTS * TLA_BITS / 8)

// The commonest names are shorter still. There a v stands for a vector, and an r for reals.

#define tla_entry TLA_P(vector)
#define tla_fma TLA_P(fma)
#define tla_mul TLA_P(mul)
#define tla_abs TLA_P(abs)
#define tla_divide TLA_P(divide)
#define tla_conj TLA_P(conj)
#define tla_scaled TLA_P(scaled)

#define tla_vector TLA_V(vector)
#define tla_vadd TLA_V(add)
#define tla_vsub TLA_V(sub)
#define tla_vneg TLA_V(neg)
#define tla_vfma TLA_V(fma)
#define tla_vfnma TLA_V(fnma)
#define tla_vmul TLA_V(mul)
#define tla_vabs TLA_V(abs)
#define tla_vdivide TLA_V(divide)
#define tla_vconj TLA_V(conj)
#define tla_vscaled TLA_V(scaled)
#define tla_re TLA_V(real_part)
#define tla_im TLA_V(imaginary_part)
#define tla_splat TLA_V(splat)
#define tla_select TLA_V(select)

#define tla_real TLA_RP(vector)
#define tla_rfma TLA_RP(fma)
#define tla_rmul TLA_RP(mul)
#define tla_rabs TLA_RP(abs)
#define tla_sqrt TLA_RP(sqrt)

#define tla_reals TLA_RV(vector)
#define tla_rvfma TLA_RV(fma)
#define tla_rvfnma TLA_RV(fnma)
#define tla_rvmul TLA_RV(mul)
#define tla_rvabs TLA_RV(abs)
#define tla_vsqrt TLA_RV(sqrt)
#define tla_rsplat TLA_RV(splat)
#define tla_rselect TLA_RV(select)

#define tla_bits TLA_RV(bits)
#define tla_mask TLA_RV(mask)
#define tla_lanes TLA_RV(lanes)
#define tla_splat_int TLA_V(splat_int)
#define tla_select_int TLA_V(select_int)

#define tla_load TLA(load)
#define tla_store TLA(store)
#define tla_load_lanes TLA(load_lanes)
#define tla_store_lanes TLA(store_lanes)

#define tla_matrix TLA(matrix)
#define tla_real_matrix TLA_R(matrix)
#define tla_at TLA(at)
#define tla_block TLA(block)
#define tla_operand TLA(operand)
#define tla_plain TLA(plain)
#define tla_formed TLA(formed)
#define tla_part TLA(part)
