#include "pinned_inputs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"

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

// By turns a column of zeros, a NaN and an infinity.
static double failing(const tla_array *a, int matrix, int row, int col, double entry) {
    const int turn = (matrix + (int)a->cols) % 3;
    if (col != a->cols / 2) return entry;
    return turn == 0 ? 0 : row != a->cols - 1 ? entry : turn == 1 ? NAN : INFINITY;
}

const input_kind input_kinds[] = {{"sound", false, NULL, TLA_MAX_N},
                                  {"ill", true, NULL, 140},
                                  {"tiny", false, tiny, 33},  // processors are slow on subnormals
                                  {"huge", false, huge, 65},
                                  {"graded", false, graded, 33},
                                  {"coarse", false, coarse, 65},
                                  {"sparse", false, sparse, TLA_MAX_N},
                                  {"clustered", false, clustered, 140},
                                  {"failing", false, failing, 140},
                                  {0}};

// Each is {n, rows, k, batch}.
const pinned_size pinned_sizes[] = {
    // Every size that has kernels of its own, then both sides of each panel, leaf, tile and of TLA_EIGH_AUTO's choice.
    {.size = {1, 1, 1, 3}},
    {.size = {2, 3, 2, 3}},
    {.size = {3, 64, 1, 3}},
    {.size = {4, 4, 4, 3}},
    {.size = {5, 11, 2, 19}},
    {.size = {6, 65, 3, 3}},
    {.size = {7, 9, 8, 3}},
    {.size = {8, 63, 1, 3}},
    {.size = {9, 129, 9, 3}},
    {.size = {15, 15, 1, 1}},
    {.size = {16, 128, 5, 2}},
    {.size = {17, 18, 17, 2}},
    {.size = {32, 32, 1, 1}},
    {.size = {33, 200, 35, 1}},
    {.size = {64, 64, 2, 1}, .kind = "sound"},
    {.size = {65, 70, 1, 1}},
    // More than one block, and the inverse's shortcut from n = 256 on.
    {{139, 139, 19, 1}, .family = "lu"},
    {{267, 267, 70, 1}, "lu", "sound"},
    {{139, 139, 19, 1}, .family = "cholesky"},
    {{267, 267, 70, 1}, "cholesky", "sound"},
    {{139, 139, 19, 1}, "gradients", "sound"},
    {{139, 301, 70, 1}, "products", "sound"},
    // A product in spans, and a norm's tree of tiles.
    {{3, 4201, 2, 1}, "products", "sound"},
    {{3, 4201, 1, 1}, "condition", "sound"},
    // Both sides of TLA_QR_SMALL and of TLA_QR_BLOCK columns; wide blocks that turn narrow; a panel too tall to hold.
    {{64, 1024, 1, 1}, "qr", "sound"},
    {{64, 1025, 3, 1}, "qr", "sound"},
    {{32, 2100, 1, 1}, "qr", "sound"},
    {{33, 2100, 2, 1}, "qr", "sound"},
    {{131, 701, 37, 1}, "qr", "sound"},
    {{131, 701, 1, 1}, "qr", "sparse"},
    {{11, 17001, 2, 1}, "qr", "sound"},
    // Up to seven levels of merges, and several blocks of reflectors on the way back.
    {{139, 139, 1, 1}, .family = "eigh"},
    {{267, 267, 1, 1}, "eigh", "sound"},
    {{75, 75, 1, 1}, "svd", "clustered"},
    // Whole blocks of reflectors in Q, and several panels of pivoted QR; more columns than a norm holds at once.
    {{67, 1001, 3, 1}, "pivoted", "sound"},
    {{267, 267, 3, 1}, "condition", "sound"},
    // Several panels, with pairs across their edges.
    {{139, 139, 19, 1}, .family = "ldl"},
    // A step of more pairs than local memory holds.
    {{517, 517, 1, 1}, "jacobi", "sparse"},
    {.size = {0}},
};

static bool names(const char *wanted, const char *name) { return !wanted || strcmp(wanted, name) == 0; }

bool size_serves(const pinned_size *size, const char *family_name, const input_kind *kind) {
    return size->size.n <= kind->max_n && names(size->family, family_name) && names(size->kind, kind->name);
}

static void change_entries(const tla_array *a, const input_kind *kind) {
    for (int m = 0; m < a->batch; m++)
        for (int i = 0; i < a->rows; i++)
            for (int j = 0; j < a->cols; j++) dense_set(a, m, i, j, kind->change(a, m, i, j, dense_get(a, m, i, j)));
}

check_problem pinned_problem(tla_context *host, tla_type type, check_size size, const input_kind *kind) {
    const check_problem p = pose_problem(host, type, size, kind->ill_conditioned);
    if (kind->change) {
        change_entries(problem_input(&p, "general"), kind);
        change_entries(problem_input(&p, "definite"), kind);
        change_entries(problem_input(&p, "indefinite"), kind);
        change_entries(problem_input(&p, "tall"), kind);
    }
    return p;
}
