#include "PREFIX.h"

#include <opgen/plan.h>
EACH(OPERATORS, `
// NAME

CASE(KIND, `kernel', , `extern const opgen_launcher opgen_cpu_`'STEM[];
')IF(HAS_CUDA, `extern const opgen_launcher opgen_gpu_`'STEM[];
')m4_dnl

static const opgen_operator opgen_op_`'NAME = {
    .op = {
        .size = sizeof(opgen_op),
        .name = "NAME",
        .doc = DOC_STRING,
        .kind = KIND_CONSTANT,
        .arg_count = ARGUMENT_COUNT,
IF_ANY(ROLES, `        .args = (const opgen_parameter[]){EACH(ROLES, `ROLE', `, ')},
')m4_dnl
        .type_count = INSTANCE_COUNT,
        .types = (const opgen_type[]){
EACH(INSTANCES, `            TYPE_ROW,
')m4_dnl
        },
        .call = opgen_plan_call,
        .infer = opgen_plan_result,
    },
IF(USES_POSITION, `    .uses_position = true,
')IF(IS_ORDERED, `    .is_ordered = true,
')CASE(KIND, `kernel', , `    .cpu = opgen_cpu_`'STEM,
')IF(HAS_CUDA, `    .gpu = opgen_gpu_`'STEM,
')m4_dnl
};
EACH(INSTANCES, `
opgen_status SYMBOL`'(PARAMETERS) {
    const opgen_operand opgen_operands[] = {OPERANDS};
    return opgen_plan_typed(QUEUE, &opgen_op_`'NAME, INSTANCE, opgen_operands, COUNT);
}
')')
const opgen_library *PREFIX()_library(void) {
    static const opgen_op *const by_name[] = {
EACH(SORTED_NAMES, `        &opgen_op_`'NAME.op,
')m4_dnl
        NULL,
    };
    static const opgen_library library = {
        .size = sizeof(opgen_library),
        .prefix = "PREFIX",
        .op_count = sizeof by_name / sizeof *by_name - 1,
        .ops = by_name,
    };
    return &library;
}

// For the lambdas of PREFIX.cuh, which are planned like any other MAP.
OPGEN_API opgen_status PREFIX()_plan(opgen_queue *q, const opgen_operator *op,
                                const opgen_operand *operands, int64_t n) {
    return opgen_plan_typed(q, op, 0, operands, n);
}
