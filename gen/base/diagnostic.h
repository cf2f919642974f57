// Errors in the list. They are counted, not fatal, so that one run reports every entry's.
#pragma once

#include "source.h"

// Always returns false, for `return error_at(...)`.
PRINTF_LIKE(2) bool error_at(Place place, const char *pattern, ...);

// For what is most likely a mistake, though the code that results is right.
PRINTF_LIKE(2) void warning_at(Place place, const char *pattern, ...);
void mute_warnings(void);

int error_count(void);

const char *spelt_place(Place place);
const char *with_article(const char *keyword); // "a MAP", "an EXPAND"

// "; did you mean 'x'?" if one of the space-separated candidates is close to `word`, else "".
const char *suggestion(const char *word, const char *candidates);

// Its two halves, between which NULL stands for no word.
const char *nearest_word(const char *word, const char *candidates);
const char *offer(const char *word);
