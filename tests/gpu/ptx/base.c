#include "base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

void stop(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("simulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(EX_SOFTWARE);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) stop("out of memory");
    return memory;
}

void *grown(void *array, int count, size_t size) {
    const size_t used = (size_t)count;
    if ((used & (used - 1)) == 0) array = reallocarray(array, used ? 2 * used : 1, size);
    if (!array) stop("out of memory");
    memset((char *)array + used * size, 0, size);
    return array;
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) stop("out of memory");
    return text;
}
