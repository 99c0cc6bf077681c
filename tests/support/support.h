// What the test programs share. Call all of it from the main thread.
#ifndef TEAMLA_TEST_SUPPORT_H
#define TEAMLA_TEST_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <teamla/teamla.h>

#include "generators.h"

// Runs the statement with `x` pointing at each element of an array.
#define FOR_EACH(x, array) for (const __typeof__((array)[0]) *(x) = (array); (x) < (array) + COUNT(array); (x)++)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// runner.c

enum { EXIT_SKIPPED = 77 };  // for CTest's SKIP_RETURN_CODE

// The types of a case. Complex kernels cost a driver's compiler as much again, so most cases leave them to the CPU back
// end.
enum {
    IN_FLOAT = 1 << TLA_F32,
    IN_DOUBLE = 1 << TLA_F64,
    IN_COMPLEX_FLOAT = 1 << TLA_C64,
    IN_COMPLEX_DOUBLE = 1 << TLA_C128,
    IN_REAL = IN_FLOAT | IN_DOUBLE,
    IN_COMPLEX = IN_COMPLEX_FLOAT | IN_COMPLEX_DOUBLE,
    COMPLEX_ON_HOST_ALONE = 1 << 8  // unless $TEAMLA_TEST_SEED is "all"
};

typedef struct {
    const char *name;
    void (*run)(tla_context *ctx, tla_type type);
    unsigned types;
} test_case;
#define TEST_IN(types, function) \
    { #function, function, types }
#define TEST(function) TEST_IN(IN_REAL, function)
#define TEST_IN_DOUBLE(function) TEST_IN(IN_DOUBLE, function)
#define TEST_IN_COMPLEX(function) TEST_IN(IN_COMPLEX, function)
#define TEST_IN_BOTH_DOUBLES(function) TEST_IN(IN_DOUBLE | IN_COMPLEX_DOUBLE | COMPLEX_ON_HOST_ALONE, function)
// Sanitizers get only the complex type that fills local memory soonest.
#define TEST_IN_ALL_TYPES(function) \
    TEST_IN(IN_REAL | (SANITIZED ? IN_COMPLEX_DOUBLE : IN_COMPLEX) | COMPLEX_ON_HOST_ALONE, function)

// Runs each case in each of its types on the device that $TEAMLA_DEVICE names, or else on the best OpenCL device, and
// returns main's exit status. A case starts from a fixed seed and the tuned launch, and ends with release_arrays. An
// argument filters by name, as in "lanes_c128". $TEAMLA_TEST_PRECISION, "float" or "highest", keeps to that one.
int run_cases(const test_case *cases, size_t count, int argc, char **argv);

const char *suffix_of(tla_type type);  // "f32", as in the names of cases and of the kernel API

tla_context *open_device(const char *device);  // with NULL, the cases' device, for host arrays too
tla_device_info device_of(tla_context *ctx);
bool keeps_same_bits(tla_context *ctx, tla_type type);

// Says what is being tried, for the message of any failure that follows.
__attribute__((format(printf, 1, 2))) void trying(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void fail_with(const char *format, ...);

#define assert_ok(call) check_status(call, #call)
void check_status(tla_status status, const char *call);

// sample.c: a driver cannot compile every kernel in every way in one run, so $TEAMLA_TEST_SEED draws some. With the
// seed "all", and on the CPU back end, everything is drawn.

enum { LAYOUT_SHARE = 4 };        // for other layouts, in which a driver builds each kernel again
enum { COOPERATIVE_SHARE = 16 };  // for the GPU profile on a CPU; tests that agree on it share their builds

bool draws_all(tla_context *ctx);
// True for one of every `share` indices in a row. Which one moves on with the seed.
bool is_drawn(tla_context *ctx, int64_t index, int64_t share);
bool has_turn(int64_t index, int64_t share);  // the same on the CPU back end too
// For the rest of the case, is_chosen admits one routine in `share`.
void sample_routines(tla_context *ctx, int64_t share);
// Whether a team above 1 should run this routine. On a CPU they are slow to compile, so they get a sample, in double.
bool is_drawn_for_teams(tla_context *ctx, tla_type type, int routine);
// $TEAMLA_TEST_FAMILIES, as in "lu qr", also keeps it to those families, and $TEAMLA_TEST_ROUTINES to those routines.
bool is_chosen(int routine);
bool is_suite_chosen(int suite);  // any of its routines

// generators.c: the tests' own stream of random numbers.

void seed_random(uint64_t seed);
uint64_t random_bits(void);
int64_t random_below(int64_t limit);
double random_uniform(void);                  // in [-1, 1)
double complex random_number(tla_type type);  // each part that the type has is such

// arrays.c: host arrays of any type, which live until release_arrays. Guard words lie before and after each and in
// its padding, and are also the entries of a new one. As reals they are signalling NaNs, which arithmetic changes.

tla_array new_array(tla_type type, int64_t batch, int64_t rows, int64_t cols);
tla_array new_padded_array(tla_type type, int64_t batch, int64_t rows, int64_t cols, int64_t padding);
tla_array new_like(tla_array a);
tla_array new_info(int64_t batch);
tla_array array_of(tla_type type, int64_t batch, int64_t rows, int64_t cols, const double *values);
tla_array complex_array_of(tla_type type, int64_t batch, int64_t rows, int64_t cols, const double complex *values);
// One matrix by columns, in double or complex double. A spare column follows, which OpenBLAS 0.3.21's zgemv may read.
tla_array for_lapack(tla_array a);
tla_array converted(tla_array a, tla_type type);  // a dense copy; a real type takes the real parts
tla_array adjoint_of(tla_array a);                // likewise
tla_array copy_of(tla_array a);

// Views of the same memory.
tla_array matrices_of(tla_array a, int64_t first, int64_t batch);
tla_array block_of(tla_array a, int64_t row, int64_t col, int64_t rows, int64_t cols);

void *address_of(tla_array a, int64_t matrix, int64_t row, int64_t col);
// Each serves any type: what has no place for an imaginary part drops it, and what lacks one has +0.
double get(tla_array a, int64_t matrix, int64_t row, int64_t col);
void put(tla_array a, int64_t matrix, int64_t row, int64_t col, double value);
double complex get_complex(tla_array a, int64_t matrix, int64_t row, int64_t col);
void put_complex(tla_array a, int64_t matrix, int64_t row, int64_t col, double complex value);
void fill(tla_array a, double value);
void assign(tla_array to, tla_array from);  // `from` may have a batch of 1

// to_device copies the array that `a` views, guards and all, into a buffer, and returns that view of the buffer.
// from_device copies the buffer back. On the CPU back end the first returns `a` and the second does nothing.
tla_array to_device(tla_context *ctx, tla_array a);
void from_device(tla_context *ctx, tla_array a);

void assert_guards_intact(void);
void release_arrays(void);  // checks the guards first
void discard_arrays(void);  // does not

tla_lu_factor new_lu_factor(tla_type type, int64_t batch, int64_t n);
tla_cholesky_factor new_cholesky_factor(tla_type type, int64_t batch, int64_t n);
tla_qr_factor new_qr_factor(tla_type type, int64_t batch, int64_t m, int64_t n);

// compare.c. A NaN equals any other here, and fails any bound.

bool same_bits(tla_array a, tla_array b);
void assert_same_bits(const char *what, tla_array actual, tla_array expected);
void assert_values(const char *what, tla_array actual, const double *expected);  // dense; -0 equals 0
void assert_complex_values(const char *what, tla_array actual, const double complex *expected);
void assert_all(const char *what, tla_array actual, double expected);
// Each matrix is within `tolerance` of the expected one, relative to the latter's largest entry.
void assert_close(const char *what, tla_array actual, tla_array expected, double tolerance);
void assert_below(const char *what, double value, double limit);

double largest_of(tla_type type);

// generators.c: matrices from that stream.

tla_array random_array(tla_type type, int64_t batch, int64_t rows, int64_t cols);
// Symmetric or Hermitian, with a dominant positive diagonal: positive definite, and each triangle is well conditioned.
tla_array random_spd(tla_type type, int64_t batch, int64_t n);
tla_array identity(tla_type type, int64_t n);

typedef enum { LOWER, UPPER } triangle;
// A copy with `outside` in the other strict triangle.
tla_array triangle_of(tla_array a, triangle kept, double outside);

typedef enum { CLUSTERED = 1, GEOMETRIC = 3, ARITHMETIC = 4 } spectrum;  // latms's modes
typedef struct {
    char symmetry;  // 'N' general, 'S' symmetric or Hermitian, 'P' positive definite
    spectrum spacing;
    double condition, norm;
    int64_t below, above;  // bandwidths
} latms_recipe;
// One matrix by LAPACK's generator, rounded to the type.
tla_array latms(tla_type type, int64_t rows, int64_t cols, latms_recipe recipe);

// data.c: the public data sets, by their names in the data folder, in double.

bool have_data(void);                                    // if not, it prints why tests are skipped
tla_array read_matrix_market(const char *name);          // "west0067"
tla_array read_complex_matrix_market(const char *name);  // "young1c"
tla_array read_stc(const char *name);  // upper bidiagonal if the name starts with B_, and else symmetric tridiagonal

typedef struct {
    tla_array y, x;                   // a row for each observation
    tla_array estimates, deviations;  // certified; a row for each parameter
    tla_array starts;                 // two columns for a nonlinear set, none for a linear one
} nist_set;
nist_set read_nist(const char *name);  // "Longley"

#endif
