// Column-major and interleaved operands take their own paths in each launch shape, and give the bits of row-major ones.
#include <inttypes.h>

#include "comparisons.h"

typedef struct {
    bool inputs, outputs;  // are column-major
    bool in_place;
    int64_t padding;
    bool interleaved;  // with a batch stride of 1
} arrangement;

static tla_array new_interleaved(tla_array like, bool by_columns, int64_t padding) {
    const int64_t apart = like.batch + padding;
    tla_array a = new_array(type_of(like), apart, like.rows, like.cols);
    a.batch = like.batch;
    a.batch_stride = 1;
    a.row_stride = by_columns ? apart : apart * a.cols;
    a.col_stride = by_columns ? apart * a.rows : apart;
    return a;
}

static problem arranged(problem given, arrangement how) {
    problem p = given;
    FOR_OPERANDS (p, i) {
        const tla_array a = given.at[i];
        const bool by_columns = has_role(&p, i, OUT) ? how.outputs : how.inputs;
        if (how.interleaved)
            p.at[i] = new_interleaved(a, by_columns, how.padding);
        else
            p.at[i] = by_columns ? tla_transposed(new_padded_array(type_of(a), a.batch, a.cols, a.rows, how.padding))
                                 : new_like(a);
        if (has_role(&p, i, IN)) assign(p.at[i], a);
    }
    FOR_OPERANDS (p, i) {
        const int input = index_named(&p, parameter_of(&p, i)->replaces);
        if (how.in_place && input >= 0 && !has_role(&p, i, IN))
            p.at[i] = block_of(p.at[input], 0, 0, p.at[i].rows, p.at[i].cols);
    }
    return p;
}

// In the GPU profile, each arrangement of the lane shape costs a build.
static void compare(tla_context *ctx, tla_type type, launch how, problem_size size) {
    static const arrangement all[] = {{true, true, true},
                                      {true, true, false, 3},
                                      {true, false},
                                      {false, true},
                                      {true, true, true, 0, true},
                                      {false, true, false, 2, true},
                                      {false, false, false, 1, true}};
    const size_t count = how.shape == TLA_LAUNCH_LANE && how.team ? 1 : COUNT(all);
    FOR_ROUTINES (r) {
        if (!is_chosen(r) || !is_swept_at(routine_at(r), size.n) || (r == JACOBI && size.n > 40) ||
            !use_launch_for(ctx, how, r, size.n))
            continue;
        const problem given = mixed_problem(r, type, size), expected = solved_on_host(given);
        for (size_t i = 0; i < count; i++) {
            trying("%s, n = %" PRId64 ", with %s in arrangement %zu", routine_at(r)->name, size.n, how.name, i);
            const problem p = arranged(given, all[i]);
            assert_ok(run(ctx, &p));
            assert_same_results(ctx, &p, &expected);
        }
        release_arrays();
    }
}

// The sizes leave a vector's and a block's remainders, or none.
static void teams(tla_context *ctx, tla_type type) {
    sample_routines(ctx, LAYOUT_SHARE);
    const problem_size sizes[] = {{5, 3, 3, 2},   {5, 21, 16, 16},  {5, 35, 35, 1},
                                  {5, 70, 67, 9}, {2, 150, 141, 1}, {2, 1100, 5, 2}};
    FOR_EACH (size, sizes)
        if (size->n < (SANITIZED && is_complex(type) ? 50 : 100) || !(SANITIZED || is_complex(type)))
            compare(ctx, type, team_launch, *size);
}

static void shared(tla_context *ctx, tla_type type) {
    sample_routines(ctx, LAYOUT_SHARE);
    compare(ctx, type, shared_launch,
            SANITIZED || is_complex(type) ? (problem_size){2, 70, 67, 35} : (problem_size){2, 150, 141, 70});
}

static void lanes(tla_context *ctx, tla_type type) {
    sample_routines(ctx, LAYOUT_SHARE);
    const problem_size sizes[] = {{9, 2, 2, 1},  {9, 2, 2, 2},   {9, 5, 5, 1},   {9, 7, 5, 3},   {9, 8, 8, 1},
                                  {9, 8, 8, 11}, {9, 15, 13, 1}, {5, 70, 29, 5}, {19, 38, 37, 2}};
    FOR_EACH (size, sizes) compare(ctx, type, lane_launch, *size);
}

// The GPU profile's lanes read columns as they lie, and so do its teams' solves.
static void cooperative(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    sample_routines(ctx, COOPERATIVE_SHARE);
    compare(ctx, type, (launch){"cooperative lanes", TLA_LAUNCH_LANE, 32}, (problem_size){37, 9, 2, 3});
    compare(ctx, type, (launch){"a team of 32", TLA_LAUNCH_TEAM, 32}, (problem_size){2, 21, 19, 3});
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(teams), TEST_IN_ALL_TYPES(shared), TEST_IN_ALL_TYPES(lanes),
                               TEST_IN_BOTH_DOUBLES(cooperative)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
