// A kernel for any layout writes a value for each element. So where an output folds, or is not
// wanted, the call goes a chunk of rows at a time, and that output goes to a buffer of one chunk.
#include "folds.h"

#include <string.h>

enum { ALIGNMENT = 16 };

typedef struct {
    const Chunker *chunker;
    Rewritten whole, chunk;
    uint32_t buffered;
    // A chunk has all of the kept axes before `cut`, `length` places of that, and one of the rest.
    int cut;
    int64_t length;
    int64_t index[OPGEN_MAX_RANK], counts[OPGEN_MAX_RANK]; // of the chunks along each
    char *zero;
    struct {
        char *data, *spare, *totals;
        int64_t totals_bytes; // of each chunk
    } buffers[OPGEN_MAX_ARGS];
} Job;

// ---- What goes where ----------------------------------------------------------------------------

static void choose_buffers(Job *job) {
    const opgen_plan *plan = &job->whole.plan;
    uint32_t sums = column_sums_of(plan->op), unwanted = plan->absent & plan->op->foldable;
    bool is_cut = (plan->folds | unwanted) & ~sums;
    bool is_widened = job->chunk.plan.is_widened =
        plan->folds || plan->op->always_folds || (is_cut && sums & ~unwanted);
    job->buffered = plan->folds | unwanted | (is_widened ? sums : 0);
    FOR_EACH_BIT (arg, is_widened ? plan->op->foldable : 0)
        if (opgen_types[plan->types[arg]].class == OPGEN_CLASS_NARROW) {
            job->buffered |= 1U << arg;
            job->chunk.types[1 + arg] = OPGEN_F32;
        }
}

static void choose_chunks(Job *job) {
    const opgen_layout *layout = &job->whole.layout;
    const opgen_axes *kept = &layout->kept;
    bool is_cut = job->buffered & ~column_sums_of(&job->whole.op);
    int64_t chunk = job->chunker->chunk, items = 1;
    FOR_EACH_BIT (arg, job->buffered)
        items = items_of(&job->whole.plan, (int)arg) > items ? items_of(&job->whole.plan, (int)arg)
                                                             : items;
    int64_t rows = is_cut ? chunk / items / layout->folded.size : INT64_MAX;
    for (job->cut = 0; job->cut < kept->rank - 1 && kept->extent[job->cut] <= rows; job->cut++)
        rows /= kept->extent[job->cut];
    job->length = rows < 1 ? 1 : rows < kept->extent[job->cut] ? rows : kept->extent[job->cut];
    for (int axis = job->cut; axis < kept->rank; axis++) {
        int64_t each = axis == job->cut ? job->length : 1;
        job->index[axis] = 0;
        job->counts[axis] = (kept->extent[axis] + each - 1) / each;
    }
}

static int64_t start_along(const Job *job, int axis) {
    return job->index[axis] * (axis == job->cut ? job->length : 1);
}

static int64_t offset_of_chunk(const Job *job, int column) {
    const opgen_axes *kept = &job->whole.layout.kept;
    int64_t offset = 0;
    for (int axis = job->cut; axis < kept->rank; axis++)
        offset += start_along(job, axis) * kept->stride[axis][column];
    return offset;
}

// ---- One chunk ----------------------------------------------------------------------------------

static void cut_out_chunk(Job *job) {
    const opgen_plan *whole = &job->whole.plan;
    const opgen_axes *all = &whole->layout->kept;
    opgen_layout *layout = &job->chunk.layout;
    int64_t left = all->extent[job->cut] - start_along(job, job->cut), inner = 1;
    layout->kept.rank = job->cut + 1;
    layout->kept.extent[job->cut] = left < job->length ? left : job->length;
    job->chunk.plan.first_row = 0;
    for (int axis = 0; axis < all->rank; inner *= all->extent[axis++]) {
        if (axis == job->cut)
            layout->kept.size = inner * layout->kept.extent[axis];
        job->chunk.plan.first_row += axis >= job->cut ? inner * start_along(job, axis) : 0;
    }
    layout->transposed = job->cut > 0 ? whole->layout->transposed & ~job->buffered : 0;
    layout->first_position = whole->layout->first_position +
                             (whole->op->uses_position ? offset_of_chunk(job, OPGEN_POSITION) : 0);
    job->chunk.plan.whole = whole->n;
    job->chunk.plan.n = folds(whole->op) ? whole->n : layout->kept.size;
    for (int arg = 0; arg < whole->op->arg_count; arg++)
        if (is_walked(whole->op, arg))
            job->chunk.operands[arg].natural =
                whole->absent >> arg & 1 ? (uintptr_t)job->zero
                                         : whole->operands[arg].natural +
                                               offset_of_chunk(job, arg) * size_of(whole, arg);
}

// Makes the output dense in the chunk's layout, and says how that folds.
static void describe_buffer(Job *job, int arg, Partials *partials) {
    const opgen_plan *whole = &job->whole.plan;
    opgen_start_partials(partials, whole, arg);
    if (is_among(whole->op->small, arg))
        opgen_make_dense(&job->chunk.layout.inner[arg]);
    for (int is_kept = 0; is_kept < 2; is_kept++) {
        const opgen_axes *own = is_kept ? &whole->layout->kept : &whole->layout->folded;
        opgen_axes *axes = is_kept ? &job->chunk.layout.kept : &job->chunk.layout.folded;
        if (has_extent(whole->op, arg, is_kept ? OPGEN_EXTENT_COLUMN : OPGEN_EXTENT_ROW))
            continue;
        for (int axis = 0; axis < axes->rank; axis++) {
            axes->stride[axis][arg] =
                axes->extent[axis] > 1 ? partials->bytes / partials->element_size : 0;
            opgen_add_partial_axis(partials, axes->extent[axis], own->stride[axis][arg]);
        }
    }
}

// The chunks that fold into one part of an output add up in its totals, and the last stores them.
static void aim(const Job *job, int arg, Partials *partials) {
    const opgen_axes *kept = &job->whole.layout.kept;
    int64_t part = 0;
    bool is_first = true, is_last = true;
    for (int axis = kept->rank - 1; axis >= job->cut; axis--)
        if (kept->stride[axis][arg] != 0) {
            part = part * job->counts[axis] + job->index[axis];
        } else {
            is_first &= job->index[axis] == 0;
            is_last &= job->index[axis] == job->counts[axis] - 1;
        }
    partials->data = job->buffers[arg].data;
    partials->spare = job->buffers[arg].spare;
    partials->has_earlier |= !is_first;
    if (!partials->totals)
        partials->totals = job->buffers[arg].totals + part * job->buffers[arg].totals_bytes;
    partials->output =
        is_last && partials->output
            ? partials->output + offset_of_chunk(job, arg) * size_of(&job->whole.plan, arg)
            : NULL;
}

static opgen_status run_chunk(Job *job) {
    const Chunker *chunker = job->chunker;
    Partials partials[OPGEN_MAX_ARGS];
    int count = 0;
    cut_out_chunk(job);
    FOR_EACH_BIT (arg, job->buffered) {
        describe_buffer(job, (int)arg, &partials[count]);
        job->chunk.operands[arg].data = job->buffers[arg].data;
        if (!(job->whole.plan.absent >> arg & 1))
            aim(job, (int)arg, &partials[count++]);
    }
    TRY(chunker->run(chunker->context, &job->chunk.plan));
    return opgen_fold_partials(&job->whole.plan, &chunker->folder, partials, count);
}

// ---- All of them --------------------------------------------------------------------------------

static char *take(char *memory, size_t *used, int64_t bytes) {
    size_t start = *used;
    *used += (bytes + ALIGNMENT - 1) & -ALIGNMENT;
    return memory ? memory + start : NULL;
}

// By the first chunk, which is the largest. With no memory, it only counts the bytes.
static size_t lay_out_buffers(Job *job, char *memory) {
    const opgen_axes *kept = &job->whole.layout.kept;
    size_t used = 0;
    job->zero = take(memory, &used, ALIGNMENT);
    cut_out_chunk(job);
    FOR_EACH_BIT (arg, job->buffered) {
        Partials partials;
        describe_buffer(job, (int)arg, &partials);
        int64_t each = partials.element_size, parts = 1, turns = 1;
        for (int axis = 0; axis < partials.rank; axis++)
            each *= partials.axes[axis].stride ? partials.axes[axis].extent : 1;
        for (int axis = job->cut; axis < kept->rank; axis++)
            *(kept->stride[axis][arg] ? &parts : &turns) *= job->counts[axis];
        job->buffers[arg].data = take(memory, &used, partials.bytes);
        job->buffers[arg].spare = take(memory, &used, partials.bytes / 2);
        job->buffers[arg].totals = take(memory, &used, turns > 1 ? parts * each : 0);
        job->buffers[arg].totals_bytes = turns > 1 ? each : 0;
    }
    return used;
}

static bool advance(Job *job) {
    for (int axis = job->cut; axis < job->whole.layout.kept.rank; axis++) {
        if (++job->index[axis] < job->counts[axis])
            return true;
        job->index[axis] = 0;
    }
    return false;
}

// A gradient that is NULL reads as this, which is the sum of nothing.
static opgen_status clear_zero(const Job *job) {
    const opgen_plan *plan = &job->whole.plan;
    if (!(plan->absent & ~plan->op->foldable))
        return OPGEN_OK;
    int arg = __builtin_ctz(plan->op->foldable);
    Partials nothing = {arg, .element_size = total_size(plan, arg)};
    opgen_add_partial_axis(&nothing, ALIGNMENT / nothing.element_size, 1);
    opgen_add_partial_axis(&nothing, 0, 0);
    nothing.totals = nothing.data = job->zero;
    return opgen_fold_partials(plan, &job->chunker->folder, &nothing, 1);
}

static opgen_status run_chunks(const void *context, void *memory) {
    Job *job = (Job *)context;
    lay_out_buffers(job, memory);
    TRY(clear_zero(job));
    do
        TRY(run_chunk(job));
    while (advance(job));
    return OPGEN_OK;
}

// Where there are no elements, an output that folds may still have some.
static opgen_status fold_nothing(const opgen_plan *plan, const Folder *folder) {
    uint32_t sums = plan->n > 0 ? column_sums_of(plan->op) : 0;
    FOR_EACH_BIT (arg, (plan->folds | sums) & ~plan->absent & ~plan->held_back) {
        if (plan->operands[arg].size == 0 &&
            extent_of_shape(plan->op, (int)arg) != OPGEN_EXTENT_SINGLE && !is_among(sums, (int)arg))
            continue;
        Partials partials;
        opgen_start_partials(&partials, plan, (int)arg);
        const opgen_axes *both[] = {&plan->layout->folded, &plan->layout->kept};
        for (int is_kept = 0; is_kept < 2; is_kept++)
            for (int axis = 0; axis < both[is_kept]->rank; axis++)
                if (both[is_kept]->stride[axis][arg] != 0)
                    opgen_add_partial_axis(&partials, both[is_kept]->extent[axis],
                                           both[is_kept]->stride[axis][arg]);
        opgen_add_partial_axis(&partials, 0, 0);
        partials.data = (char *)plan->operands[arg].data; // of which nothing is read
        TRY(opgen_fold_partials(plan, folder, &partials, 1));
    }
    return OPGEN_OK;
}

// Out of line, so that most calls do not have its stack.
__attribute__((noinline)) static opgen_status cut_and_run(const opgen_plan *plan,
                                                          const Chunker *chunker) {
    Job job;
    job.chunker = chunker;
    opgen_rewrite(plan, &job.whole);
    if (plan->n == 0 || plan->layout->kept.size == 0)
        return plan->is_trial ? OPGEN_OK : fold_nothing(&job.whole.plan, &chunker->folder);
    opgen_rewrite(plan, &job.chunk);
    job.chunk.plan.folds = job.chunk.plan.absent = 0;
    FOR_EACH_BIT (arg, plan->op->small & plan->absent)
        memset(job.chunk.layout.inner[arg].stride, 0, sizeof job.chunk.layout.inner->stride);
    choose_buffers(&job);
    choose_chunks(&job);
    size_t bytes = lay_out_buffers(&job, NULL);
    return plan->is_trial
               ? chunker->run(chunker->context, &job.chunk.plan)
               : opgen_with_temporary(plan->queue, plan->op->name, bytes, run_chunks, &job);
}

opgen_status opgen_run_in_chunks(const opgen_plan *plan, const Chunker *chunker) {
    return plan->folds | plan->absent ? cut_and_run(plan, chunker)
                                      : chunker->run(chunker->context, plan);
}
