PART(`members', `FOLD(`    static constexpr bool opgen_ordered = IF(IS_ORDERED, `true', `false');
')')
