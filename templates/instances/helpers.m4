IF(USES_AS, `
// A type as if by an alias, so that const T of a pointer is a constant pointer.
template <class opgen_type> using opgen_as = opgen_type;
')IF(USES_COMMA, `
#define OPGEN_COMMA ,
')m4_dnl
