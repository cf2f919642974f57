// libFuzzer's way into opgen_call. In place of kernels, a launcher checks that whatever the planner
// lets through stays inside the caller's tensors. No data is ever touched.
#include "../../src/schedule/shapes.h"
#include "../programs/check.h"

enum { MOST_ARGS = 4, MOST_LISTS = 3, MOST_AXES = 3, TYPES = 5, WIDTH = 4 };

__extension__ typedef __int128 Wide;

static const struct {
    opgen_kind kind;
    opgen_role roles[MOST_ARGS];
    opgen_extent extents[MOST_ARGS]; // where the roles do not give them
    int offsets;
} operators[] = {
    {OPGEN_MAP, .roles = {OPGEN_IN, OPGEN_IN, OPGEN_OUT}},
    {OPGEN_MAP, .roles = {OPGEN_INOUT, OPGEN_LOOKUP, OPGEN_UNIFORM, OPGEN_SCALAR}},
    {OPGEN_MAP, .roles = {OPGEN_SCALAR}},
    {OPGEN_REDUCE, .roles = {OPGEN_IN, OPGEN_OUT}},
    {OPGEN_REDUCE, .roles = {OPGEN_IN, OPGEN_IN, OPGEN_OUT, OPGEN_OUT}},
    {OPGEN_SCAN, .roles = {OPGEN_IN, OPGEN_OUT}},
    {OPGEN_SCATTER, .roles = {OPGEN_TARGET, OPGEN_IN}},
    {OPGEN_KERNEL, .roles = {OPGEN_POINTER, OPGEN_CONST_POINTER, OPGEN_SCALAR}},
    {OPGEN_ROW, .roles = {OPGEN_IN, OPGEN_OUT}},
    {OPGEN_ROW,
     {OPGEN_IN, OPGEN_IN, OPGEN_OUT},
     {OPGEN_EXTENT_ELEMENT, OPGEN_EXTENT_COLUMN, OPGEN_EXTENT_ROW},
     0},
    {OPGEN_ROW,
     {OPGEN_INOUT, OPGEN_IN, OPGEN_OUT},
     {OPGEN_EXTENT_ELEMENT, OPGEN_EXTENT_ROW, OPGEN_EXTENT_COLUMN},
     0},
    {OPGEN_SELECT,
     {OPGEN_IN, OPGEN_IN, OPGEN_OUT, OPGEN_OUT},
     {OPGEN_EXTENT_ELEMENT, OPGEN_EXTENT_ELEMENT, OPGEN_EXTENT_FRONT, OPGEN_EXTENT_SINGLE},
     0},
    {OPGEN_REDUCE,
     {OPGEN_IN, OPGEN_LOOKUP, OPGEN_OUT},
     {OPGEN_EXTENT_ELEMENT, OPGEN_EXTENT_WHOLE, OPGEN_EXTENT_SEGMENT},
     1},
};
static const opgen_type types[TYPES] = {OPGEN_F32, OPGEN_U8, OPGEN_I64, OPGEN_C128, OPGEN_STRUCT};

static struct {
    const uint8_t *next, *end;
    opgen_queue *queue;
    opgen_tensor tensors[MOST_LISTS][MOST_ARGS];
    int lists, launches;
    opgen_struct drawn;
    int rank; // of `shape`, or zero if the tensors have none in common
    int64_t shape[MOST_AXES];
    int64_t *allocated[2 * MOST_LISTS * MOST_ARGS]; // shapes and strides
    int allocations;
} run;

// ---- Drawing a call -----------------------------------------------------------------------------

static unsigned byte(void) {
    return run.next < run.end ? *run.next++ : 0;
}

static bool rarely(void) {
    return byte() >= 240;
}

// Mostly small, and otherwise beside a power of two.
static int64_t number(void) {
    unsigned choice = byte();
    uint64_t magnitude = choice < 192 ? choice % 24 : (UINT64_C(1) << choice % 64) + byte() % 3 - 1;
    return (int64_t)(rarely() ? 0 - magnitude : magnitude);
}

// On the heap and of exactly this length, so that reading beyond it is caught.
static int64_t *zeros(int count) {
    return run.allocated[run.allocations++] = calloc(count, sizeof(int64_t));
}

static int64_t *numbers(int count) {
    int64_t *drawn = count > 0 && count < 20 && !rarely() ? zeros(count) : NULL;
    for (int at = 0; drawn && at < count; at++)
        drawn[at] = number();
    return drawn;
}

// Shapes that are drawn apart seldom fit together, and never when they are huge. This one has
// about as many elements as the planner allows.
static void draw_common_shape(void) {
    run.rank = (int)(byte() % (MOST_AXES + 1));
    int bits_left = 60 - (int)(byte() % 10);
    for (int axis = 0; axis < run.rank; axis++) {
        int bits = axis == run.rank - 1 ? bits_left : (int)(byte() % (bits_left + 1));
        run.shape[axis] = (INT64_C(1) << bits) - byte() % 2;
        bits_left -= bits;
    }
}

// Contiguous or broadcast, and perhaps with some axes folded away.
static opgen_tensor draw_alike(void *address, opgen_type type) {
    int rank = run.rank + (type == OPGEN_STRUCT);
    int64_t *shape = zeros(rank);
    int64_t *strides = byte() % 2 ? zeros(rank) : NULL;
    unsigned folded = byte() % 2 ? byte() : 0;
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis == run.rank     ? (int64_t)run.drawn.size
                      : folded >> axis & 1 ? 1
                                           : run.shape[axis];
    if (strides && type == OPGEN_STRUCT)
        strides[rank - 1] = 1;
    return opgen_tensor_make(run.queue, address, type, rank, shape, strides);
}

static opgen_tensor draw_tensor(int arg, opgen_type type) {
    uintptr_t place = rarely() ? (uintptr_t)number() : ((uintptr_t)arg + 1) << 60;
    void *address = (void *)place; // NOLINT(performance-no-int-to-ptr)
    if (run.rank > 0 && !rarely())
        return draw_alike(address, type);
    int rank = rarely() ? (int)number() : (int)(byte() % (MOST_AXES + 1));
    int64_t *shape = numbers(rank);
    if (shape && type == OPGEN_STRUCT && !rarely())
        shape[rank - 1] = (int64_t)run.drawn.size;
    opgen_tensor tensor =
        opgen_tensor_make(run.queue, address, rarely() ? byte() : type, rank, shape, numbers(rank));
    tensor.byte_offset = rarely() ? number() : 0;
    tensor.device.device_type = rarely() ? (int)byte() : tensor.device.device_type;
    tensor.dtype.lanes = rarely() ? byte() : 1;
    return tensor;
}

static opgen_arg draw_arg(opgen_role role, const opgen_tensor *tensor) {
    opgen_arg arg = opgen_arg_int(number());
    arg.kind = rarely() ? byte() % 8 : role == OPGEN_SCALAR ? 2 + byte() % 3 : OPGEN_ARG_TENSOR;
    static const opgen_c128 complex_number = {1, 2};
    if (arg.kind == OPGEN_ARG_COMPLEX)
        return opgen_arg_complex(rarely() ? NULL : &complex_number);
    return arg.kind == OPGEN_ARG_TENSOR ? opgen_arg_tensor(rarely() ? NULL : tensor) : arg;
}

static opgen_options draw_options(int axes[static 3]) {
    for (int at = 0; at < 3; at++)
        axes[at] = (int)number();
    opgen_options options = OPGEN_OPTIONS(.batch = run.lists);
    options.size = rarely() ? byte() % sizeof options / 8 * 8 : options.size;
    options.type = rarely() ? byte() : OPGEN_NO_TYPE;
    options.n = rarely() ? number() : 0;
    options.naxes = (int64_t)(byte() % 4) - rarely();
    options.axes = options.naxes != 0 || rarely() ? axes : NULL;
    return options;
}

// ---- Checking a plan ----------------------------------------------------------------------------

typedef struct {
    Wide low, high; // the addresses of the outermost bytes
} Reach;

static void step(Reach *reach, Wide bytes) {
    *(bytes < 0 ? &reach->low : &reach->high) += bytes;
}

static Reach reach_of_tensor(const opgen_tensor *tensor) {
    uintptr_t address = (uintptr_t)tensor->data + tensor->byte_offset;
    Reach reach = {address, (Wide)address + tensor->dtype.bits / 8 - 1};
    Wide dense = 1;
    for (int axis = tensor->ndim - 1; axis >= 0; dense *= tensor->shape[axis--])
        step(&reach, (tensor->strides ? tensor->strides[axis] : dense) * (tensor->shape[axis] - 1) *
                         (tensor->dtype.bits / 8));
    return reach;
}

static void check_reach(const opgen_plan *plan, const opgen_layout *layout, int arg) {
    Reach own = {plan->operands[arg].natural,
                 plan->operands[arg].natural + (Wide)size_of(plan, arg) - 1};
    const opgen_axes *both[] = {&layout->kept, &layout->folded};
    opgen_extent extent = opgen_op_arg_extent(plan->op, arg);
    if (layout->kept.size == 0 && extent != OPGEN_EXTENT_COLUMN)
        return; // with no rows, a launch only clears the sums
    int last = extent == OPGEN_EXTENT_SEGMENT ? -1 : extent != OPGEN_EXTENT_ROW;
    if (extent == OPGEN_EXTENT_SEGMENT) {
        int64_t segments = plan->operands[plan->op->offsets].size - 1;
        if (segments <= 0)
            return;
        step(&own, (Wide)plan->operands[arg].stride * (segments - 1) * (Wide)size_of(plan, arg));
    }
    for (int which = extent == OPGEN_EXTENT_COLUMN; which <= last; which++)
        for (int axis = 0; axis < both[which]->rank; axis++)
            step(&own, (Wide)both[which]->stride[axis][arg] * (both[which]->extent[axis] - 1) *
                           (Wide)size_of(plan, arg));
    bool is_some_lists = false;
    for (int list = 0; list < run.lists; list++) {
        Reach given = reach_of_tensor(&run.tensors[list][arg]);
        is_some_lists |= own.low == given.low && own.high == given.high;
    }
    CHECK(is_some_lists && own.low >= 0 && own.high <= UINTPTR_MAX);
}

// A SELECT writes from the start of each output, as far as its count.
static void check_room(const opgen_plan *plan, int arg) {
    Wide count = opgen_op_arg_extent(plan->op, arg) == OPGEN_EXTENT_FRONT ? plan->n : 1;
    Wide low = plan->operands[arg].natural;
    Wide high = low + count * (Wide)size_of(plan, arg) - 1;
    bool is_some_lists = count == 0;
    for (int list = 0; list < run.lists; list++) {
        Reach given = reach_of_tensor(&run.tensors[list][arg]);
        is_some_lists |= low == given.low && high <= given.high;
    }
    CHECK(is_some_lists);
}

static void check_tiles(const opgen_plan *plan, const Walked *walked) {
    opgen_tiling tiles;
    opgen_shared_tile shared_tiles[MOST_ARGS];
    size_t state_bytes = plan->op->kind == OPGEN_MAP ? 0 : 8;
    opgen_cut_into_tiles(plan, walked, state_bytes, &tiles, shared_tiles);
    CHECK(tiles.thread_groups.item_sets > 0 && tiles.shared_bytes <= 48 << 10);
    CHECK(tiles.thread_groups.splits * tiles.per_block >= tiles.per_fold);
}

static void check_flat_map(const opgen_plan *plan, const opgen_layout *layout,
                           const Walked *walked) {
    opgen_flat_walk walks[MOST_ARGS];
    opgen_flat_shape shape = opgen_shape_flat(plan, layout, WIDTH, walked, walks);
    CHECK(!shape.blocks || (shape.size == layout->kept.size &&
                            shape.size - shape.head - shape.packs * WIDTH < WIDTH));
}

static void check_groups(opgen_thread_groups thread_groups, int64_t items) {
    CHECK(!thread_groups.group_size ||
          (thread_groups.splits > 0 && thread_groups.item_sets * thread_groups.items >= items));
}

static void check_row_work(const opgen_plan *plan) {
    bool has_sums = opgen_op_arg_extent(plan->op, 2) == OPGEN_EXTENT_COLUMN;
    const opgen_row_needs needs = {
        WIDTH, WIDTH, 8, 8 * has_sums, 8, 8, 1, .largest_cluster = 16, .has_staged = true};
    // The queue is the CPU's. For this it has a GPU's shared memory, from sm_75's to sm_90's.
    opgen_device *device = (opgen_device *)opgen_queue_device(plan->queue);
    device->shared_bytes = (64 + (int)(plan->layout->kept.size % 164)) << 10;
    const opgen_row_work work = opgen_shape_row_work(plan, &needs);
    CHECK(work.thread_groups.splits > 0 && (Wide)work.thread_groups.splits * work.piece >= plan->n);
    device->shared_bytes = 0;
}

static void check_shapes(const opgen_plan *plan, const opgen_layout *layout) {
    bool is_compound = plan->types[0] >= OPGEN_C64; // which goes through tiles alone
    if (plan->op->kind == OPGEN_ROW) {
        if (!is_compound)
            check_row_work(plan);
        return;
    }
    Walked walked = {0};
    for (int arg = 0; arg < plan->op->arg_count; arg++)
        if (plan->op->args[arg].role <= OPGEN_INOUT)
            walked.columns[walked.count++] = arg;
    check_tiles(plan, &walked);
    if (is_compound)
        return;
    if (plan->op->kind == OPGEN_MAP)
        check_flat_map(plan, layout, &walked);
    if (plan->op->kind == OPGEN_REDUCE) {
        const opgen_config rows = {.width = WIDTH, .depth = 4, .state_bytes = 8};
        const opgen_config columns = {.width = 1, .depth = 8, .state_bytes = 8};
        check_groups(opgen_shape_rows(plan, layout, &rows).thread_groups, layout->kept.size);
        check_groups(opgen_shape_columns(plan, layout, &columns).thread_groups, layout->kept.size);
    }
}

static opgen_status check_plan(const opgen_plan *plan) {
    run.launches++;
    if (plan->op->kind == OPGEN_KERNEL)
        return OPGEN_OK;
    opgen_layout room;
    const opgen_layout *layout = opgen_layout_of(plan, &room);
    for (int arg = 0; arg < plan->op->arg_count && layout->folded.size > 0; arg++)
        if (plan->op->kind == OPGEN_SELECT && plan->op->args[arg].role == OPGEN_OUT)
            check_room(plan, arg);
        else if (plan->op->args[arg].role <= OPGEN_INOUT)
            check_reach(plan, layout, arg);
    if (plan->op->kind != OPGEN_SCATTER && plan->op->kind != OPGEN_SELECT &&
        opgen_op_offsets(plan->op) < 0)
        check_shapes(plan, layout);
    return OPGEN_OK;
}

// ---- One run ------------------------------------------------------------------------------------

static opgen_op draw_operator(void) {
    static const opgen_launcher launchers[TYPES] = {check_plan, check_plan, check_plan, check_plan,
                                                    check_plan};
    static const opgen_struct *structs[TYPES * (1 + MOST_ARGS)];
    static opgen_extent extents[MOST_ARGS];
    static opgen_parameter parameters[MOST_ARGS];
    static opgen_type rows[TYPES * (1 + MOST_ARGS)];
    int which = (int)(byte() % (sizeof operators / sizeof *operators)), count = 0;
    for (; count < MOST_ARGS && operators[which].roles[count]; count++)
        parameters[count] = (opgen_parameter){"x", operators[which].roles[count]};
    for (int at = 0; at < TYPES * (1 + count); at++)
        rows[at] = types[at / (1 + count)], structs[at] = &run.drawn;
    run.drawn = (opgen_struct){"drawn", 2 + byte() % 120, 1};
    opgen_op op = {.name = "op",
                   .kind = operators[which].kind,
                   .arg_count = count,
                   .args = parameters,
                   .type_count = TYPES,
                   .types = rows,
                   .call = opgen_plan_call,
                   .describe = opgen_plan_results,
                   .extents = extents,
                   .structs = structs,
                   .offsets = operators[which].offsets,
                   .is_ragged = operators[which].offsets,
                   .cpu = launchers};
    for (int arg = 0; arg < count; arg++) {
        opgen_role role = parameters[arg].role;
        extents[arg] = operators[which].extents[0] ? operators[which].extents[arg]
                       : role == OPGEN_OUT         ? opgen_kinds[op.kind].of_out
                                                   : opgen_roles[role].extent;
    }
    op.type_count -= op.kind == OPGEN_KERNEL; // which has no structs
    op.uses_row_index = byte() % 2;
    op.uses_position = byte() % 2;
    op.is_ordered = byte() % 2;
    return op;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    run.queue = run.queue ? run.queue : queue_or_skip("cpu");
    run.next = data, run.end = data + size, run.launches = 0;
    run.lists = rarely() ? MOST_LISTS : 1;
    const opgen_op op = draw_operator();
    int count = op.arg_count, axes[3];
    const opgen_options options = draw_options(axes);
    run.lists = options.size > offsetof(opgen_options, batch) ? run.lists : 1;
    opgen_type type = types[byte() % TYPES];
    run.rank = 0;
    if (byte() % 2)
        draw_common_shape();
    opgen_arg args[MOST_LISTS * MOST_ARGS];
    for (int at = 0; at < run.lists * count; at++) {
        opgen_tensor *tensor = &run.tensors[at / count][at % count];
        *tensor = draw_tensor(at % count, type);
        args[at] = draw_arg(op.args[at % count].role, tensor);
    }

    if (opgen_call(run.queue, &op, args, count, &options) != OPGEN_OK)
        CHECK(run.launches == 0 && strncmp(opgen_last_error(), "op: ", 4) == 0);
    opgen_result results[MOST_ARGS];
    for (int arg = 0; arg < count; arg++)
        args[arg] = args[arg].kind ? args[arg] : (opgen_arg){0};
    op.describe(&op, args, &options, byte() % 2, &(int){0}, results);
    while (run.allocations > 0)
        free(run.allocated[--run.allocations]);
    return 0;
}
