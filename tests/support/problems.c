#include "problems.h"

#include <ctype.h>
#include <string.h>

tla_status run(tla_context *ctx, const problem *p) {
    return call_routine(ctx, routine_at(p->routine), p->at, &p->sizes);
}

const char *name_of(routine r) { return routine_at(r)->function; }

const parameter *parameter_of(const problem *p, int index) { return &routine_at(p->routine)->parameters[index]; }

bool has_role(const problem *p, int index, unsigned role) { return parameter_of(p, index)->role & role; }

int index_named(const problem *p, const char *name) {
    const int index = parameter_named(routine_at(p->routine), name);
    return index >= 0 && p->at[index].type ? index : -1;
}

int64_t size_in(const problem *p, char letter) {
    FOR_OPERANDS (*p, i) {
        if (parameter_of(p, i)->shape[0] == letter) return p->at[i].rows;
        if (parameter_of(p, i)->shape[1] == letter) return p->at[i].cols;
    }
    if (!routine_at(p->routine)->banding) return 0;
    return letter == 'm' ? p->sizes.m : letter == 'r' ? p->sizes.r : 0;
}

bool is_tied(const problem *p, char letter) {
    int axes = letter == 'm' && routine_at(p->routine)->call_with_widths;
    FOR_OPERANDS (*p, i) axes += (parameter_of(p, i)->shape[0] == letter) + (parameter_of(p, i)->shape[1] == letter);
    return axes > 1 || !strchr("mnkr", letter);
}

static double complex random_entry(const problem *p, int index, int64_t stored_row, int64_t stored_col) {
    const tla_type type = type_of(p->at[index]);
    const unsigned role = parameter_of(p, index)->role;
    const problem_size size = p->sizes;
    const entry_place place = place_of(parameter_of(p, index), &size, stored_row, stored_col);
    const int64_t row = place.row, col = place.col;
    if (role & INFO) return 0;
    if (role & PIVOTS) {
        const bool is_narrow = routine_at(p->routine)->banding && row + size.r < size.n;
        return (double)(row + random_below(is_narrow ? size.r + 1 : size.n - row));
    }
    if (role & PICKS) return size.m ? (double)random_below(size.m) : 0;
    if (role & PAIRED && col == row + 1) return row % 3 ? 0 : 3 * (double)size.n + random_number(type);
    if (role & DOMINANT && row == col) return random_uniform() + ((double)(parts_of(type) * size.n) + 1);
    return random_number(type);
}

problem problem_with_widths(routine r, tla_type type, teamla_sizes sizes) {
    problem p = {r, .sizes = sizes};
    for (int index = 0; parameter_of(&p, index)->name; index++) {
        const parameter *wanted = parameter_of(&p, index);
        const teamla_sizes own = sizes_in_tests(routine_at(r), wanted, sizes);
        const tla_array a = p.at[index] =
            new_array(element_type(wanted->element, type), sizes.batch, wanted->rows->of(&own), wanted->cols->of(&own));
        if (wanted->role & IN)
            FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, random_entry(&p, index, i, j));
    }
    return p;
}

problem new_problem(routine r, tla_type type, problem_size size) {
    const check_banding *banding = routine_at(r)->banding;
    return problem_with_widths(r, type, banding ? banding->sizes(size) : size);
}

problem posed_problem(routine r, const check_problem *posed) {
    const trial t = new_trial(routine_at(r), posed);
    problem p = {r, .sizes = t.sizes};
    memcpy(p.at, t.at, sizeof p.at);
    p = copy_of_problem(p);
    free_trial(&t);
    return p;
}

// The check's own matrices have one large entry in each column, which would make each pivot's search an easy one.
static void mix_inputs(const check_problem *posed) {
    const tla_array general = *problem_input(posed, "general"), definite = *problem_input(posed, "definite");
    const tla_array indefinite = *problem_input(posed, "indefinite");
    const tla_array matrices[] = {general, definite, *problem_input(posed, "tall"), indefinite};
    const tla_array picks = *problem_input(posed, "picks");
    const int64_t n = posed->size.n;
    FOR_EACH (a, matrices) {
        const double diagonal = a->data == definite.data ? (double)n + 1 : 0;
        FOR_ENTRIES (*a, m, i, j) put_complex(*a, m, i, j, random_number(posed->type) + (i == j ? diagonal : 0));
        for (int64_t m = 1; m < a->batch; m += 5) fill(block_of(matrices_of(*a, m, 1), 0, n / 2, a->rows, 1), 0);
        for (int64_t m = 3; m < a->batch; m += 5) put(*a, m, n - 1, n / 3, NAN);
    }
    for (int64_t m = 1; m < indefinite.batch; m += 5) fill(block_of(matrices_of(indefinite, m, 1), n / 2, 0, 1, n), 0);
    FOR_ENTRIES (picks, m, i, j) put(picks, m, i, j, (double)random_below(posed->size.rows + 2) - 1);
}

problem mixed_problem(routine r, tla_type type, problem_size size) {
    const check_size extents = {(int)size.n, (int)size.m, (int)size.k, (int)size.batch};
    const check_problem posed = pose_problem(open_device("host"), type, extents, false);
    mix_inputs(&posed);
    const problem p = posed_problem(r, &posed);
    free_problem(&posed);
    tla_close(posed.host);
    return p;
}

problem graded_problem(routine r, tla_type type, problem_size size) {
    const problem p = mixed_problem(r, type, size);
    const tla_array a = p.at[index_named(&p, "a")];
    FOR_ENTRIES (a, m, i, j)
        put_complex(a, m, i, j, get_complex(a, m, i, j) * ldexp(1, -(int)(i * 7 % 11 + j * 7 % 11) * 5));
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

problem solved_on_host(problem p) {
    tla_context *host = open_device("host");
    const problem copy = copy_of_problem(p);
    assert_ok(tla_set_launch_shape(host, TLA_LAUNCH_TEAM));
    assert_ok(run(host, &copy));
    tla_close(host);
    return copy;
}

void assert_same_operands(problem actual, problem expected) {
    FOR_OPERANDS (actual, i) assert_same_bits(parameter_of(&actual, i)->name, actual.at[i], expected.at[i]);
}

void assert_matches_host(tla_context *ctx, problem p) {
    const problem copy = copy_of_problem(p);
    assert_ok(run(ctx, &copy));
    assert_same_operands(copy, solved_on_host(p));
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
    const bool built = !tla_queue(ctx) || size.n > 8 || size.n == 2 || size.n == 5;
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
