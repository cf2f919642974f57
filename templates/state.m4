    using opgen_builtin = opgen::builtin::BUILTIN;
CASE(KIND,
     `reduce', `    static constexpr bool opgen_ordered = IF(IS_ORDERED, `true', `false');
',
     `scan', `    static constexpr bool opgen_exclusive = IF(IS_EXCLUSIVE, `true', `false');
')
IF(HAS_ONE_FIELD, `    using opgen_state = EACH(FIELDS, `COMPUTED');
', `    struct opgen_state {
EACH(FIELDS, `        COMPUTED FIELD;
')m4_dnl
    };
')
    static OPGEN_INLINE opgen_state opgen_make(EACH(FIELDS, `COMPUTED FIELD', `, ')) {
        return IF(HAS_ONE_FIELD, `EACH(FIELDS, `FIELD')', `{EACH(FIELDS, `FIELD', `, ')}');
    }
