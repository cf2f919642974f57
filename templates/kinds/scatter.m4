PART(`members', `IF(HAS_UPDATES, `UPDATES()',
    `STATE()FUNCTION(INDEX, `i64', `at', `FORMULA(`opgen::to_index')')LOAD_AND_COMBINE()')')

m4_dnl Each target's compute type is a state in turn.
m4_define(`UPDATES', `    using opgen_builtin = opgen::builtin::BUILTIN;
    static constexpr bool opgen_has_updates = true;

    template <class opgen_sink>FUNCTION(UPDATE, `void', `update', `AT()CODE;')
    template <class opgen_state>FUNCTION(COMBINE, `opgen_state', `combine',
    `IF(IS_GIVEN, `FORMULA(`opgen_state')', `AT()return opgen_builtin::combine(a, b);')')')

PART(`replay', `EACH(RESULTS, `m4_dnl
            [[maybe_unused]] const opgen::target_size ARGUMENT = {GRADIENT.size};
            return opgen_forward::opgen_load(PASSED(LOAD)).rise * GRADIENT[opgen_forward::opgen_at(PASSED(INDEX))];
')')

PART(`functor', `EACH(OUTPUTS, `
    // Combines atomically, and returns what was there before.
    INLINE STORED operator()(STORED *opgen_address, STORED opgen_value) const {
        using opgen_op = ::opgen_body::PREFIX::NAME()_op<AXIS_ARGUMENTS>;
        return opgen::atomic_apply<typename opgen_op::opgen_builtin>(
            opgen_address, opgen_value, [&](COMPUTED opgen_a, COMPUTED opgen_b) {
                return opgen_op::opgen_combine(opgen_a, opgen_b`'EACH(CONSTANTS, `, VALUE'));
            });
    }
')m4_dnl
')
