#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "registry.h"
#include "support.h"

static tla_context *sampled;
static int64_t routine_share = 1;

bool draws_all(tla_context *ctx) {
    const char *seed = getenv("TEAMLA_TEST_SEED");
    return !ctx || device_of(ctx).kind == TLA_DEVICE_HOST || (seed && strcmp(seed, "all") == 0);
}

bool has_turn(int64_t index, int64_t share) {
    const char *seed = getenv("TEAMLA_TEST_SEED");
    return (seed && strcmp(seed, "all") == 0) || (index + (seed ? strtoll(seed, NULL, 10) : 0)) % share == 0;
}

bool is_drawn(tla_context *ctx, int64_t index, int64_t share) { return draws_all(ctx) || has_turn(index, share); }

void sample_routines(tla_context *ctx, int64_t share) {
    sampled = ctx;
    routine_share = share;
}

bool is_drawn_for_teams(tla_context *ctx, tla_type type, int routine) {
    return device_of(ctx).kind != TLA_DEVICE_CPU || (type == TLA_F64 && is_drawn(ctx, routine, COOPERATIVE_SHARE));
}

static bool has_word(const char *words, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

static const char *name_of_routine(int routine) { return routine_at(routine)->name; }

// True also if the variable is not set.
static bool is_named_in(const char *variable, const char *(*name_of)(int routine), int routine) {
    const char *names = getenv(variable);
    if (!names || has_word(names, name_of(routine))) return true;
    for (int other = 0; other < routine_count(); other++)
        if (has_word(names, name_of(other))) return false;
    errx(EXIT_FAILURE, "%s has no name that the registry knows: %s", variable, names);
}

bool is_chosen(int routine) {
    return is_named_in("TEAMLA_TEST_FAMILIES", family_of, routine) &&
           is_named_in("TEAMLA_TEST_ROUTINES", name_of_routine, routine) && is_drawn(sampled, routine, routine_share);
}

bool is_suite_chosen(int suite) {
    for (int routine = 0; routine < routine_count(); routine++)
        if (suite_of(routine) == suite && is_chosen(routine)) return true;
    return false;
}
