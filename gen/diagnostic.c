#include "diagnostic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN_LINE = 500, LONGEST_SUGGESTION = 40 };

static int errors;

bool error_at(Place place, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    fprintf(stderr, "%s:%d: error: ", place.file, place.line);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
    va_end(arguments);

    const char *line = source_line(place);
    if (line)
        fprintf(stderr, "%5d | %.*s\n", place.line, LONGEST_SHOWN_LINE, line);
    errors++;
    return false;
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

const char *suggestion(const char *word, const char *candidates) {
    int length = (int)strlen(word);
    int nearest = length < 5 ? 2 : 3; // short words are near too many others
    const char *advice = "";
    for (const char *at = candidates; *at; at += strspn(at, " ")) {
        int other = (int)strcspn(at, " ");
        bool may_be_near = length <= LONGEST_SUGGESTION && other <= LONGEST_SUGGESTION &&
                           abs(length - other) < nearest;
        int distance = may_be_near ? edit_distance(word, length, at, other) : nearest;
        if (distance < nearest && distance < length) {
            nearest = distance;
            advice = format("; did you mean '%.*s'?", other, at);
        }
        at += other;
    }
    return advice;
}
