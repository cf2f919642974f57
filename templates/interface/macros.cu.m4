// The list's headers test these macros. NVRTC does not get the flags of the project, so where those
// define one, it would compile other code than nvcc has.
extern "C" {
extern const char *const opgen_foreign_macro_`'PREFIX;
const char *const opgen_foreign_macro_`'PREFIX =
#if 0
EACH(TESTED_MACROS, `#elif defined MACRO
    "its headers test MACRO, which the project defines; give that to the list too";
')m4_dnl
#else
    nullptr;
#endif
}
