// Short names for the instance that is being compiled. None of them is public.
//
// precision.h and space.h include each source file several times, and define how a name is spelled each time:
//
//   TLA(lu)     tla_lu_f64 or tla_lu_local_f64    this precision, the operands' address space (TLA_SPACE)
//   TLA_L(lu)   tla_lu_local_f64                  this precision, local memory
//   TLA_P(x)    tla_x_f64                         this precision
//   TLA_V(x)    tla_x_wide_f64 or tla_x_f64       this precision, vectors of TLA_WIDTH lanes

#define tla_real TLA_P(vector)
#define tla_fma TLA_P(fma)
#define tla_mul TLA_P(mul)
#define tla_abs TLA_P(abs)
#define tla_sqrt TLA_P(sqrt)

#define tla_vector TLA_V(vector)
#define tla_bits TLA_V(bits)
#define tla_mask TLA_V(mask)
#define tla_vfma TLA_V(fma)
#define tla_vmul TLA_V(mul)
#define tla_vabs TLA_V(abs)
#define tla_vsqrt TLA_V(sqrt)
#define tla_splat TLA_V(splat)
#define tla_splat_int TLA_V(splat_int)
#define tla_select TLA_V(select)
#define tla_select_int TLA_V(select_int)
#define tla_lanes TLA_V(lanes)

#define tla_load TLA(load)
#define tla_store TLA(store)
#define tla_load_lanes TLA(load_lanes)
#define tla_store_lanes TLA(store_lanes)

#define tla_matrix TLA(matrix)
#define tla_at TLA(at)
#define tla_block TLA(block)
#define tla_operand TLA(operand)
#define tla_plain TLA(plain)
#define tla_formed TLA(formed)
#define tla_part TLA(part)

// How a product reads an operand or writes its output. They combine with each other and with a tla_mode.
enum {
    TLA_MODE_BITS = 3,
    TLA_TRANSPOSED = 4,
    TLA_LOWER = 8,  // only this triangle, as stored
    TLA_UPPER = 16,
    TLA_UNIT = 32,        // with ones for its diagonal
    TLA_SEPARATELY = 64,  // sum the terms from +0, then add the sum to the output; at most TLA_SUM_TILE terms
    TLA_TRIANGLE_BITS = TLA_LOWER | TLA_UPPER | TLA_UNIT
};
