/* Where a library's planner meets its kernels. Private to one library, and free to change. */
#pragma once

#include <opgen/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One argument of a call, checked against the operator's role and type for it. */
typedef struct opgen_operand {
    union {
        const void *data;
        double real;
        int64_t integer;
        uint64_t natural;
    };
    int64_t size; /* of a lookup or a target */
} opgen_operand;

typedef struct opgen_plan {
    opgen_queue *queue;
    const opgen_op *op;
    const opgen_type *types; /* of each argument */
    const opgen_operand *operands;
    int64_t n;
} opgen_plan;

/* One for each operator, type and back end. */
typedef opgen_status (*opgen_launcher)(const opgen_plan *plan);

typedef struct opgen_operator {
    opgen_op op;
    const opgen_launcher *cpu, *gpu; /* by instance; NULL where that back end is missing */
} opgen_operator;

#ifdef OPGEN_WITHOUT_CUDA
#define OPGEN_IF_CUDA(launchers) NULL
#else
#define OPGEN_IF_CUDA(launchers) launchers
#endif

opgen_status opgen_plan_typed(opgen_queue *queue, const opgen_operator *op, int instance,
                              const opgen_operand *operands, int64_t n);
opgen_status opgen_plan_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                             int arg_count, const opgen_options *options);

#ifdef __cplusplus
}
#endif
