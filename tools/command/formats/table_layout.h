// Finds how a table's cells are separated, and where its numbers are among titles, a header and row labels.
#ifndef TEAMLA_COMMAND_TABLE_LAYOUT_H
#define TEAMLA_COMMAND_TABLE_LAYOUT_H

#include "rows.h"
#include "source.h"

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

#endif
