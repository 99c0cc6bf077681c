// Splits a table's text into rows of cells, with libcsv.
#ifndef TEAMLA_COMMAND_ROWS_H
#define TEAMLA_COMMAND_ROWS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *text;
    int64_t line;
} place;

// One row at a time. Set the first two members and zero the rest; `next` may be set again, to go back.
typedef struct {
    char separator;  // a space stands for any run of spaces
    place next;

    place start;
    char **cells;  // without their quotes and padding
    int64_t count, capacity;
    int64_t first, end;  // the cells outside this range are empty
    bool open;           // the text ended within quotes
} table_row;

// Moves to the next row that is not empty. Returns false at the end of the text.
bool next_row(table_row *r);
void free_row(table_row *r);

static inline int64_t width_of(const table_row *r) { return r->end - r->first; }

#endif
