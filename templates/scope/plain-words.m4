EACH(PLAIN_WORDS, `#ifndef MACRO
#define DEFINITION
#endif
')m4_dnl
