// The kernels that plain_c.c compiles.
#include "programs.h"

forms_kernel global_forms_f64, local_forms_f32, lane_forms_f32, lane_forms_f64, wide_forms_f64;
forms_kernel global_forms_c128, lane_forms_c64, wide_forms_c128;

// Each instance takes long to compile, so the forms share out the types.
forms_program team_forms_in_c(tla_type type) {
    if (type == TLA_F32) return (forms_program){LOCAL_FORM, local_forms_f32, .suite = ALL_SUITES};
    return (forms_program){GLOBAL_FORM, type == TLA_F64 ? global_forms_f64 : global_forms_c128, .suite = ALL_SUITES};
}

forms_program lane_forms_in_c(tla_type type) {
    forms_kernel *const kernels[] = {
        [TLA_F32] = lane_forms_f32, [TLA_F64] = lane_forms_f64, [TLA_C64] = lane_forms_c64};
    return (forms_program){LANE_FORM, kernels[type], .suite = ALL_SUITES};
}

forms_program wide_forms_in_c(tla_type type) {
    return (forms_program){WIDE_FORM, type == TLA_F64 ? wide_forms_f64 : wide_forms_c128, .suite = ALL_SUITES};
}
