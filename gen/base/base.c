#include "base.h"

#include <string.h>

static void *moved_to_larger(const void *old, size_t used, size_t capacity) {
    void *larger = allocate(capacity);
    return used ? memcpy(larger, old, used) : larger;
}

// A list's capacity is its count rounded up to a power of two.
void *with_room_for_one(void *items, int count, size_t item_size) {
    if (count & (count - 1))
        return items;
    return moved_to_larger(items, count * item_size, (count ? 2 * count : 1) * item_size);
}

bool push_if_new(Strings *list, const char *string) {
    FOR_EACH (item, *list)
        if (equal(*item, string))
            return false;
    PUSH(*list, string);
    return true;
}

static char *extend(Text *text, size_t length) {
    if (!text->data || text->length + length >= text->capacity) {
        size_t capacity = text->capacity * 3 / 2 + length + 1;
        text->data = enlarge(text->data, text->capacity, capacity);
        text->capacity = capacity;
    }
    text->length += length;
    text->data[text->length] = '\0';
    return text->data + text->length - length;
}

void append_bytes(Text *text, const char *bytes, size_t length) {
    memcpy(extend(text, length), bytes, length);
}

void append(Text *text, const char *string) {
    append_bytes(text, string, strlen(string));
}

static void append_arguments(Text *text, const char *pattern, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t length = vsnprintf(NULL, 0, pattern, arguments);
    vsnprintf(extend(text, length), length + 1, pattern, again);
    va_end(again);
}

void append_format(Text *text, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    append_arguments(text, pattern, arguments);
    va_end(arguments);
}

const char *string_of(Text text) {
    return text.data ? text.data : "";
}

const char *format(const char *pattern, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, pattern);
    append_arguments(&text, pattern, arguments);
    va_end(arguments);
    return text.data;
}

const char *substring(const char *begin, const char *end) {
    return moved_to_larger(begin, end - begin, end - begin + 1);
}

const char *join(Strings strings, const char *separator) {
    Text text = {0};
    FOR_EACH (string, strings)
        append_format(&text, "%s%s", string == strings.items ? "" : separator, *string);
    return string_of(text);
}

const char *c_string_literal(const char *string) {
    Text text = {0};
    append(&text, "\"");
    for (const char *c = string; *c; c++) {
        bool could_be_trigraph = c[0] == '?' && c > string && c[-1] == '?';
        if (*c == '"' || *c == '\\' || could_be_trigraph)
            append_format(&text, "\\%c", *c);
        else if (*c == '\n')
            append(&text, "\\n");
        else if (*c < ' ' || *c > '~')
            append_format(&text, "\\%03o", (unsigned char)*c);
        else
            append_bytes(&text, c, 1);
    }
    append(&text, "\"");
    return text.data;
}

bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

Strings split_words(const char *space_separated_words) {
    Strings words = {0};
    for (const char *at = space_separated_words; *at; at += strspn(at, " ")) {
        const char *end = at + strcspn(at, " ");
        PUSH(words, substring(at, end));
        at = end;
    }
    return words;
}

bool is_one_of(const char *word, const char *space_separated_words) {
    for (const char *at = space_separated_words; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strncmp(at, word, length) == 0 && word[length] == '\0')
            return true;
        at += length;
    }
    return false;
}

bool read_stream(FILE *stream, Text *contents) {
    char buffer[1 << 14];
    while (!feof(stream) && !ferror(stream))
        append_bytes(contents, buffer, fread(buffer, 1, sizeof buffer, stream));
    return !ferror(stream);
}

bool read_file(const char *path, Text *contents) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool complete = read_stream(file, contents);
    fclose(file);
    return complete;
}
