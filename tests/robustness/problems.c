#include "problems.h"

#include <ctype.h>
#include <string.h>

// clang-format off
#define LU_IN {"f->a", "nn", IN | DOMINANT}, {"f->piv", "n1", IN | PIVOTS}, {"f->info", "11", IN | INFO}
#define CHOLESKY_IN {"f->l", "nn", IN | DOMINANT}, {"f->info", "11", IN | INFO}
#define CHOLESKY_OUT(input) {"f->l", "nn", OUT, input}, {"f->info", "11", OUT | INFO}
#define QR_IN {"f->a", "mn", IN | DOMINANT}, {"f->tau", "n1", IN}, {"f->info", "11", IN | INFO}
#define INFO_OUT {"info", "11", OUT | INFO}
#define SOLVES(b, shape, x) {b, shape, IN}, {x, "nk", OUT, b}
#define GRADIENTS(x, dx, da, db) \
    {x, "nk", IN}, {dx, "nk", IN}, {da, "nn", IN | OUT | OPTIONAL}, {db, "nk", IN | OUT | OPTIONAL, dx}
#define EIGH {"a", "nn", IN | FACTORISED}, {"w", "n1", OUT}, {"v", "nn", OUT | OPTIONAL, "a"}, INFO_OUT
#define SUM(role) {"u", "mn", IN}, {"v", "mk", IN}, {"g", "nk", role}, \
    {"options->weights", "m1", IN | OPTIONAL}, {"options->rows", "r1", IN | OPTIONAL | PICKS}
#define FACTOR_GRADIENT CHOLESKY_IN, {"dl", "nn", IN}, {"da", "nn", IN | OUT | OPTIONAL, "dl"}

static const struct {
    const char *name;
    parameter parameters[MOST_PARAMETERS];
} routines[ROUTINES] = {
    [LU] = {"tla_lu", {{"f->a", "nn", OUT, "a"}, {"f->piv", "n1", OUT | PIVOTS}, {"f->info", "11", OUT | INFO},
                       {"a", "nn", IN | FACTORISED}}},
    [LU_SOLVE] = {"tla_lu_solve", {LU_IN, SOLVES("b", "nk", "x")}},
    [LU_SOLVE_T] = {"tla_lu_solve_t", {LU_IN, SOLVES("b", "nk", "x")}},
    [LU_DET] = {"tla_lu_det", {LU_IN, {"det", "11", OUT}}},
    [LU_LOGDET] = {"tla_lu_logdet", {LU_IN, {"sign", "11", OUT}, {"log", "11", OUT}}},
    [LU_INVERSE] = {"tla_lu_inverse", {LU_IN, {"inverse", "nn", OUT, "f->a"}}},
    [SOLVE] = {"tla_solve", {{"a", "nn", IN | FACTORISED}, SOLVES("b", "nk", "x"), INFO_OUT}},
    [CHOLESKY] = {"tla_cholesky", {CHOLESKY_OUT("a"), {"a", "nn", IN | DOMINANT | FACTORISED}}},
    [CHOLESKY_LOWER] = {"tla_cholesky_lower", {CHOLESKY_OUT("a"), {"a", "nn", IN | DOMINANT}}},
    [CHOLESKY_FROM] = {"tla_cholesky_from", {CHOLESKY_OUT("l"), {"l", "nn", IN | DOMINANT}}},
    [CHO_SOLVE] = {"tla_cho_solve", {CHOLESKY_IN, SOLVES("b", "nk", "x")}},
    [TRI_LOWER] = {"tla_tri_lower", {CHOLESKY_IN, SOLVES("b", "nk", "x")}},
    [TRI_UPPER_T] = {"tla_tri_upper_t", {CHOLESKY_IN, SOLVES("b", "nk", "x")}},
    [CHO_LOGDET] = {"tla_cho_logdet", {CHOLESKY_IN, {"logdet", "11", OUT}}},
    [SOLVE_SPD] = {"tla_solve_spd", {{"a", "nn", IN | DOMINANT | FACTORISED}, SOLVES("b", "nk", "x"), INFO_OUT}},
    [LOWER_SOLVE] = {"tla_lower_solve", {{"l", "nn", IN | DOMINANT}, SOLVES("y", "nk", "z"), INFO_OUT}},
    [UPPER_SOLVE] = {"tla_upper_solve", {{"u", "nn", IN | DOMINANT}, SOLVES("y", "nk", "z"), INFO_OUT}},
    [QR] = {"tla_qr", {{"f->a", "mn", OUT, "a"}, {"f->tau", "n1", OUT}, {"f->info", "11", OUT | INFO},
                       {"a", "mn", IN | FACTORISED}}},
    [QR_SOLVE] = {"tla_qr_solve", {QR_IN, SOLVES("b", "mk", "x")}},
    [QR_GRAM_SOLVE] = {"tla_qr_gram_solve", {QR_IN, SOLVES("b", "nk", "x")}},
    [LSTSQ] = {"tla_lstsq", {{"a", "mn", IN | FACTORISED}, SOLVES("b", "mk", "x"), INFO_OUT}},
    [JACOBI] = {"tla_eigh", {EIGH}},
    [TRIDIAGONAL] = {"tla_eigh", {EIGH}},
    [BLOCK_SUM] = {"tla_block_sum", {SUM(OUT)}},
    [BLOCK_SUM_ONTO] = {"tla_block_sum", {SUM(IN | OUT)}},
    [MATMUL] = {"tla_matmul", {{"a", "mn", IN}, {"b", "nk", IN}, {"c", "mk", OUT}}},
    [MATMUL_ONTO] = {"tla_matmul", {{"a", "mn", IN}, {"b", "nk", IN}, {"c", "mk", IN | OUT}}},
    [DIAG_ADD] = {"tla_diag_add", {{"a", "nn", IN | OUT}, {"d", "n1", IN | OPTIONAL}}},
    [LOWER_SOLVE_BACKWARD] = {"tla_lower_solve_backward",
                              {{"l", "nn", IN | DOMINANT}, GRADIENTS("z", "dz", "dl", "dy")}},
    [UPPER_SOLVE_BACKWARD] = {"tla_upper_solve_backward",
                              {{"u", "nn", IN | DOMINANT}, GRADIENTS("z", "dz", "du", "dy")}},
    [LU_SOLVE_BACKWARD] = {"tla_lu_solve_backward", {LU_IN, GRADIENTS("x", "dx", "da", "db")}},
    [CHO_SOLVE_BACKWARD] = {"tla_cho_solve_backward", {CHOLESKY_IN, GRADIENTS("x", "dx", "dl", "db")}},
    [CHO_LOGDET_BACKWARD] = {"tla_cho_logdet_backward",
                             {CHOLESKY_IN, {"dlogdet", "11", IN}, {"dl", "nn", IN | OUT | OPTIONAL}}},
    [CHOLESKY_BACKWARD] = {"tla_cholesky_backward", {FACTOR_GRADIENT}},
    [CHOLESKY_LOWER_BACKWARD] = {"tla_cholesky_lower_backward", {FACTOR_GRADIENT}}};
// clang-format on

tla_status run(tla_context *ctx, const problem *p) {
    const tla_array *a[MOST_PARAMETERS] = {0}, *at = p->at;
    FOR_OPERANDS (*p, i) a[i] = &at[i];
    const tla_lu_factor *lu = a[0] && a[1] && a[2] ? &(tla_lu_factor){at[0], at[1], at[2]} : NULL;
    const tla_qr_factor *qr = lu ? &(tla_qr_factor){at[0], at[1], at[2]} : NULL;
    const tla_cholesky_factor *cho = a[0] && a[1] ? &(tla_cholesky_factor){at[0], at[1]} : NULL;
    const tla_block_sum_options options = {sizeof options, a[3], a[4], p->routine == BLOCK_SUM_ONTO};
    switch (p->routine) {
    case LU: return tla_lu(ctx, lu, a[3]);
    case LU_SOLVE: return tla_lu_solve(ctx, lu, a[3], a[4]);
    case LU_SOLVE_T: return tla_lu_solve_t(ctx, lu, a[3], a[4]);
    case LU_DET: return tla_lu_det(ctx, lu, a[3]);
    case LU_LOGDET: return tla_lu_logdet(ctx, lu, a[3], a[4]);
    case LU_INVERSE: return tla_lu_inverse(ctx, lu, a[3]);
    case SOLVE: return tla_solve(ctx, a[0], a[1], a[2], a[3]);
    case CHOLESKY: return tla_cholesky(ctx, cho, a[2]);
    case CHOLESKY_LOWER: return tla_cholesky_lower(ctx, cho, a[2]);
    case CHOLESKY_FROM: return tla_cholesky_from(ctx, cho, a[2]);
    case CHO_SOLVE: return tla_cho_solve(ctx, cho, a[2], a[3]);
    case TRI_LOWER: return tla_tri_lower(ctx, cho, a[2], a[3]);
    case TRI_UPPER_T: return tla_tri_upper_t(ctx, cho, a[2], a[3]);
    case CHO_LOGDET: return tla_cho_logdet(ctx, cho, a[2]);
    case SOLVE_SPD: return tla_solve_spd(ctx, a[0], a[1], a[2], a[3]);
    case LOWER_SOLVE: return tla_lower_solve(ctx, a[0], a[1], a[2], a[3]);
    case UPPER_SOLVE: return tla_upper_solve(ctx, a[0], a[1], a[2], a[3]);
    case QR: return tla_qr(ctx, qr, a[3]);
    case QR_SOLVE: return tla_qr_solve(ctx, qr, a[3], a[4]);
    case QR_GRAM_SOLVE: return tla_qr_gram_solve(ctx, qr, a[3], a[4]);
    case LSTSQ: return tla_lstsq(ctx, a[0], a[1], a[2], a[3]);
    case JACOBI: return tla_eigh(ctx, a[0], a[1], a[2], a[3], TLA_EIGH_JACOBI);
    case TRIDIAGONAL: return tla_eigh(ctx, a[0], a[1], a[2], a[3], TLA_EIGH_TRIDIAGONAL);
    case BLOCK_SUM:
    case BLOCK_SUM_ONTO: return tla_block_sum(ctx, a[0], a[1], a[2], &options);
    case MATMUL: return tla_matmul(ctx, a[0], a[1], a[2], TLA_SET);
    case MATMUL_ONTO: return tla_matmul(ctx, a[0], a[1], a[2], TLA_SUBTRACT);
    case DIAG_ADD: return tla_diag_add(ctx, a[0], 0.3, a[1]);
    case LOWER_SOLVE_BACKWARD: return tla_lower_solve_backward(ctx, a[0], a[1], a[2], a[3], a[4]);
    case UPPER_SOLVE_BACKWARD: return tla_upper_solve_backward(ctx, a[0], a[1], a[2], a[3], a[4]);
    case LU_SOLVE_BACKWARD: return tla_lu_solve_backward(ctx, lu, a[3], a[4], a[5], a[6]);
    case CHO_SOLVE_BACKWARD: return tla_cho_solve_backward(ctx, cho, a[2], a[3], a[4], a[5]);
    case CHO_LOGDET_BACKWARD: return tla_cho_logdet_backward(ctx, cho, a[2], a[3]);
    case CHOLESKY_BACKWARD: return tla_cholesky_backward(ctx, cho, a[2], a[3]);
    default: return tla_cholesky_lower_backward(ctx, cho, a[2], a[3]);
    }
}

const char *name_of(routine r) { return routines[r].name; }

const parameter *parameter_of(const problem *p, int index) { return &routines[p->routine].parameters[index]; }

bool has_role(const problem *p, int index, unsigned role) { return parameter_of(p, index)->role & role; }

int index_named(const problem *p, const char *name) {
    FOR_OPERANDS (*p, i)
        if (name && strcmp(parameter_of(p, i)->name, name) == 0) return i;
    return -1;
}

static int64_t size_named(problem_size size, char letter) {
    static const char letters[] = "mnkr1";
    const int64_t sizes[] = {size.m, size.n, size.k, size.r, 1};
    return sizes[strchr(letters, letter) - letters];
}

static double random_entry(unsigned role, problem_size size, int64_t row, int64_t col) {
    if (role & INFO) return 0;
    if (role & PIVOTS) return (double)(row + random_below(size.n - row));
    if (role & PICKS) return size.m ? (double)random_below(size.m) : 0;
    return random_uniform() + (role & DOMINANT && row == col ? (double)size.n + 1 : 0);
}

problem new_problem(routine r, tla_type type, problem_size size) {
    problem p = {.routine = r};
    for (int index = 0; index < MOST_PARAMETERS && parameter_of(&p, index)->name; index++) {
        const parameter *wanted = parameter_of(&p, index);
        const tla_array a = new_array(wanted->role & INTEGERS ? TLA_I32 : type, size.batch,
                                      size_named(size, wanted->shape[0]), size_named(size, wanted->shape[1]));
        if (wanted->role & IN)
            FOR_ENTRIES (a, m, i, j) put(a, m, i, j, random_entry(wanted->role, size, i, j));
        p.at[index] = a;
    }
    return p;
}

problem copy_of_problem(problem p) {
    FOR_OPERANDS (p, i) p.at[i] = has_role(&p, i, IN) ? copy_of(p.at[i]) : new_like(p.at[i]);
    return p;
}

problem on_device(tla_context *ctx, problem p) {
    FOR_OPERANDS (p, i) p.at[i] = to_device(ctx, p.at[i]);
    return p;
}

void fetch(tla_context *ctx, problem p) {
    FOR_OPERANDS (p, i) from_device(ctx, p.at[i]);
}

problem solved_on_twin(problem p) {
    tla_context *twin = open_device("host");
    const problem copy = copy_of_problem(p);
    assert_ok(tla_set_launch_shape(twin, TLA_LAUNCH_TEAM));
    assert_ok(run(twin, &copy));
    tla_close(twin);
    return copy;
}

void assert_same_operands(problem actual, problem expected) {
    FOR_OPERANDS (actual, i) assert_same_bits(parameter_of(&actual, i)->name, actual.at[i], expected.at[i]);
}

void assert_matches_twin(tla_context *ctx, problem p) {
    const problem copy = copy_of_problem(p);
    assert_ok(run(ctx, &copy));
    assert_same_operands(copy, solved_on_twin(p));
}

static bool is_part_of_name(char c) { return isalnum((unsigned char)c) || c == '_' || c == '>'; }

bool message_has(const char *words) {
    const char *message = tla_last_error();
    for (const char *at = strstr(message, words); at; at = strstr(at + 1, words))
        if ((at == message || !is_part_of_name(at[-1])) && !is_part_of_name(at[strlen(words)])) return true;
    return false;
}

void assert_fails(tla_status status, tla_status expected, const char *words) {
    if (status != expected) fail_with("the status is %d, not %d: %s", status, expected, status ? tla_last_error() : "");
    if (!message_has(words)) fail_with("\"%s\" is missing from the message: %s", words, tla_last_error());
}

void use_shape(tla_context *ctx, tla_launch_shape shape, problem_size size) {
    const bool built = !tla_queue(ctx) || (size.n > 8 && size.k > 1) || (size.n == 2 && size.k == 3);
    const bool lanes = shape == TLA_LAUNCH_LANE || shape == TLA_LAUNCH_AUTO;
    assert_ok(tla_set_launch_shape(ctx, lanes && !built ? TLA_LAUNCH_TEAM : shape));
}

void require_opencl(tla_context *ctx) {
    if (!tla_queue(ctx)) skip();
}

void require_same_bits(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) skip();
}

cl_context opencl_of(tla_context *ctx) {
    cl_context opencl = NULL;
    assert_int_equal(clGetCommandQueueInfo(tla_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL), 0);
    return opencl;
}
