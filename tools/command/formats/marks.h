// Points and commas in a table's numbers, each of which is the decimal mark somewhere and groups thousands elsewhere.
#ifndef TEAMLA_COMMAND_MARKS_H
#define TEAMLA_COMMAND_MARKS_H

#include "source.h"

// What the cells so far have shown. Start with zeros.
typedef struct {
    char mark;       // the point or the comma, once one is seen
    bool decimal;    // in some cell it cannot be grouping thousands
    int64_t line;    // where it was first seen
    char first[41];  // and in which cell
} marks;

// Whether the cell is a number with either decimal mark.
bool is_numeric(const char *cell);
// Whether a line with commas could also be one number, such as 1,5 or 1,234.5.
bool could_be_one_number(const char *line);

// The cell may be changed.
bool parse_cell(source *from, marks *seen, char *cell, double *value);
// After the last cell: refuses a mark that may have been grouping thousands throughout.
bool check_marks(source *from, const marks *seen, char separator);

#endif
