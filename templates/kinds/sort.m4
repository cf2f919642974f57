PART(`includes', `TEMPLATE(`scope/shield')#include <opgen/kernel/sort.hpp>
TEMPLATE(`scope/unshield')')

m4_define(`ORDER', `    using opgen_plain_key = PLAIN_KEY;
IF(HAS_SEGMENTS, `    using opgen_offsets = opgen::lookup<OFFSETS>;
')m4_dnl
    static constexpr bool opgen_descending = IF(IS_DESCENDING, `true', `false'), opgen_has_first = IF(HAS_FIRST, `true', `false');
IF(IS_GPU_ONLY, `FUNCTION(KEY, `u64', `key', `FORMULA(`opgen::wide_key')')', `FUNCTION(KEY, `auto', `key', `FORMULA(`opgen::as_key')')')')

PART(`members', `ORDER()FUNCTION(STORE, `void', `store', `AT()IF(IS_GIVEN, `CODE', `EACH(COPIES, `COPY', `; ')');')')

PART(`derived', `ORDER()FUNCTION(STORE, `void', `store', `ELEMENT_GRADIENTS(`opgen::effort::nan_safe_after_nan')')')

PART(`replay', `            opgen_forward::opgen_store(PASSED(STORE));
            return SLOPES_OF_RESULTS;
')

PART(`typed_planner', `opgen_plan_typed`'IF(IS_RAGGED, , `_rows')')
