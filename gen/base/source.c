#include "source.h"

#include "bounds.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const char *read_text(const char *path, Text *text) {
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode)) // a pipe would be empty when the preprocessor came to it
        return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "it is not a regular file";
    if (status.st_size > MAX_TEXT_BYTES)
        return format("it is larger than %d MB", MAX_TEXT_BYTES / MEGABYTE);
    if (!read_file(path, text))
        return strerror(errno);
    if (strlen(string_of(*text)) != text->length)
        return "it holds NUL bytes, as UTF-16 text does; save it as UTF-8";
    return NULL;
}

const char *fault_of_file(const char *path) {
    return read_text(path, &(Text){0});
}

// Cuts the text up where it lies.
static Strings *read_lines(const char *path) {
    Strings *lines = allocate(sizeof *lines);
    Text text = {0};
    if (read_text(path, &text) || !text.data)
        return lines;
    const char *byte_order_mark = "\xEF\xBB\xBF";
    char *at = text.data + (starts_with(text.data, byte_order_mark) ? strlen(byte_order_mark) : 0);
    while (*at) {
        PUSH(*lines, at);
        char *end = at + strcspn(at, "\r\n");
        at = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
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
