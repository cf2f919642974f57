// Lists, strings and maps.
#pragma once

#include "memory.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// For faults that belong to no line of the list. Exits with 1.
PRINTF_LIKE(1) _Noreturn void fail(const char *pattern, ...);

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        int count;                                                                                 \
    }
#define PUSH(list, item)                                                                           \
    ((list).items =                                                                                \
         with_room_for_one((list).items, (list).count, sizeof(__typeof__(*(list).items))),         \
     (list).items[(list).count++] = (item))
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         (item) && (item) < (list).items + (list).count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

void *with_room_for_one(void *items, int count, size_t item_size);

typedef LIST(const char *) Strings;

bool push_if_new(Strings *list, const char *string);

// A growing string, whose data may move as it grows. {0} is the empty one.
typedef struct {
    char *data;
    size_t length, capacity;
} Text;

void append_bytes(Text *text, const char *bytes, size_t length);
void append(Text *text, const char *string);
PRINTF_LIKE(2) void append_format(Text *text, const char *pattern, ...);
const char *string_of(Text text);

PRINTF_LIKE(1) const char *format(const char *pattern, ...);
const char *substring(const char *begin, const char *end);
const char *join(Strings strings, const char *separator);
const char *c_string_literal(const char *string);
bool equal(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
Strings split_words(const char *space_separated_words);
bool is_one_of(const char *word, const char *space_separated_words);

// From strings to pointers. {0} is the empty one.
typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const char *key);
void map_put(Map *map, const char *key, void *value);

bool read_stream(FILE *stream, Text *contents);
bool read_file(const char *path, Text *contents);
