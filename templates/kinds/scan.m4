m4_define(`SCAN_FLAGS', `    static constexpr bool opgen_exclusive = IF(IS_EXCLUSIVE, `true', `false');
    static constexpr bool opgen_reverse = IF(IS_REVERSE, `true', `false');
')

PART(`members', `FOLD(`SCAN_FLAGS')m4_dnl
IF(HAS_FAST_COMBINE, `FUNCTION(FAST_COMBINE, `opgen_state', `fast_combine', `FORMULA(`opgen_make')')')')

PART(`derived', `STATE(`SCAN_FLAGS')m4_dnl
FUNCTION(IDENTITY, `opgen_state', `identity', `            return 0;')m4_dnl
FUNCTION(LOAD, `opgen_state', `load', `            return opgen_state(EACH(RESULTS, `GRADIENT'));')m4_dnl
FUNCTION(COMBINE, `opgen_state', `combine', `            return a + b;')m4_dnl
FUNCTION(STORE, `void', `store', `ELEMENT_GRADIENTS(`opgen::effort::nan_safe_after_nan')')')

PART(`replay', `            return opgen_forward::opgen_load(PASSED(LOAD)).rise * acc;
')
