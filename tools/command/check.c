// teamla check: picks the devices and prints what tools/check finds.
#include "check.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "console.h"
#include "dense.h"
#include "json.h"
#include "listing.h"

// What one routine's cases came to.
typedef struct {
    int cases, identical, failures, refusals;
    double ratio[2], share[2];  // the worst for well- and for ill-conditioned input
} tally;

typedef struct {
    const options *options;
    char activity[32];
    tally routine;
    int devices, cases, failures, refusals;
} listener;

// Of the table's first column.
static int name_width(const options *o) {
    size_t width = 24;
    for (int i = 0;; i++) {
        const char *name = o->operands[0] ? o->operands[i] : routine_name(i);
        if (!name) return (int)width;
        if (strlen(name) > width) width = strlen(name);
    }
}

static void json_case(const check_case *c) {
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, c->hash);
    json_open(NULL, '{');
    json_string("routine", c->routine);
    json_string("launch", c->launch);
    json_integer("team", c->team);
    json_integer("n", c->size.n);
    json_integer("rows", c->size.rows);
    json_integer("k", c->size.k);
    json_integer("batch", c->size.batch);
    json_boolean("ill_conditioned", c->ill_conditioned);
    if (c->refusal) {
        json_string("refusal", c->refusal);
    } else {
        json_number("residual_ratio", c->ratio, 4);
        json_number("share_of_bound", c->share, 4);
        json_boolean("identical", c->identical);
        json_string("hash", hash);
        json_boolean("passed", !c->failure);
    }
    if (c->failure) json_string("failure", c->failure);
    json_close('}');
}

static void print_case(const check_case *c, const char *outcome, const char *cause) {
    hide_progress();
    printf("  %s %s, %s launch", outcome, c->routine, c->launch);
    if (c->team) printf(" of %" PRId64, c->team);
    printf(", n = %d, k = %d, batch %d, %s-conditioned: %s\n", c->size.n, c->size.k, c->size.batch,
           c->ill_conditioned ? "ill" : "well", cause);
}

static void on_case(void *data, const check_case *c) {
    enum { FAILURES_SHOWN = 3 };  // for each routine
    listener *l = data;
    tally *t = &l->routine;
    t->cases += !c->refusal;
    t->refusals += c->refusal != NULL;
    t->identical += c->identical;
    t->failures += c->failure != NULL;
    t->ratio[c->ill_conditioned] = (double)worse(t->ratio[c->ill_conditioned], c->ratio);
    t->share[c->ill_conditioned] = (double)worse(t->share[c->ill_conditioned], c->share);
    if (l->options->json)
        json_case(c);
    else if (c->failure && t->failures <= FAILURES_SHOWN)
        print_case(c, "FAILED", c->failure);
    else if (c->refusal && t->refusals == 1)
        print_case(c, "skipped", c->refusal);
}

static void on_routine_end(void *data, const char *routine, int done, int total) {
    listener *l = data;
    const tally t = l->routine;
    hide_progress();
    if (!l->options->json && t.cases > 0)
        printf("  %-*s %8.2g %8.2g  %8.2g %8.2g  %4d/%-4d  %s\n", name_width(l->options), routine, t.ratio[0],
               t.ratio[1], t.share[0], t.share[1], t.identical, t.cases, t.failures ? "FAILED" : "ok");
    fflush(stdout);
    l->cases += t.cases;
    l->failures += t.failures;
    l->refusals += t.refusals;
    l->routine = (tally){0};
    show_progress(l->activity, done, total);
}

static const char *json_key(tla_type type) {
    return type == TLA_C64 ? "complex_float" : type == TLA_C128 ? "complex_double" : precision_name(type);
}

// The quick check takes the complex types only when asked, as they take a driver longer to compile than the real ones.
static bool is_checked(const options *o, const tla_device_info *info, tla_type type) {
    if (is_complex(type) ? o->quick && !o->only_complex : o->only_complex) return false;
    return real_type(type) == TLA_F32 ? !o->skip_float : o->type == TLA_F64 && info->has_f64;
}

static void check_precision(listener *l, tla_context *ctx, const tla_device_info *info, tla_type type) {
    const options *o = l->options;
    int same_bits;
    snprintf(l->activity, sizeof l->activity, "checking %s", precision_name(type));
    show_progress(l->activity, 0, 0);
    require(tla_same_bits(ctx, type, &same_bits));
    hide_progress();
    if (o->json) {
        json_open(json_key(type), '{');
        json_boolean("same_bits", same_bits);
        json_open("cases", '[');
    } else {
        printf("%s%s, %s: %s\n", info->name, cuda_suffix(info), precision_name(type),
               same_bits ? "must give the CPU back end's bits" : "its arithmetic is not IEEE's, so bits may differ");
        printf("  %-*s %17s  %17s\n", name_width(o), "", "residual ratio", "share of bound");
        printf("  %-*s %8s %8s  %8s %8s  %s\n", name_width(o), "routine", "well", "ill", "well", "ill", "identical");
    }
    fflush(stdout);
    show_progress(l->activity, 0, 0);
    // A forced team makes a CPU build the GPU's code, which takes PoCL minutes for some routines.
    const bool forced_teams = !o->quick || info->kind != TLA_DEVICE_CPU;
    const check_plan plan = {type, o->quick, forced_teams, o->team, o->operands, l, on_case, on_routine_end};
    require(check_device(ctx, &plan));
    hide_progress();
    if (o->json) {
        json_close(']');
        json_close('}');
    } else {
        putchar('\n');
    }
}

static void check_named_device(listener *l, const char *name) {
    const options *o = l->options;
    tla_device_info info;
    tla_context *ctx = open_device(name, o->team, &info);
    if (l->devices++ == 0 && o->json) {  // only now, so that a refused request prints nothing
        json_open(NULL, '{');
        json_open("devices", '[');
    }
    if (o->json) {
        json_open(NULL, '{');
        json_device(&info);
    }
    static const tla_type types[] = {TLA_F64, TLA_F32, TLA_C128, TLA_C64};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (is_checked(o, &info, types[i])) check_precision(l, ctx, &info, types[i]);
    if (o->json)
        json_close('}');
    else if (!info.has_f64)
        printf("%s, double: skipped, as the device has no double precision\n\n", info.name);
    tla_close(ctx);
}

// One that is listed may still be unavailable, or lack a compiler.
static bool can_be_opened(const char *name) {
    tla_context *ctx;
    const bool refused = tla_open(&ctx, name) == TLA_NO_DEVICE;
    if (refused) warnx("skipped: %s", tla_last_error());
    tla_close(ctx);
    return !refused;
}

// With --team, only those that can run such a team.
static void check_every_device(listener *l) {
    int64_t count;
    require(tla_device_count(&count));
    for (int64_t i = 0; i < count; i++) {
        tla_device_info info = {.size = sizeof info};
        char index[24];
        snprintf(index, sizeof index, "%" PRId64, i);
        require(tla_describe_device(i, &info));
        if (l->options->team <= info.max_team_size && can_be_opened(index)) check_named_device(l, index);
    }
    if (l->devices == 0) quit(STATUS_BAD_INPUT, "no device can run a team of %" PRId64, l->options->team);
}

static int list_routines(const options *o) {
    if (o->json) {
        json_open(NULL, '{');
        json_open("routines", '[');
    }
    for (int i = 0; routine_name(i); i++) o->json ? json_string(NULL, routine_name(i)) : (void)puts(routine_name(i));
    if (o->json) {
        json_close(']');
        json_close('}');
    }
    return EXIT_SUCCESS;
}

int run_check(const options *o) {
    if (o->list) return list_routines(o);
    listener l = {.options = o};
    const double start = seconds_now();
    for (char *const *name = o->operands; *name; name++)
        if (!is_routine(*name)) quit(STATUS_BAD_INPUT, "unknown routine '%s': use a name that check prints", *name);
    if (o->device && *o->device)
        check_named_device(&l, o->device);
    else
        check_every_device(&l);
    const bool passed = l.cases > 0 && l.failures == 0;
    if (o->json) {
        json_close(']');
        json_integer("case_count", l.cases);
        json_integer("failure_count", l.failures);
        json_integer("refusal_count", l.refusals);
        json_number("seconds", seconds_now() - start, 4);
        json_boolean("passed", passed);
        json_close('}');
    } else {
        printf("%d cases ran, %d failed, %d were skipped, in %.1f s\n", l.cases, l.failures, l.refusals,
               seconds_now() - start);
    }
    return passed ? EXIT_SUCCESS : STATUS_FAILED;
}
