// opgen_call: what holds for a whole call, before its lists are read.
#include "planner.h"

#include <inttypes.h>
#include <string.h>

static bool has_walked_array(const opgen_op *op) {
    for (int arg = 0; arg < op->arg_count; arg++)
        if (is_walked(op, arg) && !is_among(op->folded, arg))
            return true;
    return false;
}

// The caller may have been compiled against an older or a newer opgen_options.
static opgen_status copy_options(Call *call, const opgen_options *given) {
    if (given->size < sizeof given->size || given->size > 4096)
        return opgen_refuse(OPGEN_ERROR_VALUE, call->op, WHOLE_CALL,
                            "the options' size is %" PRIu32 "; set it to sizeof(opgen_options)",
                            given->size);
    for (size_t at = sizeof *given; at < given->size; at++)
        if (((const char *)given)[at])
            return opgen_refuse(OPGEN_ERROR_UNSUPPORTED, call->op, WHOLE_CALL,
                                "the options set a field that is newer than this library");
    memcpy(&call->options, given, given->size < sizeof *given ? given->size : sizeof *given);
    return OPGEN_OK;
}

static opgen_status check_n(const Call *call, bool has_options) {
    const opgen_op *op = call->op;
    TRY(opgen_check_count(op, call->options.n));
    bool needs_n = !has_trait(op, OPGEN_IS_OPAQUE) && !has_walked_array(op);
    if (needs_n && !has_options)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL,
                            "it has no array, so the options must give n");
    if (!needs_n && call->options.n != 0)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL,
                            "its arguments settle n, so the options must not");
    return OPGEN_OK;
}

static opgen_status read_options(Call *call, const opgen_options *given) {
    const opgen_op *op = call->op;
    const opgen_options *options = &call->options;
    if (given)
        TRY(copy_options(call, given));
    if (options->batch < 0)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the batch is negative, %" PRId64,
                            options->batch);
    if (options->naxes < 0 || (options->naxes > 0 && !options->axes))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "naxes is %" PRId64 "%s",
                            options->naxes, options->axes ? "" : ", and axes is NULL");
    if (options->axes && !folds(op))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "only a %s takes axes",
                            opgen_kinds_phrase(OPGEN_FOLDS_AXES, " or a ").text);
    return check_n(call, given != NULL);
}

opgen_status opgen_plan_results(const opgen_op *op, const opgen_arg *args,
                                const opgen_options *options, bool keeps_axes, int *instance,
                                opgen_result *results) {
    Call call = {.op = op};
    TRY(read_options(&call, options));
    return opgen_describe_list(&call, args, keeps_axes, instance, results);
}

opgen_status opgen_plan_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                             int arg_count, const opgen_options *options) {
    Call call = {.queue = queue, .op = op};
    TRY(opgen_check_queue(queue, op));
    if (arg_count != op->arg_count)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL, "takes %d arguments, not %d",
                            op->arg_count, arg_count);
    if (arg_count > 0 && !args)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, WHOLE_CALL, "the arguments are NULL");
    TRY(read_options(&call, options));
    if (call.options.batch > 1)
        return opgen_run_batch(&call, args);
    Planned planned;
    TRY(opgen_plan_list(&call, args, &planned));
    return opgen_run_plan(&planned.plan, planned.instance);
}
