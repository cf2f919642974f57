// The directives of one of the user's headers, and none of its code. That header goes inside a
// namespace, so this one includes its system headers beforehand, under the same macros and conditions.
EACH(LINES, `CASE(EFFECT, `own', `#include "SUBJECT"
', `system', `#if __has_include(SUBJECT)
#include SUBJECT
#endif
', `change', `#ifndef OPGEN_SAVED_`'SUBJECT
#define OPGEN_SAVED_`'SUBJECT
#pragma push_macro("SUBJECT")
#endif
DIRECTIVE
', `DIRECTIVE
')')m4_dnl
