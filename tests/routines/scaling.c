// Scaling a routine's inputs by a power of two, from the subnormals to the largest finite value, gives the scaled
// result or reports a failure. Only a routine that does not rescale may instead overflow near the top, and then it
// must show: no finite result is ever wrong.
#include <inttypes.h>
#include <stdlib.h>

#include "oracle.h"
#include "problems.h"

enum { HEADROOM = 6, STEP = 2 };  // bits that sums may need above their operands; a square root halves an even power

// The inputs that are scaled together: each alone, then each kind of system with its right-hand sides.
static const char *const groups[][3] = {{"general"},
                                        {"definite"},
                                        {"tall"},
                                        {"b"},
                                        {"dx"},
                                        {"tall_b"},
                                        {"weights"},
                                        {"diagonal"},
                                        {"scalar"},
                                        {"general", "b", "dx"},
                                        {"definite", "b", "dx"},
                                        {"tall", "tall_b"},
                                        {"indefinite"},
                                        {"indefinite", "b", "dx"}};

typedef struct {
    routine routine;
    tla_type type;
    check_size size;
    const char *const *group;
    tla_context *host;
} experiment;

static int top_of(tla_type type) { return ilogb(largest_of(type)); }
static double quantum_of(tla_type type) { return least_normal(type) * epsilon_of(type); }

static double largest_entry(tla_array a) {
    double largest = 0;
    FOR_ENTRIES (a, m, i, j) largest = fmax(largest, fabs(get(a, m, i, j)));
    return largest;
}

// Of a dense array. Each part of a complex entry scales as a real entry does.
static tla_array as_reals(tla_array a) {
    return tla_host_array(a.data, real_type(a.type), a.batch, a.rows, a.cols * parts_of(type_of(a)));
}

// All of the check's entries are below 2, so 2^top keeps them finite. Results that add start from zero.
static problem scaled_problem(const experiment *e, int power) {
    const check_problem posed = pose_problem(e->host, e->type, e->size, false);
    for (int i = 0; i < 3 && e->group[i]; i++) {
        const tla_array a = as_reals(*problem_input(&posed, e->group[i]));
        FOR_ENTRIES (a, m, row, col) put(a, m, row, col, ldexp(get(a, m, row, col), power));
    }
    const problem p = posed_problem(e->routine, &posed);
    free_problem(&posed);
    FOR_OPERANDS (p, i)
        if (has_role(&p, i, IN) && has_role(&p, i, OUT) && !parameter_of(&p, i)->source) fill(p.at[i], 0);
    return p;
}

static problem solved(tla_context *ctx, problem p) {
    assert_ok(run(ctx, &p));
    FOR_OPERANDS (p, i) p.at[i] = as_reals(p.at[i]);
    return p;
}

static problem one_matrix(problem p, int64_t matrix) {
    FOR_OPERANDS (p, i) p.at[i] = matrices_of(p.at[i], matrix, 1);
    return p;
}

static bool has_failed(const problem *p) {
    FOR_OPERANDS (*p, i)
        if (has_role(p, i, INFO) && (int)get(p->at[i], 0, 0, 0) & ~routine_at(p->routine)->notes) return true;
    return false;
}

// In the middle of the range scaling is exact, so one step shows how each entry depends on the power.
static tla_array degrees_of(const problem *plain, const problem *stepped, int index) {
    const tla_array before = plain->at[index], degrees = converted(before, TLA_F64);
    FOR_ENTRIES (before, m, i, j) {
        const double from = get(before, m, i, j), to = get(stepped->at[index], m, i, j);
        const int exponent = from == 0 ? 0 : ilogb(to) - ilogb(from);
        const bool is_logarithm = has_role(plain, index, LOGARITHM);
        if (!is_logarithm && to != ldexp(from, exponent))
            fail_with("%s went from %a to %a", parameter_of(plain, index)->name, from, to);
        put(degrees, m, i, j, is_logarithm ? (to - from) / STEP : (double)exponent / STEP);
    }
    return degrees;
}

// What the range leaves of one matrix's problem.
typedef struct {
    long double precision;  // eps, or more where an input or a result is subnormal
    bool may_overflow;
} reach;

static reach reach_of(const problem *plain, const problem *degrees, int power, tla_type type) {
    const int headroom = routine_at(plain->routine)->rescales ? 0 : HEADROOM;
    reach r = {fmaxl(epsilon_of(type), ldexpl(quantum_of(type), -power)), false};
    FOR_OPERANDS (*plain, index) {
        if (has_role(plain, index, INTEGRAL | LOGARITHM | NOISE)) continue;
        // A factor's entries have two degrees.
        double low = INFINITY, high = -INFINITY;
        FOR_ENTRIES (plain->at[index], m, i, j) {
            if (get(plain->at[index], m, i, j) == 0) continue;
            low = fmin(low, get(degrees->at[index], m, i, j) * power);
            high = fmax(high, get(degrees->at[index], m, i, j) * power);
        }
        const double largest = largest_entry(plain->at[index]);
        if (largest == 0) continue;
        r.precision = fmaxl(r.precision, quantum_of(type) / ldexpl(largest, (int)low));
        r.may_overflow |= ldexpl(largest, (int)high + headroom) > largest_of(type);
    }
    return r;
}

static void check_matrix(problem actual, problem plain, problem degrees, int power, const experiment *e) {
    if (has_failed(&actual)) {
        const int margin = -ilogb(epsilon_of(e->type));
        if (abs(power) < top_of(e->type) - margin) fail_with("a failure is reported far from the ends of the range");
        return;
    }
    const reach r = reach_of(&plain, &degrees, power, e->type);
    FOR_OPERANDS (plain, index) {
        if (!has_role(&plain, index, OUT) || has_role(&plain, index, INTEGRAL | NOISE)) continue;
        if (has_role(&plain, index, SENSITIVE) && r.precision > epsilon_of(e->type)) continue;
        const bool is_logarithm = has_role(&plain, index, LOGARITHM);
        const double largest = largest_entry(plain.at[index]);
        FOR_ENTRIES (plain.at[index], m, i, j) {
            const long double value = get(actual.at[index], m, i, j), from = get(plain.at[index], m, i, j);
            const long double exponent = get(degrees.at[index], m, i, j) * power;
            const long double expected = is_logarithm ? from + exponent : ldexpl(from, (int)exponent);
            const long double size = is_logarithm ? e->size.n + fabsl(exponent) : ldexpl(largest, (int)exponent);
            if (isfinite(value) ? fabsl(value - expected) > 8 * e->size.rows * r.precision * size : !r.may_overflow)
                fail_with("%s (%" PRId64 ", %" PRId64 ") is %La, not %La", parameter_of(&plain, index)->name, i, j,
                          value, expected);
        }
    }
}

static void check_power(tla_context *ctx, const experiment *e, problem plain, problem degrees, int power) {
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    const problem given = scaled_problem(e, power);
    FOR_EACH (how, launches) {
        if (!use_launch(ctx, *how, e->size.n)) continue;
        trying("%s of %d x %d with %s, where %s%s is scaled by 2^%d", routine_at(e->routine)->name, e->size.rows,
               e->size.n, how->name, e->group[0], e->group[1] ? " with its right-hand sides" : "", power);
        const problem actual = solved(ctx, copy_of_problem(given));
        for (int m = 0; m < e->size.batch; m++)
            check_matrix(one_matrix(actual, m), one_matrix(plain, m), one_matrix(degrees, m), power, e);
    }
}

static void check_range(tla_context *ctx, const experiment *e) {
    trying("%s, n = %d, with %s scaled a little", routine_at(e->routine)->name, e->size.n, e->group[0]);
    const problem plain = solved(e->host, scaled_problem(e, 0)), stepped = solved(e->host, scaled_problem(e, STEP));
    problem degrees = plain;
    bool depends = false;
    FOR_OPERANDS (plain, i) {
        degrees.at[i] = degrees_of(&plain, &stepped, i);
        depends |= largest_entry(degrees.at[i]) > 0;
    }
    // Both ends, and where squares leave the range; then a few powers at random in between.
    const int top = top_of(e->type) - 1, bottom = ilogb(quantum_of(e->type)), normal = -top;
    const int powers[] = {top,    top - 2,    top - 8,     top / 2 + 2, top / 2 - 2, normal / 2,
                          normal, normal - 4, bottom + 14, bottom + 8,  bottom + 2};
    for (size_t i = 0; i < COUNT(powers) + 3 && depends; i++) {
        const int power = i < COUNT(powers) ? powers[i] : bottom + (int)random_below(top - bottom);
        check_power(ctx, e, plain, degrees, power / STEP * STEP);
    }
    release_arrays();
}

static void any_power_of_two(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const check_size sizes[] = {{1, 1, 1, 3}, {2, 16, 1, 3}, {9, 9, 2, 2}, {19, 70, 3, 1}};
    experiment e = {.type = type, .host = open_device("host")};
    FOR_EACH (size, sizes)
        FOR_ROUTINES (r)
            for (size_t group = 0; group < COUNT(groups) && is_chosen(r) && !routine_at(r)->mixes_degrees; group++) {
                e = (experiment){r, type, *size, groups[group], e.host};
                check_range(ctx, &e);
            }
    tla_close(e.host);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(any_power_of_two)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
