#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

// Patterns are string constants, so each is compiled once.
bool matches(const char *text, const char *pattern) {
    enum { MOST_PATTERNS = 16 };
    static const char *patterns[MOST_PATTERNS];
    static regex_t compiled[MOST_PATTERNS];
    int i = 0;
    while (i < MOST_PATTERNS && patterns[i] && patterns[i] != pattern) i++;
    if (i == MOST_PATTERNS || (!patterns[i] && regcomp(&compiled[i], pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB)))
        abort();
    patterns[i] = pattern;
    return regexec(&compiled[i], text, 0, NULL, 0) == 0;
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

// Adds an LF, which `size` leaves out, in case the last line has none.
static char *read_all(source *from, size_t *size) {
    char *text = NULL, chunk[BUFSIZ];
    FILE *copy = open_memstream(&text, size);
    bool fits = copy;
    for (size_t count; fits && (count = fread(chunk, 1, sizeof chunk, from->stream));)
        fits = fwrite(chunk, 1, count, copy) == count && ftell(copy) / (long)sizeof(double) < from->max_entries;
    if (!fits || fputc('\n', copy) == EOF || fflush(copy) != 0)
        refuse(from, "the file is too large for this machine's memory");
    if (copy) fclose(copy);
    --*size;
    return text;
}

// Excel's "Unicode Text" and PowerShell's redirection are UTF-16.
static char *from_utf16(source *from, char *wide, size_t *size) {
    size_t capacity = 2 * *size;
    char *text = allocate((int64_t)capacity + 2, 1), *in = wide, *out = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (iconv(converter, &in, size, &out, &capacity) == (size_t)-1) refuse(from, "UTF-16 text: %s", strerror(errno));
    iconv_close(converter);
    *out = '\n';
    *size = (size_t)(out - text);
    free(wide);
    return text;
}

static bool starts_with_three_digits(const char *text) { return strspn(text, "0123456789") == 3; }

// A no-break space that may group the digits of 1 234 stays, so that it cannot split the number in two.
static void respell(char *text) {
    static const struct {
        const char *from;
        char to;
    } spellings[] = {{"\r\r\n", '\n'}, {"\r\n", '\n'},  {"\r", '\n'},    {"\u2212", '-'}, {"\u2013", '-'},
                     {"\u00A0", ' '},  {"\u202F", ' '}, {"\uFF08", '('}, {"\uFF09", ')'}, {"\uFEFF", 0}};
    enum { SPELLINGS = sizeof spellings / sizeof *spellings };
    char *out = text;
    for (const char *in = text; *in;) {
        int i = *in == '\r' || (unsigned char)*in > 127 ? 0 : SPELLINGS;
        while (i < SPELLINGS && !starts_with(in, spellings[i].from)) i++;
        const char *next = i < SPELLINGS ? in + strlen(spellings[i].from) : NULL;
        const bool groups = next && spellings[i].to == ' ' && out > text && isdigit((unsigned char)out[-1]) &&
                            starts_with_three_digits(next);
        if (!next || groups) {
            *out++ = *in++;
        } else {
            if (spellings[i].to) *out++ = spellings[i].to;
            in = next;
        }
    }
    *out = 0;
}

// Where the line's comment starts, or NULL. A spreadsheet's #N/A and #DIV/0! are cells.
static char *comment_in(char *line) {
    const char first = line[strspn(line, " \t")];
    if (first == '%' || (first == '#' && !matches(line, "^\\s*#(N/?[AVD]|[A-Z/0]+[!?])([,;|\t]| *$)"))) return line;
    char *trailing = strchr(line, '#');
    return trailing && matches(line, "^[^\"#]*\\s#(\\s|$)") ? trailing : NULL;
}

// What follows these lines would pass for a table, and is none.
static bool check_for_other_formats(source *from, const char *line, int *variables) {
    if (matches(
            line,
            "%MatrixMarket|(matrix|vector) +(coordinate|array) |(coordinate|array) +(real|complex|integer|pattern) "))
        return refuse(from, "a Matrix Market file starts with %%%%MatrixMarket, and is not UTF-16");
    *variables += starts_with(line, "# name: ");
    if (*variables > 1 || (*variables && matches(line, "^# (ndims:|type: .*(sparse|diagonal|permutation|range))")))
        return refuse(from, "Octave's own format is read only for one full matrix: use save -ascii");
    return true;
}

static bool blank_comments(source *from, char *text) {
    int variables = 0;
    for (char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        from->line++;
        *end = 0;
        char *comment = comment_in(line);
        if ((comment || line == text) && !check_for_other_formats(from, line, &variables)) return false;
        if (comment) memset(comment, ' ', (size_t)(end - comment));
        *end = '\n';
    }
    from->line = 0;
    return true;
}

char *read_text(source *from) {
    size_t size = 0;
    char *text = read_all(from, &size);
    if (!from->error[0] && (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")))
        text = from_utf16(from, text, &size);
    if (!from->error[0] && memchr(text, 0, size)) refuse(from, "unknown format: neither text nor NumPy");
    if (!from->error[0]) {
        respell(text);
        if (blank_comments(from, text)) return text;
    }
    free(text);
    return NULL;
}
