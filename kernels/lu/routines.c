// LU and what is built on it.
#include "../../host/core/run.h"

#include "../triangular/methods.h"
#include "routines.h"

TEAMLA_ENTRY(lu, lu);
TEAMLA_ENTRY(lu, lu_solve);
TEAMLA_ENTRY(lu, solve);
TEAMLA_ENTRY(lu, determinant);
TEAMLA_LANE_ENTRY(lu, lane_lu, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_solve, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_inverse, 5);
TEAMLA_LANE_ENTRY(lu, lane_solve, 8);
TEAMLA_LANE_ENTRY(lu, lane_determinant, 4);
TEAMLA_ENTRY(lu, lu_step);
TEAMLA_GPU_ENTRY(lu, subgroup_lu);
TEAMLA_GPU_ENTRY(lu, subgroup_lu_solve);
TEAMLA_GPU_ENTRY(lu, subgroup_solve);
TEAMLA_GPU_ENTRY(lu, subgroup_lu_inverse);
TEAMLA_ENTRY(lu, lu_solve_backward);
TEAMLA_ENTRY(lu, lu_logdet_backward);
TEAMLA_ENTRY(lu, lu_solve_backward_step);
TEAMLA_LANE_ENTRY(lu, lane_lu_solve_backward, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_logdet_backward, 6);

#define FACTOR(role)                                                  \
    [LU_FACTOR] = {"f->a", SHAPE(n, n), role, IN_PLACE_OF(LU_A)},     \
    [LU_PIVOTS] = {"f->piv", SHAPE(n, 1), (role) | PACKED, INTEGERS}, \
    [LU_INFO] = {"f->info", SHAPE(1, 1), role, INTEGERS}
#define FACTOR_ARGUMENTS LU_FACTOR, LU_PIVOTS, LU_INFO
#define MEMBERS(f) MEMBER(f, a), MEMBER(f, piv), MEMBER(f, info)
#define B_TO_X [LU_B] = {"b", SHAPE(n, k), READS}, [LU_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(LU_B)}

static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_roomy_lanes(problem, launch, (teamla_reach){{60, 56}, 16});
}

// A row that is too long for the registers still pays here, since only its finished entries spill.
static teamla_fitness fit_factoring_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    return entry_bytes(problem) == 16 ? teamla_fit_subgroups(problem, launch)
                                      : teamla_fit_subgroup_rows(problem, launch);
}

static double lu_flops(const teamla_sizes *s) { return 2 * cube(s->n) / 3; }

static const teamla_routine lu = {
    .parameters = {FACTOR(WRITES), [LU_A] = {"a", SHAPE(n, n), READS}},
    .arguments = {FACTOR_ARGUMENTS, LU_A},
    .methods = {BY_LANES(lane_lu, fit_lanes), BY_LANES(subgroup_lu, fit_factoring_subgroups),
                BY_STEPS(lu_step, teamla_fit_steps, teamla_enqueue_steps), BY_TEAM(lu)},
    .flops = lu_flops,
    .slowness = 3,
};

tla_status tla_lu(tla_context *ctx, const tla_lu_factor *f, const tla_array *a) {
    return RUN(ctx, &lu, {MEMBERS(f), a});
}

static teamla_fitness fit_subgroup_solves(const teamla_problem *problem, teamla_launch *launch) {
    launch->kernel.mode = launch->mode;
    return teamla_fit_subgroup_solves(problem, launch);
}

static const teamla_routine lu_solve = {
    .parameters = {FACTOR(READS), B_TO_X},
    .arguments = {FACTOR_ARGUMENTS, LU_B, LU_X},
    .methods = {BY_LANES(lane_lu_solve, teamla_fit_substituting_lanes),
                BY_LANES(subgroup_lu_solve, fit_subgroup_solves), BY_SLICES_OR_TEAM(lu_solve, 1U << LU_FACTOR)},
    .flops = two_triangles_flops,
};

tla_status tla_lu_solve(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &lu_solve, {MEMBERS(f), b, x}, LU_SOLVE_PLAIN);
}

tla_status tla_lu_solve_t(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &lu_solve, {MEMBERS(f), b, x}, LU_SOLVE_TRANSPOSED);
}

tla_status tla_lu_solve_h(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &lu_solve, {MEMBERS(f), b, x}, LU_SOLVE_ADJOINT);
}

// It is a solve with the n columns of the identity.
static const teamla_routine *restate_inverse(const teamla_routine *routine, teamla_operands *operands) {
    operands->sizes.k = operands->sizes.n;
    return routine;
}

static double inverse_flops(const teamla_sizes *s) { return 4 * cube(s->n) / 3; }

// A work-item has the registers for a column of 64 doubles.
static teamla_fitness fit_inverting_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t n = problem->sizes.n;
    if (n * entry_bytes(problem) > 64 * 8 || teamla_fit_subgroups_of(problem, n, launch) == UNFIT) return UNFIT;
    return teamla_fit_subgroup_scratch(problem, LU_INVERSE_SCRATCH(launch->kernel.subgroup), launch);
}

static const teamla_routine lu_inverse = {
    .parameters = {FACTOR(READS), [LU_X] = {"inverse", SHAPE(n, n), WRITES | APART, IN_PLACE_OF(LU_FACTOR)}},
    .arguments = {FACTOR_ARGUMENTS, LU_X},
    .methods = {BY_LANES(lane_lu_inverse, teamla_fit_lane_solves),
                BY_LANES(subgroup_lu_inverse, fit_inverting_subgroups), BY_SLICES_OR_TEAM(lu_solve, 0)},
    .restate = restate_inverse,
    .flops = inverse_flops,
    .slowness = 2,
};

tla_status tla_lu_inverse(tla_context *ctx, const tla_lu_factor *f, const tla_array *inverse) {
    return RUN(ctx, &lu_inverse, {MEMBERS(f), inverse}, LU_SOLVE_INVERSE);
}

static const teamla_routine lu_det = {
    .parameters = {FACTOR(READS), [LU_DET] = {"det", SHAPE(1, 1), WRITES}},
    .arguments = {FACTOR_ARGUMENTS, LU_DET},
    .methods = {BY_LANES(lane_determinant, teamla_fit_lanes), BY_TEAM(determinant, .either_order = 1U << LU_FACTOR)},
    .flops = diagonal_flops,
};

tla_status tla_lu_det(tla_context *ctx, const tla_lu_factor *f, const tla_array *det) {
    return RUN(ctx, &lu_det, {MEMBERS(f), det});
}

static const teamla_routine lu_logdet = {
    .parameters =
        {FACTOR(READS), [LU_SIGN] = {"sign", SHAPE(1, 1), WRITES}, [LU_LOG] = {"log", SHAPE(1, 1), WRITES, REALS}},
    .arguments = {FACTOR_ARGUMENTS, LU_SIGN, LU_LOG},
    .methods = {BY_LANES(lane_determinant, teamla_fit_lanes), BY_TEAM(determinant, .either_order = 1U << LU_FACTOR)},
    .flops = diagonal_flops,
};

tla_status tla_lu_logdet(tla_context *ctx, const tla_lu_factor *f, const tla_array *sign, const tla_array *log) {
    return RUN(ctx, &lu_logdet, {MEMBERS(f), sign, log});
}

// Without a loop over right-hand sides, a subgroup needs fewer registers.
static teamla_fitness fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    launch->kernel.k = problem->sizes.k == 1;
    return teamla_fit_subgroup_rows(problem, launch);
}

// With 16 bytes an entry the leaves spill registers, which costs a small matrix more than fewer resident teams do.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    if (entry_bytes(problem) == 16 && launch->team_size == 64) launch->kernel.most_registers = 168;
    return PREFERRED;
}

static double solve_flops(const teamla_sizes *s) { return lu_flops(s) + two_triangles_flops(s); }

static const teamla_routine solve = {
    .parameters = {[LU_FACTOR] = {"the factor", SHAPE(n, n), TEMPORARY},
                   [LU_PIVOTS] = {"the pivots", SHAPE(n, 1), TEMPORARY, INTEGERS},
                   [LU_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},
                   [LU_A] = {"a", SHAPE(n, n), READS},
                   B_TO_X},
    .arguments = {LU_A, LU_B, LU_X, LU_INFO},
    .methods = {BY_LANES(lane_solve, fit_lanes), BY_LANES(subgroup_solve, fit_subgroups),
                BY_STEPS(lu_step, teamla_fit_steps, teamla_enqueue_steps, .then = {ENTRY(lu_solve), LU_SOLVE_PLAIN}),
                BY_TEAM(solve, fit_team)},
    .stages = {&lu, 0, &lu_solve, LU_SOLVE_PLAIN},
    .flops = solve_flops,
};

tla_status tla_solve(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    return RUN(ctx, &solve, {a, b, x, info}, LU_SOLVE_PLAIN);
}

#define OF_LU OF_FACTOR("f->a"), [GRADIENT_PIVOTS] = {"f->piv", SHAPE(n, 1), READS | PACKED, INTEGERS}

static const teamla_routine lu_solve_backward = {
    .parameters = {OF_LU, OF_SOLVE("x", "dx", "da", "db")},
    .arguments = {GRADIENT_FACTOR, GRADIENT_PIVOTS, GRADIENT_INFO, SOLVE_ARGUMENTS},
    .methods = {BY_LANES(lane_lu_solve_backward, teamla_fit_gradient_lanes),
                BY_STEPS(lu_solve_backward_step, teamla_fit_gradient_steps, .steps = SOLVE_STEPS),
                BY_TEAM(lu_solve_backward, teamla_fit_gradient_team)},
    .flops = solve_gradient_flops,
};

tla_status tla_lu_solve_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *x, const tla_array *dx,
                                 const tla_array *da, const tla_array *db) {
    return RUN(ctx, &lu_solve_backward, {MEMBERS(f), x, dx, da, db});
}

static int64_t inverse_work(const teamla_sizes *s) { return tla_lu_logdet_backward_work_size(s->n); }

static const teamla_routine lu_logdet_backward = {
    .parameters =
        {OF_LU, [GRADIENT_OF_RESULT] = {"dlog", SHAPE(1, 1), READS, REALS},
         [GRADIENT_OF_MATRIX] = {"da", SHAPE(n, n), UPDATES | OPTIONAL}, [GRADIENT_WORK] = WORK(inverse_work)},
    .arguments = {GRADIENT_FACTOR, GRADIENT_PIVOTS, GRADIENT_INFO, GRADIENT_OF_RESULT, GRADIENT_OF_MATRIX},
    .methods = {BY_LANES(lane_lu_logdet_backward, teamla_fit_gradient_lanes),
                BY_SLICES(lu_logdet_backward, teamla_fit_gradient_steps), BY_TEAM(lu_logdet_backward)},
    .flops = inverse_flops,
    .slowness = 3,
};

tla_status tla_lu_logdet_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *dlog,
                                  const tla_array *da) {
    return RUN(ctx, &lu_logdet_backward, {MEMBERS(f), dlog, da});
}

const teamla_public_routine teamla_lu_routines[] = {
    {"tla_lu", &lu},
    {"tla_lu_solve", &lu_solve},
    {"tla_lu_solve_t", &lu_solve},
    {"tla_lu_solve_h", &lu_solve},
    {"tla_lu_inverse", &lu_inverse},
    {"tla_lu_det", &lu_det},
    {"tla_lu_logdet", &lu_logdet},
    {"tla_solve", &solve},
    {"tla_lu_solve_backward", &lu_solve_backward},
    {"tla_lu_logdet_backward", &lu_logdet_backward},
    {NULL},
};
