// Text that an editor, a web page or a word processor has left in a form that C cannot take.
#pragma once

#include "base/source.h"

// For documentation, which goes on to the headers and to Python.
bool check_utf8(Place place, const char *text);

// Refuses the likes of a no-break space or a curly quote, which look like code and are not.
bool check_word(Place place, const char *word);
