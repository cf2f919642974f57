#include "encoding.h"

#include "base/diagnostic.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

// NULL unless it is UTF-8.
static const wchar_t *decoded(const char *text) {
    static iconv_t converter;
    if (!converter)
        converter = iconv_open("WCHAR_T", "UTF-8");
    size_t left = strlen(text), room = left * sizeof(wchar_t);
    wchar_t *wide = allocate(room + sizeof(wchar_t));
    char *from = (char *)text, *to = (char *)wide;
    return iconv(converter, &from, &left, &to, &room) == (size_t)-1 ? NULL : wide;
}

static bool is_plain(const char *text) {
    while (*text && !(*text & 0x80) && *text != '\\')
        text++;
    return !*text;
}

bool check_utf8(Place place, const char *text) {
    return is_plain(text) || decoded(text) ||
           error_at(place, "this line is not UTF-8 text; save the file as UTF-8");
}

// Spaces, quotes, dashes and signs, invisible marks, and the full-width forms of ASCII.
static bool mimics_ascii(long code) {
    static const long ranges[][2] = {{0xA0, 0xA0},     {0xAB, 0xAB},     {0xAD, 0xAD},
                                     {0xBB, 0xBB},     {0xD7, 0xD7},     {0x2000, 0x206F},
                                     {0x2212, 0x2265}, {0x3000, 0x3002}, {0xFEFF, 0xFF5E}};
    for (int at = 0; at < COUNT_OF(ranges); at++)
        if (code >= ranges[at][0] && code <= ranges[at][1])
            return true;
    return false;
}

// GCC's preprocessor respells some characters as \U0000feff.
static long code_at(const wchar_t *at) {
    if (at[0] != '\\' || at[1] != 'U')
        return *at;
    wchar_t digits[9] = {0};
    return wcstol(wcsncpy(digits, at + 2, 8), NULL, 16);
}

bool check_word(Place place, const char *word) {
    if (is_plain(word))
        return true;
    if (!check_utf8(place, word))
        return false;
    for (const wchar_t *at = decoded(word); *at; at++)
        if (mimics_ascii(code_at(at)))
            return error_at(place,
                            "this line holds U+%04lX, which is invisible or only looks like "
                            "ASCII; delete it or retype it",
                            code_at(at));
    return true;
}
