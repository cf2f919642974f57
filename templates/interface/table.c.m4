#include "PREFIX.h"

#include <opgen/plan.h>
EACH(STRUCTS, `extern const opgen_struct opgen_struct_`'SYMBOL;
')m4_dnl
EACH(OPERATORS, `
// NAME

IF(HAS_CPU, `extern const opgen_launcher opgen_cpu_`'STEM[];
')IF(HAS_CUDA, `extern const opgen_launcher opgen_gpu_`'STEM[];
')m4_dnl

TEMPLATE(`interface/op')EACH(INSTANCES, `
opgen_status SYMBOL`'(PARAMETERS) {
    const opgen_operand opgen_operands[] = {OPERANDS};
    return OF_KIND(`typed_planner', `opgen_plan_typed')(QUEUE, &opgen_listed_`'NAME, INSTANCE, opgen_operands, COUNT);
}
')')
TEMPLATE(`interface/library')
// For the lambdas of PREFIX.cuh, which are planned like any other MAP.
OPGEN_API opgen_status PREFIX()_plan(opgen_queue *q, const opgen_op *op,
                                const opgen_operand *operands, int64_t n) {
    return opgen_plan_typed(q, op, 0, operands, n);
}
