// PTX as a list of words. Equal text is one word, which carries what the parser has learnt about the name.
#ifndef TEAMLA_SIM_TOKENS_H
#define TEAMLA_SIM_TOKENS_H

#include <search.h>

#include "ptx.h"

typedef struct {
    const char *text;
    bool is_register;  // declared as one, or as the stem of numbered ones
    bool is_variable, is_function;
    space space;
    int index;  // of the variable or function
    int label;
    int operand, scope;  // a register's number holds only in the function `scope`
} word;

typedef struct {
    word *word;
    int line;
} token;

typedef struct {
    token *list;  // ends with an empty word
    int count;
    word *words;
    int word_count;
    char *names;
    struct hsearch_data table;
} tokens;

tokens split_tokens(const char *text);
word *find_word(tokens *t, const char *text);  // or NULL
void free_tokens(tokens *t);                   // but not the names

#endif
