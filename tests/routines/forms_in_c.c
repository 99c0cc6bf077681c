// The kernels that plain_c.c compiles.
#include "programs.h"

forms_kernel global_forms_64, local_forms_32, lane_forms_32, lane_forms_64, wide_forms_64;

// Each instance takes long to compile, so the two address spaces share out the two precisions.
forms_program team_forms_in_c(tla_type type) {
    const forms_program local = {LOCAL_FORM, local_forms_32, .suite = ALL_SUITES};
    const forms_program global = {GLOBAL_FORM, global_forms_64, .suite = ALL_SUITES};
    return type == TLA_F32 ? local : global;
}

forms_program lane_forms_in_c(tla_type type) {
    return (forms_program){LANE_FORM, type == TLA_F32 ? lane_forms_32 : lane_forms_64, .suite = ALL_SUITES};
}

forms_program wide_forms_in_c(void) { return (forms_program){WIDE_FORM, wide_forms_64, .suite = ALL_SUITES}; }
