m4_divert(-1)
TEMPLATE(`operator/axes')
TEMPLATE(`operator/functions')
TEMPLATE(`operator/gradient')
TEMPLATE(`kinds/fold')
EACH(KINDS, `TEMPLATE(kinds/KIND)')
m4_divert(0)m4_dnl
EACH(FILES, `OUTPUT(FILE, `TEMPLATE(SOURCE)')')m4_dnl
EACH(OUTLINES, `OUTPUT(OUTLINE, `TEMPLATE(`scope/outline.hpp')')')m4_dnl
EACH(OPERATORS, `EACH(FILES, `OUTPUT(FILE, `OF_KIND(SOURCE, `TEMPLATE(operator/SOURCE)')')')')m4_dnl
EACH(UNITS, `OUTPUT(FILE, `TEMPLATE(`instances/unit.cu')')')m4_dnl
EACH(TEMPLATES, `IF(HAS_HEADER, `OUTPUT(FILE, `TEMPLATE(`instances/header.hpp')')OUTPUT(EXTERNS, `TEMPLATE(`instances/externs.hpp')')')')m4_dnl
EACH(TEMPLATES, `IF(HAS_X_MACRO, `OUTPUT(X_MACRO, `TEMPLATE(`instances/x-macro.def')')')')m4_dnl
@end
