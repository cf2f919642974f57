PART(`members', `FUNCTION(BODY, `void', `body', `AT()CODE;')')

PART(`derived', `
    static constexpr bool opgen_has_efforts = true;
    template <opgen::effort opgen_effort = opgen::effort::nan_safe_after_nan>m4_dnl
FUNCTION(BODY, `void', `body', `ELEMENT_GRADIENTS(`opgen_effort')')')

PART(`replay', `            opgen_forward::opgen_body(PASSED(BODY));
            return SLOPES_OF_RESULTS;
')

PART(`functor', `CASE(RETURNS, `several', `
    struct opgen_outputs {
EACH(OUTPUTS, `        STORED ARGUMENT;
')m4_dnl
    };
')
    INLINE CASE(RETURNS, `nothing', `void', `one', `EACH(OUTPUTS, `STORED')', `opgen_outputs') operator()(EACH(INPUTS, `STORED ARGUMENT', `, ')) const {
EACH(OUTPUTS, `        COMPUTED opgen_`'ARGUMENT = CASE(ROLE, `out', `0', `opgen::widen(ARGUMENT)');
')m4_dnl
        ::opgen_body::PREFIX::NAME()_op<AXIS_ARGUMENTS>::opgen_body(EACH(ARGUMENTS, `CASE(ROLE, `scalar', `ARGUMENT', `in', `opgen::widen(ARGUMENT)', `opgen_`'ARGUMENT')', `, '));
CASE(RETURNS, `nothing', , `one', `        return EACH(OUTPUTS, `opgen::narrow<STORED>(opgen_`'ARGUMENT)');
', `        return {EACH(OUTPUTS, `opgen::narrow<STORED>(opgen_`'ARGUMENT)', `, ')};
')m4_dnl
    }
')

m4_dnl A kernel can launch any MAP without further axes, a require, a small array or a folded output, so device code needs those that have no functor too.
PART(`device_include', `IF(HAS_FUNCTOR, , `#include "STEM.hpp"
')')
PART(`child_case', `IF_ANY(AXES, , `IF_ANY(REQUIREMENTS, , `IF(ALWAYS_FOLDS, , `IF_ANY(INNER_SHAPES, , `        case id::CPP_NAME: return opgen::gpu::offer<NAME()_op, T, TYPE_NAMES>(visit);
')')')')')
