#include "base.h"

#include <stdlib.h>

void fail(const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    fputs("opgen: error: ", stderr);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}
