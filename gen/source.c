#include "source.h"

#include "process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void require_text_file(const char *path) {
    Text text = {0};
    if (!read_file(path, &text))
        fail("cannot read %s: %s", path, strerror(errno));
    if (strlen(string_of(text)) != text.length)
        fail("%s holds NUL bytes, as UTF-16 text does; save it as UTF-8", path);
}

const char *preprocess(const char *path, Strings flags) {
    require_text_file(path);
    const char *compiler = getenv("OPGEN_CC");
    Strings command = split_words(compiler && *compiler ? compiler : "cc"); // may be "ccache cc"
    // No system macros or headers, so that a list means the same on every machine.
    Strings fixed = split_words("-E -x c -std=gnu2x -undef -nostdinc -C -dD");
    FOR_EACH (flag, fixed)
        PUSH(command, *flag);
    // Defined as themselves, the keywords survive, and a list's `#ifndef MAP` default is skipped.
    Strings keywords = split_words(ENTRY_KEYWORDS);
    FOR_EACH (keyword, keywords)
        PUSH(command, format("-D%s=%s", *keyword, *keyword));
    FOR_EACH (flag, flags)
        PUSH(command, *flag);
    PUSH(command, path[0] == '-' ? format("./%s", path) : path);

    Text output = {0};
    if (!run_program(command, (Text){0}, &output))
        fail("the C preprocessor refused %s", path);
    return string_of(output);
}

static Strings *read_lines(const char *path) {
    Strings *lines = allocate(sizeof *lines);
    Text text = {0};
    read_file(path, &text);
    const char *at = string_of(text);
    if (starts_with(at, "\xEF\xBB\xBF")) // a byte order mark
        at += 3;
    while (*at) {
        const char *end = at + strcspn(at, "\r\n");
        PUSH(*lines, substring(at, end));
        at = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
    }
    return lines;
}

const char *source_line(Place place) {
    static Map files;
    Strings *lines = map_get(&files, place.file);
    if (!lines)
        map_put(&files, place.file, lines = read_lines(place.file));
    return place.line >= 1 && place.line <= lines->count ? lines->items[place.line - 1] : NULL;
}
