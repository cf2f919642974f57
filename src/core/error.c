#include <opgen/runtime.h>

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[1024];

const char *opgen_last_error(void) {
    return message;
}

opgen_status opgen_fail(opgen_status status, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(message, sizeof message, pattern, arguments);
    va_end(arguments);
    return status;
}
