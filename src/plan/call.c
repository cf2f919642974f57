// opgen_call: options, argument lists and batches.
#include "planner.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    opgen_queue *queue;
    const opgen_op *op;
    opgen_options options;
} Call;

static bool has_elementwise_array(const opgen_op *op) {
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_elementwise(role_of(op, arg)))
            return true;
    return false;
}

// The caller may have been compiled against an older or a newer opgen_options.
static opgen_status copy_options(Call *call, const opgen_options *given) {
    if (given->size < sizeof given->size || given->size > 4096)
        return refuse(OPGEN_ERROR_VALUE, call->op, WHOLE_CALL,
                      "the options' size is %" PRIu32 "; set it to sizeof(opgen_options)",
                      given->size);
    for (size_t at = sizeof *given; at < given->size; at++)
        if (((const char *)given)[at])
            return refuse(OPGEN_ERROR_UNSUPPORTED, call->op, WHOLE_CALL,
                          "the options set a field that is newer than this library");
    memcpy(&call->options, given, given->size < sizeof *given ? given->size : sizeof *given);
    return OPGEN_OK;
}

static opgen_status read_options(Call *call, const opgen_options *given) {
    if (given)
        TRY(copy_options(call, given));
    if (call->options.batch < 0)
        return refuse(OPGEN_ERROR_VALUE, call->op, WHOLE_CALL, "the batch is negative, %" PRId64,
                      call->options.batch);
    if (has_elementwise_array(call->op) ? call->options.n != 0 : !given)
        return refuse(OPGEN_ERROR_VALUE, call->op, WHOLE_CALL,
                      given ? "its arrays settle n, so the options must not"
                            : "it has no array, so the options must give n");
    return OPGEN_OK;
}

static opgen_status check_argument(const Call *call, int arg, const opgen_arg *given) {
    bool is_number = given->kind == OPGEN_ARG_FLOAT || given->kind == OPGEN_ARG_INT ||
                     given->kind == OPGEN_ARG_UINT;
    if (role_of(call->op, arg) == OPGEN_SCALAR)
        return is_number ? OPGEN_OK : refuse(OPGEN_ERROR_TYPE, call->op, arg, "must be a number");
    if (given->kind != OPGEN_ARG_TENSOR)
        return refuse(OPGEN_ERROR_TYPE, call->op, arg, "must be a tensor");
    return check_tensor(call->queue, call->op, arg, given->value.tensor);
}

typedef struct {
    opgen_plan plan;
    int instance;
    opgen_operand operands[OPGEN_MAX_ARGS];
} Planned;

static opgen_status plan_list(const Call *call, const opgen_arg *args, Planned *planned) {
    const opgen_op *op = call->op;
    for (int arg = 0; arg < op->arg_count; arg++)
        TRY(check_argument(call, arg, &args[arg]));
    TRY(choose_instance(op, args, call->options.type, &planned->instance));
    planned->plan = (opgen_plan){.queue = call->queue,
                                 .op = op,
                                 .types = opgen_type_row(op, planned->instance) + 1,
                                 .n = call->options.n};
    TRY(bind_arguments(&planned->plan, args, planned->operands));
    return check_memory(&planned->plan);
}

static opgen_status run_list(const Call *call, const opgen_arg *args) {
    Planned planned;
    TRY(plan_list(call, args, &planned));
    return run_plan(&planned.plan, planned.instance);
}

static opgen_status blame_list(opgen_status status, int64_t list) {
    Phrase cause = {""};
    add_to_phrase(&cause, "%s", opgen_last_error());
    return opgen_fail(status, "%s (in list %" PRId64 " of the batch)", cause.text, list);
}

// Every list is checked before any runs, so that a refused batch has written nothing.
static opgen_status run_batch(const Call *call, const opgen_arg *lists) {
    int length = call->op->arg_count;
    for (int64_t list = 0; list < call->options.batch; list++) {
        Planned planned;
        opgen_status status = plan_list(call, lists + list * length, &planned);
        if (status != OPGEN_OK)
            return blame_list(status, list);
    }
    for (int64_t list = 0; list < call->options.batch; list++)
        TRY(run_list(call, lists + list * length));
    return OPGEN_OK;
}

opgen_status opgen_plan_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                             int arg_count, const opgen_options *options) {
    Call call = {.queue = queue, .op = op};
    TRY(check_queue(queue, (const opgen_operator *)op));
    if (arg_count != op->arg_count)
        return refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL, "takes %d arguments, not %d", op->arg_count,
                      arg_count);
    if (arg_count > 0 && !args)
        return refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the arguments are NULL");
    TRY(read_options(&call, options));
    return call.options.batch > 1 ? run_batch(&call, args) : run_list(&call, args);
}
