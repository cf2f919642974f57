PART(`includes', `IF(HAS_ORDER, `TEMPLATE(`scope/shield')#include <opgen/kernel/searches.hpp>
TEMPLATE(`scope/unshield')')EACH(REDUCTIONS, `#include "PREFIX()_`'REDUCTION.hpp"
')')

m4_dnl ROW_BODY(text)
m4_define(`ROW_BODY', `    using opgen_collectives = opgen::types<EACH(COLLECTIVES, `
        opgen::collective<PASS, opgen::WAY`'IF_ANY(CASES, `<storage_t`'EACH(CASES, `, REDUCTION()_op<TYPE>')>')`'ARGUMENT>', `,')IF(IS_CHECKED, `IF_ANY(COLLECTIVES, `,')
        opgen::collective<CHECKING_PASS, opgen::row_min>, opgen::collective<CHECKING_PASS, opgen::row_max>')>;
    static constexpr bool opgen_is_checked = IF(IS_CHECKED, `true', `false');
    static constexpr bool opgen_picks = IF(PICKS, `true', `false');
EACH(BODY, `
    template <class opgen_pass>
    static INLINE auto opgen_`'IF(IS_CHECKED, `unchecked', `body')([[maybe_unused]] opgen_pass &opgen_row, EACH(PARAMETERS, `DECLARATION', `, ')) {
EACH(IMPLICIT_NAMES, `        [[maybe_unused]] const i64 IMPLICIT = opgen_row.IMPLICIT;
')m4_dnl
EACH(EXTREMES, `        using opgen::hoistable::EXTREME;
')m4_dnl
EACH(UPDATED_ROWS, `        opgen::assign(UPDATED, opgen_old_`'UPDATED);
')m4_dnl
        {
$1
RESUME
        }
    }
IF(IS_CHECKED, `
    template <class opgen_pass>
    static INLINE auto opgen_body(opgen_pass &opgen_row, EACH(PARAMETERS, `DECLARATION', `, ')) {
        opgen_unchecked(opgen_row, EACH(PARAMETERS, `PARAMETER', `, '));
        if (!opgen_row.opgen_is_done())
            opgen::check_row<COLLECTIVE_COUNT>(opgen_row, opgen_require`'EACH(ROW_OUTPUTS, `, ROW_OUTPUT'));
    }
')')')

PART(`members', `ROW_BODY(`AT()CODE;')')

m4_define(`ROW_MODE', `opgen::duals::mode::IF(HAS_TIES, `exact', `nan_safe')')
m4_define(`OR_FAST', `IF(HAS_TIES, , `opgen_pass::is_fast ? opgen::duals::mode::fast : ')')

PART(`derived', `
IF(HAS_TIES, , `    static constexpr int opgen_first_fast_pass = FIRST_OWN_PASS;
')ROW_BODY(`REPLAY(` + TAPED_PARTS', `OR_FAST()ROW_MODE', `m4_dnl
            opgen::duals::tape<NAME()_op, opgen_pass, opgen_dual, WANTED_COUNT, TAPED, ATTACHED> opgen_tape(opgen_row);
')m4_dnl
EACH(RESULTS, `IF(HAS_GRADIENT, `            opgen_tape.add_`'IF(IS_OF_ROW, `row', `element')(WEIGHTED);
')')m4_dnl
            opgen_tape.reverse(opgen::types<EACH(ROW_SLOPES, `opgen::duals::row_slope<OF, DIRECTION>', `, ')>());
            if (opgen_row.opgen_is_done())
                return;
SET_GRADIENTS(`opgen_tape.for_`'IF(IS_OF_ROW, `row', `element')(OWN_DIRECTION)')')')

PART(`replay', `            opgen_forward::opgen_body(opgen_tape, PASSED(BODY));
            if (opgen_row.opgen_is_done())
                return;
')

PART(`typed_planner', `opgen_plan_typed_rows')
