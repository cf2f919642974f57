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
    bool is_widened;
    char *type;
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

// The form of the operator that the kernels take: see kernel/folded.hpp.
static char *spell_type(const opgen_request *request, bool is_widened) {
    char *type;
    return asprintf(&type, is_widened ? "opgen::widened_t<%s>" : "%s", request->type) < 0 ? NULL
                                                                                          : type;
}

static opgen_status add_compiled(const Site *site, bool is_widened, Compiled **compiled) {
    Compiled draft = {NULL, site->request.architecture, site->request, is_widened,
                      .type = spell_type(&site->request, is_widened)};
    opgen_binary *binary = NULL;
    opgen_status status = draft.type ? find_traits(&draft.request, draft.type, &binary)
                                     : out_of_memory(site->request.op);
    if (status != OPGEN_OK)
        return free(draft.type), status;
    opgen_read_constant(binary, &draft.traits, sizeof draft.traits);
    opgen_free_binary(binary);
    Compiled *own = *compiled = malloc(sizeof draft);
    if (!own)
        return free(draft.type), out_of_memory(site->request.op);
    *own = draft;
    while (!__atomic_compare_exchange_n(&site->variant->compiled, &own->next, own, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return OPGEN_OK;
}

static opgen_status open_site(const void *context, bool is_widened, Schedule *schedule) {
    const Site *site = context;
    Compiled *compiled = __atomic_load_n(&site->variant->compiled, __ATOMIC_ACQUIRE);
    while (compiled &&
           (compiled->device_architecture != site->request.architecture ||
            compiled->request.reach != site->request.reach || compiled->is_widened != is_widened))
        compiled = compiled->next;
    if (!compiled)
        TRY(add_compiled(site, is_widened, &compiled));
    *schedule = (Schedule){&compiled->traits, compiled->request.architecture, find_kernel,
                           .source = compiled};
    return OPGEN_OK;
}

// It is for the same architecture as the other kernels.
static opgen_status find_folder(const void *context, opgen_kernel **kernel) {
    Site site = *(const Site *)context;
    Schedule schedule;
    TRY(open_site(&site, site.request.op->always_folds, &schedule));
    site.request.architecture = schedule.architecture;
    const char *failure = opgen_find_folder(&site, kernel);
    return failure ? opgen_fail(OPGEN_ERROR_NOT_COMPILED, "%s", failure) : OPGEN_OK;
}

// Threads that meet here store the same values.
static opgen_status learn_values(opgen_request request, opgen_instance_source *source) {
    if (__atomic_load_n(&source->has_values, __ATOMIC_ACQUIRE))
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

static opgen_status run(const opgen_plan *given, opgen_instance_source *source) {
    opgen_plan chosen;
    const opgen_plan *plan = given;
    if (plan->op->choice_count > 0) {
        chosen = *given;
        TRY(learn_values(request_for(plan), source));
        TRY(opgen_choose(plan, source->choices, source->case_count, &chosen.choice));
        plan = given->count > 1 ? given : &chosen;
    }
    Site site =
        site_of(request_for(plan), &source->cases[plan->op->choice_count > 0 ? chosen.choice : 0]);
    return plan->count == 0
               ? OPGEN_OK
               : opgen_run_on_gpu(plan, &(GeneralKernels){open_site, find_folder, &site});
}

static opgen_status noting_failure(opgen_instance_source *source, opgen_status status) {
    if (status == OPGEN_ERROR_NOT_COMPILED)
        __atomic_store_n(&source->has_failed, true, __ATOMIC_RELAXED);
    return status;
}

// Where the queue has not allowed it, NVRTC has not been tried.
opgen_status opgen_run_on_demand(const opgen_plan *plan) {
    opgen_status status = run(plan, source_of(plan));
    return opgen_queue_device(plan->queue)->may_compile ? noting_failure(source_of(plan), status)
                                                        : status;
}

// ---- Ahead of the calls -------------------------------------------------------------------------

static opgen_status export_and_free(opgen_binary *binary, const char *folder) {
    opgen_status status = opgen_export_binary(binary, folder);
    opgen_free_binary(binary);
    return status;
}

static opgen_status export_form(const Site *site, bool is_widened, const char *folder) {
    Schedule schedule;
    TRY(open_site(site, is_widened, &schedule));
    for (int config = 0; config < OPGEN_MOST_KERNELS; config++) {
        opgen_kernel *kernel;
        if (!schedule.traits->configs[config].kernel)
            continue;
        TRY(find_kernel(&schedule, config, &kernel));
        TRY(opgen_export_binary(kernel->binary, folder));
    }
    opgen_binary *traits = NULL;
    opgen_request request = site->request;
    TRY(find_traits(&request, ((const Compiled *)schedule.source)->type, &traits));
    return export_and_free(traits, folder);
}

// Another shape, or another GPU, may need any of the kernels for any layout.
static opgen_status export_general(const Site *site, const char *folder) {
    const opgen_op *op = site->request.op;
    if (!op->always_folds)
        TRY(export_form(site, false, folder));
    if (op->always_folds || op->gradients)
        TRY(export_form(site, true, folder));
    return op->foldable ? find_folder(site, &(opgen_kernel *){NULL}) : OPGEN_OK;
}

static opgen_status export_case(const Site *site, const char *folder, bool *is_used) {
    bool has_any = __atomic_load_n(&site->variant->compiled, __ATOMIC_ACQUIRE) ||
                   __atomic_load_n(&site->variant->specialized, __ATOMIC_ACQUIRE);
    TRY(opgen_export_cached(&site->request, folder, &has_any));
    *is_used |= has_any;
    if (has_any && site->request.op->source->program->is_on_demand)
        TRY(export_general(site, folder));
    return opgen_export_specialized(site->variant, site->request.architecture, folder);
}

static opgen_status export_instance(opgen_request request, opgen_instance_source *source,
                                    const char *folder) {
    bool is_used = false;
    for (int at = 0; at < source->case_count; at++) {
        Site site = site_of(request, &source->cases[at]);
        TRY(export_case(&site, folder, &is_used));
    }
    if (!is_used || request.op->choice_count == 0 || !request.op->source->program->is_on_demand)
        return OPGEN_OK;
    opgen_binary *values = NULL;
    TRY(find_values(request, source, &values));
    return export_and_free(values, folder);
}

// Its traits show whether NVRTC can read the operator, and its most used kernel whether it can
// compile it.
static opgen_status compile_first(opgen_request request, opgen_instance_source *source) {
    Site site = site_of(request, source->cases);
    Schedule schedule;
    TRY(open_site(&site, request.op->always_folds, &schedule));
    return find_kernel(&schedule, first_config(schedule.traits), &(opgen_kernel *){NULL});
}

opgen_status opgen_precompile(const opgen_op *op, int instance, int architecture,
                              const char *folder) {
    opgen_instance_source *source = &op->source->instances[instance];
    opgen_request request = {op, .architecture = architecture, .reach = OPGEN_COMPILED};
    return noting_failure(source, folder ? export_instance(request, source, folder)
                                         : compile_first(request, source));
}
