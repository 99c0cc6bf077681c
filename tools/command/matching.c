// The Hungarian method for the assignment problem. An entry costs the halvings by which it is scaled below 1, and the
// exponents are the dual variables. The entries so matched have the largest product, in whatever units.
#include "scaling.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "entry.h"

enum { NONE = -1 };

typedef struct {
    int exponent, row;  // the row that it is matched with
    // In one search: the cheapest path to it, the column before it on that path, and whether that is final.
    int distance, previous;
    bool settled;
} column;

typedef struct {
    const tla_array *a;
    int64_t m;
    int n, *row_exponents;
    int *halved;  // for each column, the row whose entry counts as half its size, or NONE
    column *columns;
} matching;

// Extends the paths through `row`, which is matched with column `via`. Returns the nearest open column, or NONE.
static int extend_paths(const matching *s, int row, int via) {
    const int start = via == NONE ? 0 : s->columns[via].distance;
    int nearest = NONE, least = INT_MAX;
    for (int col = 0; col < s->n; col++) {
        column *c = &s->columns[col];
        if (c->settled) continue;
        const double entry = size_at(s->a, s->m, row, col);
        if (entry != 0 && isfinite(entry)) {
            const int exponent = ilogb(entry) - (s->halved[col] == row) + s->row_exponents[row] + c->exponent;
            const int distance = start - exponent;
            if (distance < c->distance) *c = (column){c->exponent, c->row, distance, via, false};
        }
        // A free column ends the search, so it wins a tie.
        if (c->distance < least || (c->distance == least && nearest != NONE && c->row == NONE)) {
            nearest = col;
            least = c->distance;
        }
    }
    return nearest;
}

// Dijkstra's search for a free column. Without one, the zeros alone make the matrix singular.
static bool match_row(const matching *s, int row) {
    column *columns = s->columns;
    for (int col = 0; col < s->n; col++)
        columns[col] = (column){columns[col].exponent, columns[col].row, INT_MAX, NONE, false};
    int end = extend_paths(s, row, NONE);
    for (; end != NONE && columns[end].row != NONE; end = extend_paths(s, columns[end].row, end))
        columns[end].settled = true;
    if (end == NONE) return false;

    const int length = columns[end].distance;
    s->row_exponents[row] += length;
    for (column *c = columns; c < columns + s->n; c++) {
        if (!c->settled) continue;
        s->row_exponents[c->row] += length - c->distance;
        c->exponent -= length - c->distance;
    }
    for (int col = end; col != NONE; col = columns[col].previous)
        columns[col].row = columns[col].previous == NONE ? row : columns[columns[col].previous].row;
    return true;
}

static void match_rows(const matching *s) {
    for (int col = 0; col < s->n; col++) s->columns[col].row = NONE;
    for (int row = 0; row < s->n && match_row(s, row);) row++;
}

void match_exponents(const tla_array *a, int64_t m, bool dominant, const tla_array *rows, const tla_array *cols) {
    const int n = (int)a->rows;
    const matching s = {a, m, n, allocate(n, sizeof(int)), allocate(n, sizeof(int)), allocate(n, sizeof(column))};
    for (int i = 0; i < n; i++) {
        s.row_exponents[i] = (int)dense_get(rows, m, i, 0);
        s.columns[i].exponent = (int)dense_get(cols, m, i, 0);
        s.halved[i] = NONE;
    }
    match_rows(&s);
    if (dominant) {
        for (int col = 0; col < n; col++) s.halved[col] = s.columns[col].row;
        match_rows(&s);
    }
    for (int i = 0; i < n; i++) {
        dense_set(rows, m, i, 0, s.row_exponents[i]);
        dense_set(cols, m, i, 0, s.columns[i].exponent);
    }
    free(s.row_exponents);
    free(s.halved);
    free(s.columns);
}
