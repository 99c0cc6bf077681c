// Numbers in text. The command never calls setlocale, so they read the same everywhere.
#ifndef TEAMLA_COMMAND_NUMBER_H
#define TEAMLA_COMMAND_NUMBER_H

#include "source.h"

// Whether the whole word is a decimal number as C or Fortran write them, within a double's range or not.
bool is_number(const char *word);
bool parse_number(source *from, const char *word, double *value);

#endif
