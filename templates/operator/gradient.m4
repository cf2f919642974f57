m4_dnl A backward that GRADIENT derives, from the records of gen/emit/describe_primal.c.
m4_dnl The backward's kind has the part `derived'. The forward's has `replay', which runs the primal.

m4_dnl The forward's own functions, with a dual for each floating-point type.
m4_define(`PRIMAL_STRUCT', `    using opgen_number = std::common_type_t<float, COMPUTED_TYPES>;

    template <class opgen_dual> struct opgen_primal {
    template <class opgen_stored> using opgen_lifted = opgen::duals::lifted<opgen::compute_t<opgen_stored>, opgen_dual>;
    using T = opgen_lifted<storage_t>;
AXIS_TYPES(`opgen_lifted')EACH(PRIMAL, `OF_KIND(`members')')m4_dnl
    };
')

m4_dnl REPLAY(further directions, mode): declares the duals and the outputs, and runs the primal.
m4_define(`REPLAY', `m4_dnl
            using opgen_dual = opgen::duals::dual<opgen_number, WANTED_COUNT`'$1, $2>;
            using opgen_forward = opgen_primal<opgen_dual>;
EACH(RESULTS, `            [[maybe_unused]] opgen::duals::lifted<COMPUTED, opgen_dual> opgen_out_`'ARGUMENT`'IF(IS_SMALL, `BRACKETS = {}', ` = 0');
')$3EACH(PRIMAL, `OF_KIND(`replay')')')

m4_define(`SEEDED', `IF(IS_SMALL, `opgen::duals::all_along<opgen_dual`'BRACKETS, DIRECTION>(PARAMETER).items',
    `opgen_dual::template along<DIRECTION>(PARAMETER)')')
m4_define(`WEIGHTED', `opgen::duals::weighted(opgen_out_`'ARGUMENT, GRADIENT)')
m4_define(`SLOPES_OF_RESULTS', `typename opgen_dual::slopes_t()EACH(RESULTS, `IF(HAS_GRADIENT, ` + WEIGHTED')')')

m4_dnl PASSED(function): what that one of the primal is given.
m4_define(`PASSED', `EACH($1, `EACH(PARAMETERS, `IF(IS_WRITTEN, `opgen_out_`'PARAMETER', `IF(IS_WANTED, `SEEDED', `ARGUMENT')')', `, ')')')

m4_dnl SET_GRADIENTS(value): of each wanted input, by its OWN_DIRECTION.
m4_define(`OWN_DIRECTION', `DIRECTION`'IF(IS_SMALL, ` + opgen_item')')
m4_define(`SET_GRADIENTS', `EACH(WANTED, `IF(IS_SMALL, `            OPGEN_UNROLL
            for (int opgen_item = 0; opgen_item < opgen::items_in<int`'BRACKETS>; opgen_item++)
                opgen::item(GRADIENT, opgen_item)', `            GRADIENT') = opgen::on_the_way_to<STORED>($1);', `
')')

m4_dnl ELEMENT_GRADIENTS(effort): all of it, where each element stands alone. The replay then returns its slopes.
m4_define(`ELEMENT_GRADIENTS', `m4_dnl
            const auto opgen_found = opgen::duals::gradients_by<$1>([=](auto opgen_mode) {
REPLAY(, `decltype(opgen_mode)::value')            });
SET_GRADIENTS(`opgen_found.in[OWN_DIRECTION]')')
