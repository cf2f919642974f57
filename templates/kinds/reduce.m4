PART(`members', `FOLD(`    static constexpr bool opgen_ordered = IF(IS_ORDERED, `true', `false');
')')

m4_dnl Its backward is a ROW. With no tape, the output is just the sum of what each element gives.
PART(`replay', `IF(HAS_TAPE, `m4_dnl
            auto acc = opgen_tape.template opgen_take<0>(opgen_forward::opgen_load(PASSED(LOAD)));
            if (opgen_row.opgen_is_done())
                return;
IF(HAS_STATE, `IF(HAS_TIES, `            acc = opgen::BUILTIN`'(acc, opgen_forward::opgen_identity(PASSED(IDENTITY)));
')')m4_dnl
            opgen_forward::opgen_store(PASSED(STORE));
', `EACH(RESULTS, `            opgen_tape.add_element(opgen::duals::weighted(opgen_dual(opgen_forward::opgen_load(PASSED(LOAD))), GRADIENT));
')')')
