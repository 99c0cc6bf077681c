#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static int depth;
static bool after_value;

static void start_value(const char *key) {
    if (after_value) fputs(", ", stdout);
    if (key) printf("\"%s\": ", key);
    after_value = true;
}

void json_open(const char *key, char bracket) {
    start_value(key);
    putchar(bracket);
    after_value = false;
    depth++;
}

void json_close(char bracket) {
    putchar(bracket);
    after_value = --depth > 0;
    if (depth == 0) putchar('\n');
}

// The bytes in the UTF-8 character that starts here, or 0 if none does.
static int character_bytes(const unsigned char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80) return 1;
    if (*text < 0xC0 || *text >= 0xF8) return 0;
    const int bytes = 2 + (*text >= 0xE0) + (*text >= 0xF0);
    uint32_t code = *text & (0x7FU >> bytes);
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code < least[bytes] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : bytes;
}

void json_string(const char *key, const char *text) {
    start_value(key);
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int bytes = character_bytes(c);
        if (bytes == 0 || *c < ' ' || *c == '"' || *c == '\\')
            printf("\\u%04x", bytes ? *c : 0xFFFD);
        else
            fwrite(c, 1, (size_t)bytes, stdout);
        c += bytes ? bytes : 1;
    }
    putchar('"');
}

void json_number(const char *key, double value, int digits) {
    start_value(key);
    if (!isfinite(value))
        fputs("null", stdout);
    else if (value == 0 && signbit(value))
        fputs("-0.0", stdout);  // many parsers take -0 for the integer 0
    else
        printf("%.*g", digits, value);
}

void json_integer(const char *key, int64_t value) {
    start_value(key);
    printf("%" PRId64, value);
}

void json_boolean(const char *key, bool value) {
    start_value(key);
    fputs(value ? "true" : "false", stdout);
}
