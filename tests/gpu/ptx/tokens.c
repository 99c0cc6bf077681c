#include "tokens.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n,"
#define MARKS ";{}[]()+|@!<>="

static size_t token_length(const char *text) {
    if (*text == '"') return strcspn(text + 1, "\"") + 2;
    return strchr(MARKS, *text) ? 1 : strcspn(text, BLANKS MARKS);
}

// Returns the start of the next token, or the end of the text.
static const char *skip_blanks(const char *text, int *line) {
    for (;; text++) {
        if (text[0] == '/' && text[1] == '/') text = strchrnul(text, '\n');
        if (!*text || !strchr(BLANKS, *text)) return text;
        *line += *text == '\n';
    }
}

word *find_word(tokens *t, const char *text) {
    ENTRY *found = NULL;
    return hsearch_r((ENTRY){(char *)text, NULL}, FIND, &found, &t->table) ? found->data : NULL;
}

tokens split_tokens(const char *text) {
    size_t count = 1;
    int line = 1;
    for (const char *at = skip_blanks(text, &line); *at; at = skip_blanks(at + token_length(at), &line)) count++;

    tokens t = {.list = allocate(count, sizeof(token)),
                .words = allocate(count, sizeof(word)),
                .names = allocate(strlen(text) + count, 1)};
    if (!hcreate_r(2 * count, &t.table)) stop("out of memory");
    char *name = t.names;
    line = 1;
    while ((size_t)t.count < count) {
        text = skip_blanks(text, &line);
        const size_t length = *text ? token_length(text) : 0;
        *(char *)mempcpy(name, text, length) = '\0';
        text += length;

        word *fresh = &t.words[t.word_count];
        ENTRY *entry = NULL;
        hsearch_r((ENTRY){name, fresh}, ENTER, &entry, &t.table);
        if (entry->data == fresh) {
            *fresh = (word){.text = name, .scope = -1};
            t.word_count++;
            name += length + 1;
        }
        t.list[t.count++] = (token){entry->data, line};
    }
    return t;
}

void free_tokens(tokens *t) {
    hdestroy_r(&t->table);
    free(t->list);
    free(t->words);
}
