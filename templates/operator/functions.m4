m4_dnl The user's code as functions, from the records of gen/emit/functions.c.

m4_dnl FUNCTION(record, result, name, text). In the text, AT starts a line that compilers blame on
m4_dnl the list, and CODE is the user's own.
m4_define(`FUNCTION', `EACH($1, `
    static INLINE $2 opgen_$3(EACH(PARAMETERS, `DECLARATION', `, ')) {
        {
$4
RESUME
        }
    }
')')

m4_define(`DECLARATION', `IF(IS_UNUSED, `[[maybe_unused]] ')IF(IS_SMALL,
    `IF(IS_WRITTEN, , `const ')COMPUTED (&PARAMETER)BRACKETS', `PLAIN_DECLARATION')')

m4_define(`PLAIN_DECLARATION', `IF(IS_WRITTEN, `CASE(ROLE,
    `target', `const opgen::updater<opgen_sink, NUMBER, STORED> ',
    `COMPUTED &')', `const CASE(ROLE,
    `lookup', `opgen::table<STORED>',
    `state', `opgen_state',
    `total', `opgen::total_t<opgen_state>',
    `target_size', `opgen::target_size',
    `requirements', `opgen::requirements',
    `IF(IS_ARGUMENT, `COMPUTED', `i64')') ')PARAMETER')

m4_dnl FORMULA(maker): the user's statements, if any, and what the maker makes of the expressions.
m4_define(`FORMULA', `BEFORE()AT()return $1(CODE);')
