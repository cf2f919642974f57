#include "marker.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// The name is escaped like a C string. Returns what follows it.
static const char *read_name(const char *at, Text *name) {
    while (*at && *at != '"' && *at != '\n') {
        char c = *at++;
        if (c == '\\' && strspn(at, "01234567") >= 3) {
            c = (char)strtol(substring(at, at + 3), NULL, 8);
            at += 3;
        } else if (c == '\\' && *at) {
            c = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
            at++;
        }
        append_bytes(name, &c, 1);
    }
    return at;
}

bool read_marker(const char *line, Marker *marker) {
    if (!starts_with(line, "# ") || !isdigit((unsigned char)line[2]))
        return false;
    char *after_number;
    long number = strtol(line + 2, &after_number, 10);
    if (!starts_with(after_number, " \""))
        return false;
    Text name = {0};
    const char *flags = read_name(after_number + 2, &name);
    int highest = INT_MAX / 2; // #line can name any number, and counting goes on from it
    *marker = (Marker){{string_of(name), number < highest ? (int)number : highest},
                       starts_with(flags, "\" 1"),
                       starts_with(flags, "\" 2")};
    return true;
}

bool is_built_in(const char *file) {
    return file[0] == '<';
}
