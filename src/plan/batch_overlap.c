// Whether one list of a batch writes what another reads or writes. They run in any order, and on a
// GPU at once.
#include "folds.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ON_THE_STACK = 1024 };

typedef struct {
    uintptr_t begin, end;
    uintptr_t reach; // the largest `end` of this one and of those that begin before it
    int64_t at;      // among the arguments of all the lists
} Range;

typedef struct {
    const Call *call;
    const opgen_arg *lists;
    Range *written; // by their `begin`
    int64_t count;
} Batch;

static int arg_at(const Batch *batch, int64_t at) {
    return (int)(at % batch->call->op->arg_count);
}

static int64_t list_at(const Batch *batch, int64_t at) {
    return at / batch->call->op->arg_count;
}

// The lists have been checked one by one. Returns an empty range for what is no array, and
// for the later mentions of an output that all the lists share.
static Range range_of(const Batch *batch, int64_t at, View *view) {
    int arg = arg_at(batch, at);
    if (has_extent(batch->call->op, arg, OPGEN_EXTENT_NONE) ||
        opgen_is_absent(batch->call->op, arg, &batch->lists[at]) ||
        (list_at(batch, at) > 0 && is_among(single_outputs_of(batch->call->op), arg)))
        return (Range){0};
    const opgen_tensor *tensor = batch->lists[at].value.tensor;
    opgen_view_tensor(batch->call, arg, tensor, view);
    uintptr_t address = (uintptr_t)tensor->data + tensor->byte_offset;
    return view->size ? (Range){address - view->below, address + view->above, 0, at} : (Range){0};
}

// Shell's, since qsort would allocate.
static void sort_ranges(Range *ranges, int64_t count) {
    for (int64_t gap = count; gap > 1;) {
        gap = gap / 3 + 1;
        for (int64_t next = gap; next < count; next++) {
            Range moved = ranges[next];
            int64_t at = next;
            for (; at >= gap && ranges[at - gap].begin > moved.begin; at -= gap)
                ranges[at] = ranges[at - gap];
            ranges[at] = moved;
        }
    }
}

static int64_t count_before(const Batch *batch, uintptr_t address) {
    int64_t low = 0, high = batch->count;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (batch->written[middle].begin < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A SCATTER's updates are atomic, so its lists may share a target.
static bool is_conflict(const Batch *batch, Range own, const View *view, Range other) {
    if (other.end <= own.begin || list_at(batch, own.at) == list_at(batch, other.at) ||
        role_of(batch->call->op, arg_at(batch, own.at)) == OPGEN_TARGET)
        return false;
    View others = {0};
    range_of(batch, other.at, &others);
    return opgen_may_overlap(view, (int64_t)opgen_type_size(view->type), &others,
                             (int64_t)opgen_type_size(others.type),
                             (int64_t)(other.begin + others.below - own.begin - view->below));
}

static opgen_status check_argument(const Batch *batch, int64_t at) {
    const opgen_op *op = batch->call->op;
    View view;
    Range own = range_of(batch, at, &view);
    for (int64_t k = count_before(batch, own.end);
         k-- > 0 && batch->written[k].reach > own.begin;) {
        int64_t other = batch->written[k].at;
        if (is_conflict(batch, own, &view, batch->written[k]))
            return opgen_refuse(OPGEN_ERROR_VALUE, op, arg_at(batch, at),
                                "of list %" PRId64 " overlaps '%s' of list %" PRId64
                                ", which is written; the lists of a batch must be independent",
                                list_at(batch, at), op->args[arg_at(batch, other)].name,
                                list_at(batch, other));
    }
    return OPGEN_OK;
}

static opgen_status check_with(Batch *batch, int64_t arguments) {
    View view;
    for (int64_t at = 0; at < arguments; at++)
        if (is_written(batch->call->op, arg_at(batch, at)))
            batch->written[batch->count++] = range_of(batch, at, &view);
    sort_ranges(batch->written, batch->count);
    uintptr_t reach = 0;
    for (Range *own = batch->written; own < batch->written + batch->count; own++)
        own->reach = reach = own->end > reach ? own->end : reach;
    for (int64_t at = 0; at < arguments; at++)
        TRY(check_argument(batch, at));
    return OPGEN_OK;
}

opgen_status opgen_check_batch_overlap(const Call *call, const opgen_arg *lists) {
    const opgen_op *op = call->op;
    if (has_trait(op, OPGEN_IS_OPAQUE))
        return OPGEN_OK;
    int64_t written = 0;
    for (int arg = 0; arg < op->arg_count; arg++)
        written += is_written(op, arg) * call->options.batch;
    Range few[ON_THE_STACK], *many = written > ON_THE_STACK ? calloc(written, sizeof *many) : NULL;
    if (written > ON_THE_STACK && !many)
        return opgen_refuse(OPGEN_ERROR_MEMORY, op, WHOLE_CALL, "out of memory for its batch");
    Batch batch = {call, lists, many ? many : few, 0};
    opgen_status status = check_with(&batch, call->options.batch * op->arg_count);
    free(many);
    return status;
}
