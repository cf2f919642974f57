PART(`includes', `EACH(REDUCTIONS, `#include "PREFIX()_`'REDUCTION.hpp"
')')

PART(`members', `    using opgen_collectives = opgen::types<EACH(COLLECTIVES, `
        opgen::collective<PASS, opgen::WAY`'IF_ANY(CASES, `<storage_t`'EACH(CASES, `, REDUCTION()_op<TYPE>')>')`'ARGUMENT>', `,')>;
    static constexpr int opgen_short_length = SHORT_LENGTH;
EACH(BODY, `
    template <class opgen_pass>
    static INLINE auto opgen_body([[maybe_unused]] opgen_pass &opgen_row, EACH(PARAMETERS, `DECLARATION', `, ')) {
EACH(IMPLICIT_NAMES, `        [[maybe_unused]] const i64 IMPLICIT = opgen_row.IMPLICIT;
')m4_dnl
EACH(EXTREMES, `        using opgen::hoistable::EXTREME;
')m4_dnl
        {
AT()CODE;
RESUME
        }
    }
')')

PART(`typed_planner', `opgen_plan_typed_rows')
