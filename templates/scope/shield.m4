m4_dnl Around headers that may use a word of the command line, such as -DK=3, as a name of their own.
EACH(PLAIN_WORDS, `#pragma push_macro("MACRO")
#undef MACRO
')m4_dnl
