// One JSON object on standard output. `key` is NULL for the elements of an array, and for the outermost object.
#ifndef TEAMLA_COMMAND_JSON_H
#define TEAMLA_COMMAND_JSON_H

#include <stdbool.h>
#include <stdint.h>

void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *text);          // bytes that are not UTF-8 become U+FFFD
void json_number(const char *key, double value, int digits);  // null unless finite
void json_integer(const char *key, int64_t value);
void json_boolean(const char *key, bool value);

#endif
