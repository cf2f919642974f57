#include "refuse.h"

#include <opgen/tables.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

opgen_status opgen_refuse(opgen_status status, const opgen_op *op, int arg, const char *pattern,
                          ...) {
    char cause[2 * sizeof(Phrase)];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);
    if (arg == WHOLE_CALL)
        opgen_fail(status, "%s: %s", op->name, cause);
    else
        opgen_fail(status, "%s: '%s' %s", op->name, op->args[arg].name, cause);
    return status;
}

void opgen_add_to_phrase(Phrase *phrase, const char *pattern, ...) {
    size_t length = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(phrase->text + length, sizeof phrase->text - length, pattern, arguments);
    va_end(arguments);
}

Phrase opgen_tuple_phrase(const int64_t *numbers, int count) {
    Phrase phrase = {"("};
    for (int at = 0; at < count; at++)
        opgen_add_to_phrase(&phrase, "%s%" PRId64, at ? ", " : "", numbers[at]);
    opgen_add_to_phrase(&phrase, count == 1 ? ",)" : ")");
    return phrase;
}

Phrase opgen_kinds_phrase(unsigned trait, const char *between) {
    Phrase phrase = {""};
    for (int kind = 0; kind < OPGEN_COUNT_OF(opgen_kinds); kind++)
        if (opgen_kinds[kind].traits & trait)
            opgen_add_to_phrase(&phrase, "%s%s", *phrase.text ? between : "",
                                opgen_kinds[kind].name);
    return phrase;
}
