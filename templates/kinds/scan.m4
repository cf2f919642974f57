PART(`members', `FOLD(`    static constexpr bool opgen_exclusive = IF(IS_EXCLUSIVE, `true', `false');
')')
