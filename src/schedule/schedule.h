// From a plan to launches. A kind's scheduler chooses among an instance's kernels, and makes a step
// for each launch. It needs only the instance's traits and the device's description, and no GPU.
#pragma once

#include "shapes.h"

#include <opgen/jit.h>

#include <stdalign.h>

typedef struct Schedule {
    const opgen_traits *traits;
    int architecture; // that the kernels are sure to be compiled for, at least
    // Gives the kernel of one of the traits' configs, and may first have to compile it.
    opgen_status (*find)(const struct Schedule *schedule, int config, opgen_kernel **kernel);
    void *source;         // of the kernels, for `find`
    const Folder *folder; // for the operator's outputs that fold, if it has any
    const char *why_not_specialized;
} Schedule;

// An instance's kernels for any layout: prebuilt, or compiled on demand.
typedef struct {
    opgen_status (*open)(const void *source, bool is_widened, Schedule *schedule);
    opgen_status (*find_folder)(const void *source, opgen_kernel **kernel);
    const void *source;
} GeneralKernels;

// By specialised kernels where it can be, and else by those.
opgen_status opgen_run_on_gpu(const opgen_plan *plan, const GeneralKernels *kernels);

// The case of an instance that a plan calls, for one architecture.
typedef struct {
    opgen_request request;
    opgen_case *variant;
} Site;

static inline Site site_of(opgen_request request, opgen_case *variant) {
    request.type = variant->type;
    return (Site){request, variant};
}

static inline opgen_instance_source *source_of(const opgen_plan *plan) {
    const opgen_op *op = plan->op;
    return &op->source->instances[(plan->types - op->types) / (1 + op->arg_count)];
}

static inline opgen_request request_for(const opgen_plan *plan) {
    const opgen_device *device = opgen_queue_device(plan->queue);
    return (opgen_request){plan->op, .architecture = device->architecture,
                           .reach = device->may_compile ? OPGEN_COMPILED : OPGEN_EXPORTED};
}

// specialize/launches.c: it has done nothing, if it leaves a reason in `obstacle`.
opgen_status opgen_run_specialized(const opgen_plan *plan, const char **obstacle);
// specialize/kernels.c. The first returns NULL, or why that is not there.
const char *opgen_find_folder(const Site *site, opgen_kernel **kernel);
opgen_status opgen_export_specialized(const opgen_case *variant, int architecture,
                                      const char *folder);

typedef opgen_status Scheduler(const Schedule *schedule, const opgen_plan *plan);
Scheduler opgen_schedule; // which picks one of the rest
#define OPGEN_GPU_KERNEL(constant, name, header, scheduler) Scheduler opgen_schedule_##scheduler;
#include <opgen/gpu/kernels.def>

static inline int first_config(const opgen_traits *traits) {
    int config = 0;
    while (!traits->configs[config].kernel)
        config++;
    return config;
}

// NULL if the instance has no such kernel.
static inline const opgen_config *config_of(const Schedule *schedule, opgen_kernel_id kernel) {
    const opgen_config *all = schedule->traits->configs;
    for (const opgen_config *config = all; config < all + OPGEN_MOST_KERNELS; config++)
        if (config->kernel == kernel)
            return config;
    return NULL;
}

typedef struct {
    const char *name, *header;
} KernelInfo;

const KernelInfo *opgen_kernel_info(opgen_kernel_id kernel);

// ---- Steps --------------------------------------------------------------------------------------

enum { MOST_PARAMETER_BYTES = 32 << 10 }; // CUDA's limit

// One launch. Its parameter is written member by member, in the order of the kernel's struct.
typedef struct {
    const Schedule *schedule;
    const opgen_plan *plan;
    const opgen_config *config;
    opgen_launch launch;
    size_t size, alignment; // of the parameter so far
    alignas(64) char parameter[MOST_PARAMETER_BYTES];
} Step;

// For a kernel that is not among the traits' configs. The caller sets the launch's `kernel`.
void opgen_open_step(Step *step, const opgen_plan *plan, const char *kernel_name, int threads);
opgen_status opgen_submit_step(Step *step, int64_t blocks);

void opgen_start_step(Step *step, const Schedule *schedule, const opgen_plan *plan,
                      opgen_kernel_id kernel);
opgen_status opgen_launch_step(Step *step, int64_t blocks);

// Returns room for the next member.
static inline void *reserve(Step *step, size_t size, size_t alignment) {
    size_t start = (step->size + alignment - 1) & -alignment;
    step->size = start + size;
    step->alignment = alignment > step->alignment ? alignment : step->alignment;
    return step->parameter + start;
}

#define RESERVE(step, type, count) ((type *)reserve(step, (count) * sizeof(type), alignof(type)))
#define PUT(step, type, ...) (*RESERVE(step, type, 1) = (__VA_ARGS__))

// After the last member of a struct that starts the parameter.
static inline void end_struct(Step *step) {
    reserve(step, 0, step->alignment);
}

// A C++ `group`, or two that are joined.
typedef struct {
    opgen_members first, second;
} Group;

Walked opgen_walked_in(const opgen_op *op, Group group);

// Each writes the C++ type that it is named for.
void opgen_put_group(Step *step, Group group);
void opgen_put_strides(Step *step, Group group, const int64_t *row);
void opgen_put_axes(Step *step, Group group, const opgen_axes *axes, int first_axis);
// Also gives the step the tiles' shared memory.
const opgen_tiling *opgen_put_tiled(Step *step, Group group);
// After the kernel's `work`. The queue fills it in, if it is needed.
void opgen_put_scratch(Step *step, bool is_needed);
// The same for blocks that look back: each of so many lines has a tree over so many tiles.
void opgen_put_look_back(Step *step, int64_t tiles, int64_t lines);

static inline Group arrays_of(const opgen_traits *traits) {
    return (Group){traits->inputs, traits->outputs};
}

// ---- What several kinds share -------------------------------------------------------------------

// batch.c: several lists in one launch.
typedef struct {
    Step step;
    int *count;
    uint32_t *first_block;
    size_t start; // of the first list
} Batch;

void opgen_start_batch(Batch *batch, const Schedule *schedule, const opgen_plan *plan,
                       opgen_kernel_id kernel);
// Returns false if there is no room. Otherwise the caller puts that plan's list next.
bool opgen_add_to_batch(Batch *batch, const opgen_plan *plan, int64_t blocks);
// Returns the blocks of all its lists.
int64_t opgen_end_batch(Batch *batch);

// pipeline.c: how many stages a SCAN or a SELECT has, or zero if that kernel does not suit.
int opgen_count_stages(const Schedule *schedule, const opgen_plan *plan, opgen_kernel_id kernel,
                       int fewest_tiles, opgen_members streamed);
// Once the kernel's `work` has been put.
opgen_status opgen_launch_pipeline(Step *step, int stages);

// segments.c
Scheduler opgen_schedule_ragged_reduce, opgen_schedule_ragged_scan;

// folds.c: the `run` of a Folder, whose context is the operator's `fold_partials` kernel.
opgen_status opgen_launch_folds(const void *kernel, const opgen_plan *plan,
                                const opgen_fold_step *steps, int count);
