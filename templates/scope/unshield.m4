EACH(PLAIN_WORDS, `#pragma pop_macro("MACRO")
')m4_dnl
