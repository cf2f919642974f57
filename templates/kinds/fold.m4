m4_dnl What REDUCE, SCAN and SCATTER share, from the records of gen/kinds/fold.c.

m4_dnl STATE(lines): the accumulator, after any lines of the kind's own.
m4_define(`STATE', `    using opgen_builtin = opgen::builtin::BUILTIN;
$1
IF(HAS_ONE_FIELD, `    using opgen_state = EACH(FIELDS, `COMPUTED');
', `    struct opgen_state {
EACH(FIELDS, `        COMPUTED FIELD;
')m4_dnl
        using opgen_fields = opgen::fields<EACH(FIELDS, `&opgen_state::FIELD', `, ')>;
    };
')
    static INLINE opgen_state opgen_make(EACH(FIELDS, `COMPUTED FIELD', `, ')) {
        return IF(HAS_ONE_FIELD, `EACH(FIELDS, `FIELD')', `{EACH(FIELDS, `FIELD', `, ')}');
    }
')

m4_define(`LOAD_AND_COMBINE', `m4_dnl
FUNCTION(LOAD, `opgen_state', `load',
    `IF(IS_GIVEN, `FORMULA(`opgen_make')', `AT()return FIRST_INPUT;')')m4_dnl
FUNCTION(COMBINE, `opgen_state', `combine',
    `IF(IS_GIVEN, `FORMULA(`opgen_make')', `AT()return opgen_builtin::combine(a, b);')')')

m4_define(`IDENTITIES', `EACH(FIELDS, `AT()IF(IS_FIRST, `return opgen_make(')CODE', `,
'));')

m4_define(`FOLD', `STATE(`$1`'IF(HAS_SEGMENTS, `    using opgen_offsets = opgen::lookup<OFFSETS>;
')')m4_dnl
FUNCTION(IDENTITY, `opgen_state', `identity',
    `IF(HAS_STATE, `IDENTITIES', `AT()return opgen_builtin::identity<opgen_state>();')')m4_dnl
LOAD_AND_COMBINE()m4_dnl
FUNCTION(STORE, `void', `store', `AT()IF(IS_GIVEN, `CODE', `FIRST_OUTPUT = acc');')')
