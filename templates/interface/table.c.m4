m4_dnl A lazy library has no launchers at first. Each is filled in once it has been compiled. Its
m4_dnl typed functions are most of this file's compile time, and only C calls them.
m4_define(`LAUNCHERS', `IF(IS_LAZY, `static opgen_launcher opgen_$1_`'STEM[INSTANCE_COUNT];', `extern const opgen_launcher opgen_$1_`'STEM[];')
')m4_dnl
#include "PREFIX.h"

#include <opgen/gpu/traits.h>
IF(HAS_PROGRAM, `#include <opgen/jit.h>

extern opgen_program opgen_program_`'PREFIX;
')m4_dnl
EACH(STRUCTS, `extern const opgen_struct opgen_struct_`'SYMBOL;
')m4_dnl
EACH(OPERATORS, `
// NAME

IF(HAS_SOURCE, `extern const struct opgen_source opgen_source_`'STEM;
')IF(HAS_CPU, `LAUNCHERS(`cpu')')IF(HAS_GPU, `IF(IS_ON_DEMAND, `static opgen_launcher opgen_gpu_`'STEM[] = {EACH(INSTANCES, `opgen_run_on_demand', `, ')};
', `LAUNCHERS(`gpu')')')m4_dnl

TEMPLATE(`interface/op')IF(IS_LAZY, `#ifdef OPGEN_EXPORTING
')IF(HAS_TYPED_CALLS, `EACH(INSTANCES, `
opgen_status SYMBOL`'(PARAMETERS) {
    const opgen_operand opgen_operands[] = {OPERANDS};
    return OF_KIND(`typed_planner', `opgen_plan_typed')(QUEUE, &opgen_listed_`'NAME, INSTANCE, opgen_operands, COUNT);
}
')')IF(IS_LAZY, `#endif
')')
TEMPLATE(`interface/library')IF(HAS_CUDA, `
// For the lambdas of PREFIX.cuh, which are planned and scheduled like any other MAP.
OPGEN_API opgen_status PREFIX()_plan(opgen_queue *q, const opgen_op *op,
                                const opgen_operand *operands, int64_t n) {
    return opgen_plan_typed(q, op, 0, operands, n);
}

OPGEN_API opgen_status PREFIX()_opgen_schedule(const opgen_plan *plan, const opgen_prebuilt *kernels) {
    return opgen_run_prebuilt(plan, kernels);
}
')m4_dnl
