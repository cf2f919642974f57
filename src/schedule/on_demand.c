// Kernels that NVRTC compiles at their first use. An instance's traits come from it too. What is
// compiled stays until the process ends, and threads publish it without a lock.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for asprintf
#include "schedule.h"

#include <opgen/jit.h>

#include <stdio.h>
#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 70 };

// One case, as queues of one architecture and one setting see it.
typedef struct opgen_compiled {
    struct opgen_compiled *next;
    int device_architecture;
    opgen_request request; // for any of its parts
    const char *type;
    opgen_traits traits;
    opgen_kernel kernels[OPGEN_MOST_KERNELS];
} Compiled;

static opgen_status out_of_memory(const opgen_op *op) {
    return opgen_fail(OPGEN_ERROR_MEMORY, "%s: out of memory", op->name);
}

// `pattern` has a place for a name of opgen's, and then one for the operator's own text.
static opgen_status find(opgen_request request, const char *pattern, const char *name,
                         const char *text, opgen_binary **binary) {
    char *expression;
    if (asprintf(&expression, pattern, name, text) < 0)
        return out_of_memory(request.op);
    request.expression = expression;
    opgen_status status = opgen_find_binary(&request, binary);
    free(expression);
    return status;
}

// A folder that was exported for an older GPU serves too. This leaves that one in the request.
static opgen_status find_constant(opgen_request *request, const char *pattern, const char *name,
                                  const char *text, opgen_binary **binary) {
    char header[64];
    snprintf(header, sizeof header, "opgen/gpu/%s.cuh", opgen_kinds[request->op->kind].word);
    opgen_request attempt = *request;
    attempt.header = header;
    attempt.is_constant = true;
    opgen_status status = find(attempt, pattern, name, text, binary);
    if (status != OPGEN_ERROR_NOT_COMPILED)
        return status;
    char cause[1024];
    snprintf(cause, sizeof cause, "%s", opgen_last_error());
    for (attempt.reach = OPGEN_EXPORTED; --attempt.architecture >= OLDEST_ARCHITECTURE;)
        if (find(attempt, pattern, name, text, binary) == OPGEN_OK) {
            request->architecture = attempt.architecture;
            return OPGEN_OK;
        }
    return opgen_fail(status, "%s", cause);
}

static opgen_status find_values(opgen_request request, const opgen_instance_source *source,
                                opgen_binary **binary) {
    return find_constant(&request, "opgen::gpu::%s<%s>()", "values", source->values, binary);
}

static opgen_status find_traits(opgen_request *request, const char *type, opgen_binary **binary) {
    return find_constant(request, "opgen::gpu::instance<opgen::gpu::%s<%s>>::traits()",
                         opgen_kinds[request->op->kind].word, type, binary);
}

static opgen_status find_kernel(const Schedule *schedule, int config, opgen_kernel **kernel) {
    Compiled *compiled = schedule->source;
    *kernel = &compiled->kernels[config];
    if (__atomic_load_n(&(*kernel)->binary, __ATOMIC_ACQUIRE))
        return OPGEN_OK;
    const KernelInfo *info = opgen_kernel_info(compiled->traits.configs[config].kernel);
    opgen_request request = compiled->request;
    request.header = info->header;
    opgen_binary *binary = NULL, *none = NULL;
    TRY(find(request, "opgen::gpu::entry<opgen::gpu::%s<%s>>", info->name, compiled->type,
             &binary));
    if (!__atomic_compare_exchange_n(&(*kernel)->binary, &none, binary, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        opgen_free_binary(binary);
    return OPGEN_OK;
}

static opgen_status add_compiled(opgen_request request, opgen_case *variant, Compiled **compiled) {
    Compiled draft = {
        .device_architecture = request.architecture, .request = request, .type = variant->type};
    opgen_binary *binary = NULL;
    TRY(find_traits(&draft.request, variant->type, &binary));
    opgen_read_constant(binary, &draft.traits, sizeof draft.traits);
    opgen_free_binary(binary);
    if (!(*compiled = malloc(sizeof draft)))
        return out_of_memory(request.op);
    **compiled = draft;
    while (!__atomic_compare_exchange_n(&variant->compiled, &(*compiled)->next, *compiled, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return OPGEN_OK;
}

static opgen_status schedule_of(opgen_request request, opgen_case *variant, Schedule *schedule) {
    Compiled *compiled = __atomic_load_n(&variant->compiled, __ATOMIC_ACQUIRE);
    while (compiled && (compiled->device_architecture != request.architecture ||
                        compiled->request.reach != request.reach))
        compiled = compiled->next;
    if (!compiled)
        TRY(add_compiled(request, variant, &compiled));
    *schedule =
        (Schedule){&compiled->traits, compiled->request.architecture, find_kernel, compiled};
    return OPGEN_OK;
}

// Threads that meet here store the same values.
static opgen_status learn_values(opgen_request request, opgen_instance_source *source) {
    if (request.op->choice_count == 0 || __atomic_load_n(&source->has_values, __ATOMIC_ACQUIRE))
        return OPGEN_OK;
    opgen_binary *binary = NULL;
    TRY(find_values(request, source, &binary));
    int count = source->case_count * request.op->choice_count;
    int64_t *values = malloc(count * sizeof *values);
    if (values)
        opgen_read_constant(binary, values, count * sizeof *values);
    opgen_free_binary(binary);
    if (!values)
        return out_of_memory(request.op);
    for (int at = 0; at < count; at++)
        __atomic_store_n(&source->choices[at].value, values[at], __ATOMIC_RELAXED);
    free(values);
    __atomic_store_n(&source->has_values, true, __ATOMIC_RELEASE);
    return OPGEN_OK;
}

static opgen_status run(const opgen_plan *plan, opgen_instance_source *source) {
    const opgen_device *device = opgen_queue_device(plan->queue);
    opgen_request request = {plan->op, .architecture = device->architecture,
                             .reach = device->may_compile ? OPGEN_COMPILED : OPGEN_EXPORTED};
    int row;
    TRY(learn_values(request, source));
    TRY(opgen_choose(plan, source->choices, source->case_count, &row));
    if (plan->count == 0)
        return OPGEN_OK;
    Schedule schedule;
    TRY(schedule_of(request, &source->cases[row], &schedule));
    return opgen_schedule(&schedule, plan);
}

static opgen_status noting_failure(opgen_instance_source *source, opgen_status status) {
    if (status == OPGEN_ERROR_NOT_COMPILED)
        __atomic_store_n(&source->has_failed, true, __ATOMIC_RELAXED);
    return status;
}

opgen_status opgen_run_on_demand(const opgen_plan *plan) {
    const opgen_op *op = plan->op;
    opgen_instance_source *source =
        &op->source->instances[(plan->types - op->types) / (1 + op->arg_count)];
    return noting_failure(source, run(plan, source));
}

// ---- Ahead of the calls -------------------------------------------------------------------------

static opgen_status export_and_free(opgen_binary *binary, const char *folder) {
    opgen_status status = opgen_export_binary(binary, folder);
    opgen_free_binary(binary);
    return status;
}

static bool has_been_compiled(opgen_request request, const opgen_case *variant) {
    if (__atomic_load_n(&variant->compiled, __ATOMIC_ACQUIRE))
        return true;
    opgen_binary *binary = NULL;
    request.reach = OPGEN_CACHED;
    bool is_found = find_traits(&request, variant->type, &binary) == OPGEN_OK;
    opgen_free_binary(binary);
    return is_found;
}

// Another shape, or another GPU, may choose any of its kernels.
static opgen_status export_case(opgen_request request, opgen_case *variant, const char *folder) {
    Schedule schedule;
    TRY(schedule_of(request, variant, &schedule));
    for (int config = 0; config < OPGEN_MOST_KERNELS; config++) {
        opgen_kernel *kernel;
        if (!schedule.traits->configs[config].kernel)
            continue;
        TRY(find_kernel(&schedule, config, &kernel));
        TRY(opgen_export_binary(kernel->binary, folder));
    }
    opgen_binary *traits = NULL;
    TRY(find_traits(&request, variant->type, &traits));
    return export_and_free(traits, folder);
}

static opgen_status export_instance(opgen_request request, opgen_instance_source *source,
                                    const char *folder) {
    bool is_used = false;
    for (opgen_case *variant = source->cases; variant < source->cases + source->case_count;
         variant++)
        if (has_been_compiled(request, variant)) {
            TRY(export_case(request, variant, folder));
            is_used = true;
        }
    if (!is_used || request.op->choice_count == 0)
        return OPGEN_OK;
    opgen_binary *values = NULL;
    TRY(find_values(request, source, &values));
    return export_and_free(values, folder);
}

static opgen_status compile_first(opgen_request request, opgen_instance_source *source) {
    Schedule schedule;
    TRY(schedule_of(request, source->cases, &schedule));
    return find_kernel(&schedule, first_config(schedule.traits), &(opgen_kernel *){NULL});
}

opgen_status opgen_precompile(const opgen_op *op, int instance, int architecture,
                              const char *folder) {
    opgen_instance_source *source = &op->source->instances[instance];
    opgen_request request = {op, .architecture = architecture, .reach = OPGEN_COMPILED};
    return noting_failure(source, folder ? export_instance(request, source, folder)
                                         : compile_first(request, source));
}
