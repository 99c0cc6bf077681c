// Every routine is registered once, in its family's check.c. `teamla check` and all the tests that loop over routines
// read this: the hashes, the robustness tests, the launch shapes, the scaling property and the kernel API's forms.
#ifndef TEAMLA_TOOLS_REGISTRY_H
#define TEAMLA_TOOLS_REGISTRY_H

#include <stdbool.h>
#include <teamla/teamla.h>

#include "../../host/core/description.h"
#include "check.h"

enum { MOST_PARAMETERS = 12 };

// A parameter's role. The bits of description.h come from the library, and so do those marked *.
enum {
    IN = READS,  // a registration adds it to an output that its call's mode adds into
    OUT = WRITES,
    INTEGRAL = 1 << 8,  // *
    INFO = 1 << 9,      // *
    PIVOTS = 1 << 10,
    PICKS = 1 << 11,
    DOMINANT = 1 << 12,    // a random one needs a large positive diagonal
    PAIRED = 1 << 13,      // a random one needs zeros between the 2 x 2 blocks on its diagonal
    FACTORISED = 1 << 14,  // any entry of it that is not finite makes `info` positive
    LOGARITHM = 1 << 15,   // a constant is added to it where other results scale
    NOISE = 1 << 16,       // it measures rounding errors, and so does not scale
    SENSITIVE = 1 << 17,   // it magnifies the rounding of subnormals, as the vectors of close eigenvalues do
    ANY_COLS = 1 << 18,    // it alone has k columns, and the tests take n of them

    // Where the kernel API differs.
    FORM_REQUIRED = 1 << 19,    // it is not optional
    FORM_APART = 1 << 20,       // it replaces no input
    FORM_OVERWRITES = 1 << 21,  // this input is overwritten
    FORM_TRANSPOSES = 1 << 22   // the form is given its transpose
};

// Where in a matrix an element of its bands or blocks belongs. In a corner, the row is outside the matrix.
typedef struct {
    int64_t row, col;
} entry_place;
typedef entry_place placement(const teamla_sizes *sizes, int64_t row, int64_t col);

typedef struct {
    const char *name;  // as in teamla.h
    // Where an input comes from: one of generators.h's inputs, as in "tall", or another routine's output, as in
    // "lu:f->piv". A final ' transposes it, and a final * takes k of its columns, over and over. An optional input
    // without a source is left out.
    const char *source;
    unsigned role;
    placement *place;  // NULL if it is dense

    // The registry fills in the rest, from the library's description.
    const teamla_dimension *rows, *cols;
    teamla_element element;
    const char *replaces;  // the input that an output may be
    char shape[3];         // which size the rows and columns are in the tests: 'm', 'n', 'k', 'r', a digit, or '?'
} parameter;

// How the tests pose a problem whose matrix has entries only near its diagonal.
typedef struct {
    teamla_sizes (*sizes)(teamla_sizes in_tests);  // the library's, whose m and r tell the widths
    // Changes a dense source so that its bands alone make a sound matrix.
    void (*adapt)(const tla_array *a, const teamla_sizes *sizes);
    bool hermitian;  // each element also stands for its mirror image
} check_banding;

struct answer;

typedef struct {
    const char *name;      // in `teamla check`
    const char *function;  // of the host API
    // The operands are in the order of `parameters`, with NULL for one that is left out.
    tla_status (*call)(tla_context *ctx, const tla_array *const *operands);
    // The residual over the size of its terms. A sound routine keeps it to a few roundings.
    long double (*residual)(const struct answer *r);
    parameter parameters[MOST_PARAMETERS];

    // The call in a user's kernel, if there is one. It may use `team`, `work`, the sizes m, n and k, r as `picks` or
    // `width`, and each parameter by its name, where f->a is f_a. The tests define TEAM, FORM, LANE, MAKE and IS_REAL.
    const char *team_form, *lane_form;
    const char *work;       // the elements that those need at `work`, from the sizes
    int most_lane_n;        // of the one-thread form, if that is less than TLA_LANE_MAX_N; or 0
    const char *lane_work;  // in place of `work` for that form; or NULL

    const check_banding *banding;  // NULL for dense matrices
    // In place of `call`, for a function that is told the widths.
    tla_status (*call_with_widths)(tla_context *ctx, const tla_array *const *operands, int64_t below, int64_t above);

    // The bound on the difference from the host, over eps. NULL: 50 n times each output's largest entry.
    long double (*bound)(const struct answer *r);
    int most_n;     // beyond which the sweeps over sizes leave it out, since it is slow and takes no new path; or 0
    int slack;      // how many times a factorisation's residual LAPACK's tests allow it; 0 for once
    int notes;      // bits of `info` that are no failure
    bool any_size;  // n may exceed TLA_MAX_N
    bool wide;      // its sources are transposed, so that the library's m and n are the tests' n and m
    bool rescales;  // it overflows only if its result does

    bool mixes_degrees;  // its result is a sum of terms that scale differently, so only its own tests scale it

    // From the library's description.
    bool tall;  // m < n is refused
    double (*flops)(const teamla_sizes *sizes);
} check_routine;

typedef struct {
    check_size size;
    const char *kind;  // of input, as tests/check/host_hashes.c names them; NULL for all
} pinned_size;

// Routines whose bits are pinned at the same sizes. The kernel API's tests compile a suite at a time.
typedef struct {
    check_routine *routines;
    const pinned_size *sizes;  // beside those that all routines get; or NULL
} check_suite;

// kernels/NAME/check.c defines the suites as NAME_checks, and the build finds it. Every list ends with zeros.
typedef struct {
    const char *name;
    const check_suite *suites;
} check_family;
extern const check_family families[];

static inline bool is_left_out(const parameter *p) { return (p->role & (OPTIONAL | OUT)) == OPTIONAL && !p->source; }
static inline bool is_swept_at(const check_routine *r, int64_t n) { return !r->most_n || n <= r->most_n; }
static inline bool has_lanes_at(const check_routine *r, int64_t n) { return n <= TLA_LANE_MAX_N || r->banding; }

static inline entry_place place_of(const parameter *p, const teamla_sizes *sizes, int64_t row, int64_t col) {
    return p->place ? p->place(sizes, row, col) : (entry_place){row, col};
}
static inline bool is_corner(entry_place place, int64_t n) { return place.row < 0 || place.row >= n; }

// Routines and suites are numbered from 0, family by family.
int routine_count(void);
const check_routine *routine_at(int index);  // NULL after the last
int suite_of(int index);
const char *family_of(int index);
int routine_named(const char *name);                            // -1 if there is none
int parameter_named(const check_routine *r, const char *name);  // likewise
// The library's sizes for an operand, where the tests have these.
teamla_sizes sizes_in_tests(const check_routine *r, const parameter *p, teamla_sizes s);
// The routine that a source such as "lu:f->a" names, or NULL.
const check_routine *maker_of(const char *source);

#endif
