// What the library tells of its public routines: their arrays and their cost. The project's tools and its Python
// package read this in place of lists of their own. It is not installed, and may change in any release.
#ifndef TEAMLA_CORE_DESCRIPTION_H
#define TEAMLA_CORE_DESCRIPTION_H

#include <stdbool.h>
#include <teamla/teamla.h>

// A call's sizes. Where no operand gives them, m is n, and k and r are 0.
typedef struct {
    int64_t batch, m, n, k, r;
} teamla_sizes;

// A dimension is one of those sizes, or follows from them, or is the same in every call.
typedef enum { SIZE_M, SIZE_N, SIZE_K, SIZE_R, DERIVED_SIZE, CONSTANT_SIZE } teamla_size_kind;

// An operand's rows or columns.
typedef struct {
    const char *name;  // such as "n", "min(m, n)" or "1"
    int64_t (*of)(const teamla_sizes *sizes);
    teamla_size_kind kind;
} teamla_dimension;

// What a routine does with an operand.
enum {
    READS = 1,
    WRITES = 2,
    UPDATES = READS | WRITES,
    OPTIONAL = 4,      // it may be NULL
    TALL = 8,          // it has at least as many rows as columns
    PACKED = 16,       // a column whose entries the kernel needs side by side; the runtime sees to that
    APART = 32,        // the kernel cannot write it over the input that it replaces; likewise
    TEMPORARY = 64,    // it is no argument: the runtime supplies one for each slot
    SCRATCHED = 128,   // between stages: only some of it is a result, and the rest differs from device to device
    CPU_PROFILE = 256  // a temporary that the GPU profile does without
};

// What an operand holds. Eigenvalues, norms and the like are reals whatever the matrices' entries are.
typedef enum { ENTRIES, REALS, INTEGERS } teamla_element;

static inline bool is_complex(int64_t type) { return type == TLA_C64 || type == TLA_C128; }
static inline tla_type real_type(int64_t type) {
    return type == TLA_C64 ? TLA_F32 : type == TLA_C128 ? TLA_F64 : (tla_type)type;
}

static inline tla_type element_type(teamla_element element, tla_type entries) {
    return element == INTEGERS ? TLA_I32 : element == REALS ? real_type(entries) : entries;
}

typedef struct {
    const char *name;  // as in teamla.h, such as "b" or "f->piv"
    const teamla_dimension *rows, *cols;
    unsigned role;
    teamla_element element;
    unsigned replaces;                           // a bit for the input that this output may be in place of
    int conjugating_mode;                        // what the mode gains if it is a complex tla_adjoint; 0 refuses one
    int64_t (*size)(const teamla_sizes *sizes);  // the elements of a temporary that has no shape
    // For a matrix that is stored by its bands or blocks: whether this element lies on its diagonal.
    bool (*is_on_diagonal)(const teamla_sizes *sizes, int64_t row, int64_t col);
} teamla_parameter;

enum { MOST_ARGUMENTS = 9 };

typedef struct {
    int count;  // of its arrays; 0 if there is no such routine
    // In the order of the function's arguments, with a struct's members in theirs. An output that a mode may add to, as
    // matmul's, is described for TLA_SET.
    teamla_parameter arguments[MOST_ARGUMENTS];
    // For one matrix: the leading terms of LAPACK's count where it has one, whichever method runs.
    double (*flops)(const teamla_sizes *sizes);
    teamla_sizes (*conformed)(teamla_sizes sizes);  // the nearest sizes that it takes; null if it takes any
} teamla_description;

// `name` is that of a function in teamla.h, such as "tla_lu_solve".
TLA_API teamla_description teamla_describe(const char *name);

#endif
