m4_dnl The part that the GPU and CPU files share. BACKEND is gpu or cpu.
m4_define(`CPU_LAUNCHER', `IF(GOES_IN_CHUNKS,
    `opgen::cpu::folding<NAME()_op<TYPE>, opgen::cpu::KIND<opgen::unfolded_t<NAME()_op<TYPE>>>, opgen::cpu::KIND<opgen::widened_t<NAME()_op<TYPE>>>>',
    `opgen::cpu::KIND<NAME()_op<TYPE>>')')m4_dnl
m4_define(`GPU_LAUNCHER', `IF(IS_FOLDABLE, `opgen::gpu::folding<opgen::gpu::KIND, NAME()_op<TYPE>>',
    `opgen::gpu::launcher<opgen::gpu::KIND<NAME()_op<TYPE>>>')')m4_dnl
m4_define(`LAUNCHER', `CASE(BACKEND, `cpu', `CPU_LAUNCHER', `OF_KIND(`gpu_launcher', `GPU_LAUNCHER')')')m4_dnl
m4_define(`CHOSEN', `IF(HAS_CHOICES, `opgen_choose_`'NAME()_`'INSTANCE', `LAUNCHER')')m4_dnl
m4_define(`INSTANTIATION', `template opgen_status LAUNCHER`'(const opgen_plan *);
')m4_dnl
m4_define(`CHOOSER', `IF(HAS_CHOICES, `
static opgen_status CHOSEN`'(const opgen_plan *opgen_given) {
    static const opgen_choice opgen_values[] = {
EACH(CASES, `       EACH(BINDINGS, `IF(HAS_VALUES, ` {opgen::i64(VALUE), SPELLING},')')
')m4_dnl
    };
    static const opgen_launcher opgen_launchers[] = {
EACH(CASES, `        LAUNCHER,
')m4_dnl
    };
    return opgen_run_chosen(opgen_given, opgen_values, opgen_launchers, CASE_COUNT);
}
')')m4_dnl

using opgen_body::PREFIX::NAME()_op;

IF(IS_PART, `EACH(CASES, `INSTANTIATION()')', `IF(IS_APART, `EACH(INSTANCES, `#if OPGEN_INSTANCE == INSTANCE
CHOOSER()extern "C" OPGEN_API const opgen_launcher opgen_lazy_launcher = CHOSEN;
#endif
')', `EACH(INSTANCES, `IF_ANY(AXES, `EACH(CASES, `IF(IS_IN_PARTS, `extern ')INSTANTIATION()')', `INSTANTIATION()')')m4_dnl
EACH(INSTANCES, `CHOOSER()')
extern "C" IF(IS_LAZY, `OPGEN_API ')const opgen_launcher opgen_`'BACKEND()_`'STEM[] = {
EACH(INSTANCES, `    CHOSEN,
')m4_dnl
};
')')m4_dnl
