// Usage: host_hashes [--renew] [--real | --complex] [--sample | FAMILY...]
// Compares the host's results with hashes.txt and complex_hashes.txt in kernels/FAMILY/tests, or writes those files
// anew. A line holds a routine, a kind of input, and its hashes in float and in double. Every launch shape must give
// the same. For a slow build, --sample takes one family in four, which $TEAMLA_TEST_SEED draws.
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"
#include "trial.h"

enum { MOST_ROUTINES = 32, LINE = 128 };

static tla_context *host;
static int failures;

// The inputs. Between them they reach every branch that orders arithmetic.

typedef struct {
    const char *name;
    bool ill_conditioned;
    // What each part of an entry of the matrices becomes; NULL leaves them.
    double (*change)(const tla_array *a, int matrix, int row, int col, double entry);
    int max_n;
} input_kind;

static int top_exponent(const tla_array *a) { return a->type == TLA_F32 ? FLT_MAX_EXP : DBL_MAX_EXP; }

// Squares underflow, and the small entries are subnormal.
static double tiny(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)matrix, (void)row, (void)col;
    return ldexp(entry, 8 - top_exponent(a));
}

// Squares overflow.
static double huge(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)matrix, (void)row, (void)col;
    return ldexp(entry, top_exponent(a) - 12);
}

// Some columns need scaling, and others in the same panel do not.
static double graded(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)matrix;
    return ldexp(entry, (row % 5 + col % 5 - 4) * top_exponent(a) / 10);
}

// Pivots tie, and zeros have both signs.
static double coarse(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)a, (void)matrix;
    return row == col ? round(entry) : copysign(fmod(round(entry * 4096), 2), entry) / 2;
}

// Reflectors are identities, rotations are skipped, and merges deflate.
static double sparse(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)matrix;
    return row == col || row + col == a->cols - 1 ? entry : 0;
}

// Wilkinson's matrices, glued: their eigenvalues come in clusters, which merges rotate into each other.
static double clustered(const tla_array *a, int matrix, int row, int col, double entry) {
    (void)a, (void)matrix, (void)entry;
    if (abs(row - col) != 1) return row == col ? 2 + abs(row % 21 - 10) : 0;
    return (row + col) % 42 == 41 ? 0x1p-20 : 1;
}

// In rotation a column of zeros, a NaN and an infinity.
static double failing(const tla_array *a, int matrix, int row, int col, double entry) {
    const int fault = (matrix + (int)a->cols) % 3;
    if (col != a->cols / 2) return entry;
    return fault == 0 ? 0 : row != a->cols - 1 ? entry : fault == 1 ? NAN : INFINITY;
}

static const input_kind input_kinds[] = {{"sound", false, NULL, TLA_MAX_N},
                                         {"ill", true, NULL, 140},
                                         {"tiny", false, tiny, 33},  // processors are slow on subnormals
                                         {"huge", false, huge, 65},
                                         {"graded", false, graded, 33},
                                         {"coarse", false, coarse, 65},
                                         {"sparse", false, sparse, TLA_MAX_N},
                                         {"clustered", false, clustered, 140},
                                         {"failing", false, failing, 140},
                                         {0}};

// Each is {n, rows, k, batch}: every size that has kernels of its own, then both sides of each panel, leaf, tile and of
// TLA_EIGH_AUTO's choice.
// clang-format off
static const pinned_size common_sizes[] = {
    {{1, 1, 1, 3}}, {{2, 3, 2, 3}}, {{3, 64, 1, 3}}, {{4, 4, 4, 3}}, {{5, 11, 2, 19}}, {{6, 65, 3, 3}}, {{7, 9, 8, 3}},
    {{8, 63, 1, 3}}, {{9, 129, 9, 3}}, {{15, 15, 1, 1}}, {{16, 128, 5, 2}}, {{17, 18, 17, 2}}, {{32, 32, 1, 1}},
    {{33, 200, 35, 1}}, {{64, 64, 2, 1}, "sound"}, {{65, 70, 1, 1}}, {{0}}};
// clang-format on

static void change_entries(const tla_array *whole, const input_kind *kind) {
    FOR_PARTS (*whole, part) {
        const tla_array a = dense_part(*whole, part);
        FOR_ENTRIES (a, m, i, j)
            dense_set(&a, m, i, j, kind->change(&a, (int)m, (int)i, (int)j, dense_get(&a, m, i, j)));
    }
}

static check_problem pinned_problem(tla_type type, check_size size, const input_kind *kind) {
    const check_problem p = pose_problem(host, type, size, kind->ill_conditioned);
    if (kind->change) {
        change_entries(problem_input(&p, "general"), kind);
        change_entries(problem_input(&p, "definite"), kind);
        change_entries(problem_input(&p, "indefinite"), kind);
        change_entries(problem_input(&p, "tall"), kind);
    }
    return p;
}

// The hashes

typedef struct {
    const char *option, *file;
    tla_type types[2];
} field;

static const field fields[] = {
    {"--real", "hashes.txt", {TLA_F32, TLA_F64}}, {"--complex", "complex_hashes.txt", {TLA_C64, TLA_C128}}, {0}};

static void require(tla_status status) {
    if (status) errx(EXIT_FAILURE, "%s", tla_last_error());
}

static uint64_t hash_in_shape(const check_routine *r, const check_problem *p, tla_launch_shape shape) {
    const trial t = new_trial(r, p);
    require(tla_set_launch_shape(host, shape));
    require(run_trial(host, &t));
    const uint64_t hash = hash_of_bits(&t);
    free_trial(&t);
    return hash;
}

static uint64_t hash_of_routine(const check_routine *r, const check_problem *p, const input_kind *kind) {
    const uint64_t hash = hash_in_shape(r, p, TLA_LAUNCH_TEAM);
    const bool lanes_differ = has_lanes_at(r, p->size.n) && hash_in_shape(r, p, TLA_LAUNCH_LANE) != hash;
    if (lanes_differ || hash_in_shape(r, p, TLA_LAUNCH_SHARED) != hash) {
        warnx("%s of %s input, %d x %d in %s: the %s shape's bits are not the team's", r->name, kind->name,
              p->size.rows, p->size.n, precision_name(p->type), lanes_differ ? "lane" : "shared");
        failures++;
    }
    return hash;
}

// Complex arithmetic costs four times as much, so beyond a panel it gets only what was chosen for a reason.
static bool is_pinned(const pinned_size *s, const input_kind *kind, tla_type type) {
    if (s->size.n > kind->max_n || (s->kind && strcmp(s->kind, kind->name) != 0)) return false;
    if (!is_complex(type) || s->size.n <= 17) return true;
    return s->size.n <= 140 && (s->kind || kind == input_kinds);
}

// Extends each routine's hash by these sizes.
static void hash_sizes(const check_routine *routines, const pinned_size *sizes, const input_kind *kind, tla_type type,
                       uint64_t *hashes) {
    for (const pinned_size *s = sizes; s && s->size.n; s++) {
        if (!is_pinned(s, kind, type)) continue;
        const check_problem p = pinned_problem(type, s->size, kind);
        for (int i = 0; routines[i].name; i++) hashes[i] = hashes[i] * 31 + hash_of_routine(&routines[i], &p, kind);
        free_problem(&p);
    }
}

static void compare_line(FILE *file, const char *line) {
    char pinned[LINE] = "";
    rewind(file);
    while (fgets(pinned, sizeof pinned, file))
        if (strcmp(pinned, line) == 0) return;
    fprintf(stderr, "not the pinned bits: %s", line);
    failures++;
}

static void pin_suite(const check_suite *suite, const input_kind *kind, const field *numbers, FILE *file, bool renew) {
    uint64_t hashes[2][MOST_ROUTINES] = {{0}};
    for (int i = 0; i < 2; i++) {
        hash_sizes(suite->routines, common_sizes, kind, numbers->types[i], hashes[i]);
        hash_sizes(suite->routines, suite->sizes, kind, numbers->types[i], hashes[i]);
    }
    for (int i = 0; suite->routines[i].name; i++) {
        char line[LINE];
        snprintf(line, sizeof line, "%-24s %-10s %016" PRIx64 " %016" PRIx64 "\n", suite->routines[i].name, kind->name,
                 hashes[0][i], hashes[1][i]);
        if (renew)
            fputs(line, file);
        else
            compare_line(file, line);
    }
}

static void pin_family(const check_family *f, const field *numbers, bool renew) {
    char path[sizeof KERNELS + LINE];
    snprintf(path, sizeof path, KERNELS "/%s/tests/%s", f->name, numbers->file);
    FILE *file = fopen(path, renew ? "w" : "r");
    if (!file) err(EXIT_FAILURE, "%s", path);
    for (const check_suite *suite = f->suites; suite->routines; suite++)
        for (const input_kind *kind = input_kinds; kind->name; kind++) pin_suite(suite, kind, numbers, file, renew);
    if (fclose(file)) err(EXIT_FAILURE, "%s", path);
}

static const check_family *family_named(const char *name) {
    for (const check_family *f = families; f->name; f++)
        if (strcmp(f->name, name) == 0) return f;
    errx(EXIT_FAILURE, "no family is named %s; the names are those of the folders in " KERNELS, name);
}

int main(int argc, char **argv) {
    const bool renew = argc > 1 && strcmp(argv[1], "--renew") == 0;
    char **names = argv + 1 + renew;
    const field *only = NULL;
    for (const field *numbers = fields; numbers->option && *names; numbers++)
        if (strcmp(*names, numbers->option) == 0) only = numbers;
    if (only) names++;
    const bool samples = *names && strcmp(*names, "--sample") == 0;
    names += samples;
    const char *seed = getenv("TEAMLA_TEST_SEED");
    const long share = samples && seed && strcmp(seed, "all") != 0 ? 4 : 1, first = seed ? strtol(seed, NULL, 10) : 0;
    require(tla_open(&host, "host"));
    for (const field *numbers = fields; numbers->option; numbers++) {
        if (only && numbers != only) continue;
        for (const check_family *f = families; f->name && !*names; f++)
            if ((f - families + first + (numbers - fields)) % share == 0) pin_family(f, numbers, renew);
        for (char **name = names; *name; name++) pin_family(family_named(*name), numbers, renew);
    }
    tla_close(host);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
