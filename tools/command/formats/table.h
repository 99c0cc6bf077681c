// The stages of reading a plain table.
#ifndef TEAMLA_COMMAND_TABLE_H
#define TEAMLA_COMMAND_TABLE_H

#include "formats.h"

// text.c: a table's text, made uniform.

// The whole file, in which every line ends with LF, minus signs, parentheses and spaces are ASCII's, and comments are
// blanked out. NULL if it is refused. The caller frees it.
char *read_text(source *from);

// Whether the text has a match for this extended regular expression, in any letter case.
bool matches(const char *text, const char *pattern);

// rows.c: splits a table's text into rows of cells, with libcsv.

typedef struct {
    const char *text;
    int64_t line;
} place;

// One row at a time. Set the first two members and zero the rest; `next` may be set again, to go back.
typedef struct {
    char separator;  // a space stands for any run of spaces
    place next;

    place start;
    char **cells;  // without their quotes and padding; the pieces of 1 + 2i or (1,2) make one
    int64_t count, capacity;
    int64_t first, end;  // the cells outside this range are empty
    bool open;           // the text ended within quotes
} table_row;

// Moves to the next row that is not empty. Returns false at the end of the text.
bool next_row(table_row *r);
void free_row(table_row *r);

static inline int64_t width_of(const table_row *r) { return r->end - r->first; }

// table_layout.c: finds how a table's cells are separated, and where its numbers are among titles, a header and row
// labels.

typedef struct {
    char separator;
    bool declared;  // by Excel's first line, such as sep=;
    place data;     // the first row of numbers

    place header;   // the last text above them; its line is 0 if there is none
    int64_t names;  // on that line, a label's empty one included; 0 if it is a title
    bool labelled;  // the first cell of each row is its label
} table_layout;

// Where runs of blanks separate the cells, the text's tabs become spaces.
bool find_layout(source *from, char *text, table_layout *out);

// Whether the row's cells are 0, 1, 2 and so on, as pandas names columns by default.
bool counts_columns(const table_row *r);

// complex_cell.c: 1+2i, 1 + 2im, (1+2j), 1+2*I, -i and their like, and the pair (1,2) of C++, Fortran and Octave.

enum { PART_BYTES = 400 };  // enough for any double without an exponent

typedef struct {
    char real[PART_BYTES], imaginary[PART_BYTES];
    bool pair;
} complex_cell;

// Whether the cell is a complex number. Each of its parts then passes is_real.
bool split_complex(const char *cell, complex_cell *out);
bool is_complex_cell(const char *cell);
// Such as i, which may also be a name.
bool is_bare_unit(const char *cell);
// Such as -2i, which may also be the rest of the number before it.
bool is_imaginary_term(const char *cell);

// marks.c: points and commas in a table's numbers, each of which is the decimal mark somewhere and groups thousands
// elsewhere.

// What the cells so far have shown. Start with zeros.
typedef struct {
    char mark;       // the point or the comma, once one is seen
    bool decimal;    // in some cell it cannot be grouping thousands
    int64_t line;    // where it was first seen
    char first[41];  // and in which cell
} marks;

// Whether the cell is a real number with either decimal mark.
bool is_real(const char *cell);
// Whether it is that or a complex one, and cannot be a name.
bool is_numeric(const char *cell);
// Whether a line with commas could also be one number, such as 1,5 or 1,234.5 or 1,5+2i.
bool could_be_one_number(const char *line);

// A real cell, or a part of a complex one. It may be changed.
bool parse_real(source *from, marks *seen, char *cell, double *value);
// After the last cell: refuses a mark that may have been grouping thousands throughout.
bool check_marks(source *from, const marks *seen, char separator);

#endif
