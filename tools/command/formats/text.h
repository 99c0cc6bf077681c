// A table's text, made uniform.
#ifndef TEAMLA_COMMAND_TEXT_H
#define TEAMLA_COMMAND_TEXT_H

#include "source.h"

// The whole file, in which every line ends with LF, minus signs and spaces are ASCII's, and comments are blanked out.
// NULL if it is refused. The caller frees it.
char *read_text(source *from);

// Whether the text has a match for this extended regular expression, in any letter case.
bool matches(const char *text, const char *pattern);

#endif
