#include "diagnostic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN_LINE = 500, LONGEST_SUGGESTION = 40 };

static int errors;
static bool is_muted;

static void report(Place place, const char *severity, const char *pattern, va_list arguments) {
    fprintf(stderr, "%s:%d: %s: ", place.file, place.line, severity);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    const char *line = source_line(place);
    if (line)
        fprintf(stderr, "%5d | %.*s\n", place.line, LONGEST_SHOWN_LINE, line);
}

bool error_at(Place place, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    report(place, "error", pattern, arguments);
    va_end(arguments);
    errors++;
    return false;
}

void warning_at(Place place, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    if (!is_muted)
        report(place, "warning", pattern, arguments);
    va_end(arguments);
}

void mute_warnings(void) {
    is_muted = true;
}

const char *spelt_place(Place place) {
    return format("%s:%d", place.file, place.line);
}

const char *with_article(const char *keyword) {
    return format("%s %s", strchr("AEIOU", *keyword) ? "an" : "a", keyword);
}

int error_count(void) {
    return errors;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int d[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {0};
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            int best = smaller(d[i - 1][j], d[i][j - 1]) + 1;
            best = smaller(best, d[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, d[i - 2][j - 2] + 1);
            d[i][j] = best;
        }
    return d[a_length][b_length];
}

const char *nearest_word(const char *word, const char *candidates) {
    int length = (int)strlen(word);
    int nearest = length < 5 ? 2 : 3; // short words are near too many others
    const char *found = NULL;
    for (const char *at = candidates; *at; at += strspn(at, " ")) {
        int other = (int)strcspn(at, " ");
        bool may_be_near = length <= LONGEST_SUGGESTION && other <= LONGEST_SUGGESTION &&
                           abs(length - other) < nearest;
        int distance = may_be_near ? edit_distance(word, length, at, other) : nearest;
        if (distance < nearest && distance < length) {
            nearest = distance;
            found = substring(at, at + other);
        }
        at += other;
    }
    return found;
}

const char *offer(const char *word) {
    return word ? format("; did you mean '%s'?", word) : "";
}

const char *suggestion(const char *word, const char *candidates) {
    return offer(nearest_word(word, candidates));
}
