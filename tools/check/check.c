#include "check.h"

#include <string.h>

#include "trial.h"

enum { RATIO_LIMIT = 30 };  // LAPACK's

// No multiple of a vector or a block, but for the lanes' largest n. Each n <= 32 costs the lanes a compilation.
static const check_size sizes[] = {
    {5, 11, 2, 19}, {37, 70, 1, 3},  {139, 201, 19, 2},  // the quick ones
    {1, 1, 1, 3},   {13, 13, 1, 35}, {32, 130, 5, 9},   {71, 300, 71, 5}, {267, 277, 45, 1},
};
enum { QUICK_SIZES = 3, SIZES = sizeof sizes / sizeof *sizes };

typedef struct {
    const char *name;
    int64_t team;
    tla_launch_shape shape;
    int quick_max_n, max_n;  // a CPU runs a forced team slowly
} launch;

static const launch launches[] = {
    {"team", 0, TLA_LAUNCH_TEAM, TLA_MAX_N, TLA_MAX_N},
    {"lane", 0, TLA_LAUNCH_LANE, TLA_MAX_N, TLA_MAX_N},
    {"shared", 0, TLA_LAUNCH_SHARED, TLA_MAX_N, TLA_MAX_N},
    {"auto", 0, TLA_LAUNCH_AUTO, 0, TLA_MAX_N},
    {"team", 1, TLA_LAUNCH_TEAM, 0, 150},
    {"team", 3, TLA_LAUNCH_TEAM, 40, 80},
    {"team", 32, TLA_LAUNCH_TEAM, 40, 150},
    {"team", 256, TLA_LAUNCH_TEAM, 0, 80},
};

typedef struct {
    const check_plan *plan;
    tla_context *device, *host;
    tla_device_info info;
    int same_bits;
    check_problem problems[2 * SIZES];
    int problem_count;
} checker;

// Only the same bits can keep the bound for ill-conditioned input.
static const char *verdict(const checker *k, const check_case *c, const trial *t) {
    if (reports_failure(t)) return "a sound matrix was reported as failed";
    if (!(c->share <= 1) && (k->same_bits || !c->ill_conditioned)) return "beyond the bound from the CPU back end";
    if (!(c->ratio < RATIO_LIMIT)) return "the residual is too large";
    return k->same_bits && !c->identical ? "not the CPU back end's bits" : NULL;
}

static void run_case(const checker *k, const launch *l, const trial *reference, double reference_ratio) {
    const check_problem *p = reference->problem;
    if (p->size.n > (k->plan->quick ? l->quick_max_n : l->max_n)) return;
    if (l->shape == TLA_LAUNCH_LANE && !has_lanes_at(reference->routine, p->size.n)) return;
    check_case c = {reference->routine->name, l->name, l->team, p->size, .ill_conditioned = p->ill_conditioned};
    const trial t = new_trial(reference->routine, p);
    tla_status status = tla_set_launch_shape(k->device, l->shape);
    if (!status) status = tla_set_team_size(k->device, l->team);
    if (!status) status = run_trial(k->device, &t);
    if (status == TLA_UNSUPPORTED) {
        c.refusal = tla_last_error();
    } else if (status) {
        c.failure = tla_last_error();
    } else {
        c.hash = hash_of_bits(&t);
        c.identical = identical_bits(&t, reference);
        c.ratio = c.identical ? reference_ratio : residual_ratio(&t);
        c.share = c.identical ? 0 : share_of_bound(&t, reference);
        c.failure = verdict(k, &c, &t);
    }
    k->plan->on_case(k->plan->listener, &c);
    free_trial(&t);
}

static tla_status try_routine(const checker *k, const check_routine *r, const check_problem *p) {
    const trial reference = new_trial(r, p);
    const tla_status status = run_trial(k->host, &reference);
    if (!status) {
        const double ratio = residual_ratio(&reference);
        if (k->plan->team) run_case(k, &(launch){"team", k->plan->team, TLA_LAUNCH_TEAM, 40, 150}, &reference, ratio);
        for (size_t i = 0; i < sizeof launches / sizeof *launches && !k->plan->team; i++)
            if (launches[i].team <= (k->plan->forced_teams ? k->info.max_team_size : 0))
                run_case(k, &launches[i], &reference, ratio);
    }
    free_trial(&reference);
    return status;
}

bool is_routine(const char *name) { return routine_named(name) >= 0; }

const char *routine_name(int index) { return routine_at(index) ? routine_at(index)->name : NULL; }

static bool is_wanted(const check_plan *plan, const check_routine *r) {
    if (!plan->routines || !plan->routines[0]) return true;
    for (char *const *name = plan->routines; *name; name++)
        if (strcmp(*name, r->name) == 0) return true;
    return false;
}

static tla_status check_routines(const checker *k) {
    int done = 0, total = 0;
    for (int i = 0; routine_at(i); i++) total += is_wanted(k->plan, routine_at(i));
    for (int i = 0; routine_at(i); i++) {
        if (!is_wanted(k->plan, routine_at(i))) continue;
        for (int p = 0; p < k->problem_count; p++) {
            if (!is_swept_at(routine_at(i), k->problems[p].size.n)) continue;
            const tla_status status = try_routine(k, routine_at(i), &k->problems[p]);
            if (status) return status;
        }
        k->plan->on_routine_end(k->plan->listener, routine_at(i)->name, ++done, total);
    }
    return TLA_OK;
}

tla_status check_device(tla_context *device, const check_plan *plan) {
    checker k = {.plan = plan, .device = device, .info = {.size = sizeof k.info}};
    tla_status status = tla_describe(device, &k.info);
    if (!status) status = tla_set_team_size(device, plan->team);
    if (!status) status = tla_same_bits(device, plan->type, &k.same_bits);
    if (!status) status = tla_open(&k.host, "host");
    if (!status) status = tla_set_launch_shape(k.host, TLA_LAUNCH_TEAM);
    for (int i = 0; !status && i < 2 * (plan->quick ? QUICK_SIZES : SIZES); i++)
        k.problems[k.problem_count++] = pose_problem(k.host, plan->type, sizes[i / 2], i % 2);
    if (!status) status = check_routines(&k);
    for (int i = 0; i < k.problem_count; i++) free_problem(&k.problems[i]);
    if (k.host) tla_close(k.host);
    return status;
}
