// Schedules, on each generation of GPU and with none present. This program stands in for the parts
// of libopgen that need a device. Every launch must fit, and must be given the parameter that its
// kernel takes, which the scheduler checks. Some well-known calls must get the kernels made for
// them.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#include "../../src/schedule/tuning.h"
#include "check.h"

#include <model.h>
#include <ops.h>
#include <probe.h>

#include <opgen/gpu/traits.h>
#include <opgen/jit.h>

#include <dlfcn.h>

#define UNUSED __attribute__((unused))

static const struct {
    int architecture, kilobytes;
} gpus[] = {{70, 96}, {75, 64}, {80, 163}, {86, 99}, {90, 227}, {120, 99}};

static opgen_device device = {
    .backend = OPGEN_CPU, .processors = 80, .cache_bytes = 4 << 20, .may_compile = true};
static long launches, specialized; // the second counts what would be compiled
static char launched[256];         // by the last call

const opgen_device *opgen_queue_device(UNUSED const opgen_queue *queue) {
    return &device;
}

opgen_status opgen_with_scratch(UNUSED opgen_queue *queue, UNUSED const char *name,
                                UNUSED size_t bytes, opgen_borrower work, const void *context) {
    return work(context, &device);
}

opgen_status opgen_with_temporary(opgen_queue *queue, const char *name, size_t bytes,
                                  opgen_borrower work, const void *context) {
    return opgen_with_scratch(queue, name, bytes, work, context);
}

// In a library that compiles on demand, traits are the same for every GPU, and no kernel is needed.
opgen_status opgen_find_binary(const opgen_request *request, opgen_binary **binary) {
    __typeof__(opgen_find_binary) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    opgen_request for_sm_90 = *request;
    for_sm_90.architecture = 90;
    *binary = (opgen_binary *)&device;
    specialized += request->prelude != NULL;
    return request->is_constant ? real(&for_sm_90, binary) : OPGEN_OK;
}

opgen_status opgen_queue_launch(UNUSED opgen_queue *queue, const opgen_launch *launch) {
    launches++;
    size_t length = strlen(launched);
    snprintf(launched + length, sizeof launched - length, "%s%s", length ? " " : "",
             launch->kernel_name);
    if (launch->blocks > 0 && launch->shared_bytes <= (unsigned)device.shared_bytes &&
        launch->threads <= 1024)
        return OPGEN_OK;
    return opgen_fail(OPGEN_ERROR_DEVICE,
                      "%s asks for %u blocks of %u threads and %u bytes on sm_%d", launch->name,
                      launch->blocks, launch->threads, launch->shared_bytes, device.architecture);
}

typedef enum { DENSE, GAPS_BETWEEN_ROWS, TRANSPOSED, ALONG_ROWS, DOWN_COLUMNS, LAYOUTS } Layout;

typedef struct {
    const opgen_op *op;
    int instance;
    int64_t rows, n;
    Layout layout; // of the inputs, or which axis is folded
} Call;

static int folded_axis(Call call) {
    bool is_whole = call.op->kind == OPGEN_REDUCE && call.layout < ALONG_ROWS;
    return is_whole ? -1 : call.layout != DOWN_COLUMNS;
}

// Its memory is never read, so addresses need only be far apart.
static opgen_tensor tensor_for(opgen_queue *q, Call call, int at, int64_t shape[3],
                               int64_t strides[3]) {
    const int64_t both[] = {call.rows, call.n}, axis = folded_axis(call);
    const int64_t lengths[] = {[OPGEN_EXTENT_ROW] = axis < 0 ? 1 : both[!axis],
                               [OPGEN_EXTENT_COLUMN] = both[axis != 0],
                               [OPGEN_EXTENT_WHOLE] = 100,
                               [OPGEN_EXTENT_SEGMENT] = 99,
                               [OPGEN_EXTENT_SINGLE] = 1,
                               [OPGEN_EXTENT_FRONT] = call.rows * call.n,
                               [OPGEN_EXTENT_SORTED] = call.rows * call.n,
                               [OPGEN_EXTENT_ELEMENT] = call.rows * call.n};
    int like = call.op->folded >> at & 1 ? call.op->like[at] : at;
    opgen_extent extent = like == OPGEN_LIKE_NONE ? OPGEN_EXTENT_SINGLE : call.op->extents[like];
    int rank = (extent == OPGEN_EXTENT_ROW && axis < 0) || like == OPGEN_LIKE_NONE ? 0 : 1;
    shape[0] = lengths[extent], strides[0] = 1;
    if ((extent == OPGEN_EXTENT_ELEMENT || extent == OPGEN_EXTENT_SORTED) && !call.op->is_ragged) {
        Layout layout = call.op->args[at].role == OPGEN_IN ? call.layout : DENSE;
        rank = 2, shape[0] = call.rows, shape[1] = call.n;
        strides[0] = layout == TRANSPOSED ? 1 : call.n + (layout == GAPS_BETWEEN_ROWS);
        strides[1] = layout == TRANSPOSED ? call.rows : 1;
    }
    if (extent == OPGEN_EXTENT_SORTED && call.op->has_first)
        shape[folded_axis(call)] = 1; // as every scalar is
    if (call.op->small >> at & 1) {   // of pairs
        strides[0] *= 2, strides[1] *= 2;
        shape[rank] = 2, strides[rank++] = 1;
    }
    opgen_type type = opgen_op_instance_type(call.op, call.instance, at);
    if (type == OPGEN_STRUCT) {
        int64_t size = (int64_t)opgen_op_instance_size(call.op, call.instance, at);
        strides[0] *= size, strides[1] *= size;
        shape[rank] = size, strides[rank++] = 1, type = OPGEN_U8;
    }
    const void *data = (const void *)((uintptr_t)(at + 1) << 40); // NOLINT(*-int-to-ptr)
    return opgen_tensor_make(q, data, type, rank, shape, strides);
}

static opgen_status schedule(opgen_queue *q, Call call) {
    static const char any_struct[4096];
    opgen_op op = *call.op;
    op.cpu = op.gpu;
    int64_t shapes[OPGEN_MAX_ARGS][2][3] = {0};
    opgen_tensor tensors[OPGEN_MAX_ARGS];
    opgen_arg args[OPGEN_MAX_ARGS];
    for (int at = 0; at < op.arg_count; at++) {
        tensors[at] = tensor_for(q, call, at, shapes[at][0], shapes[at][1]);
        bool is_struct = opgen_op_instance_type(&op, call.instance, at) == OPGEN_STRUCT;
        args[at] = op.extents[at] ? opgen_arg_tensor(&tensors[at])
                   : is_struct    ? opgen_arg_pointer(any_struct)
                                  : opgen_arg_int(1);
    }
    const int axis = folded_axis(call);
    bool names_axis = axis >= 0 && !op.is_ragged &&
                      (op.kind == OPGEN_REDUCE || op.kind == OPGEN_SCAN || op.kind == OPGEN_ROW ||
                       op.kind == OPGEN_SORT);
    launched[0] = '\0';
    return opgen_call(q, &op, args, op.arg_count,
                      &OPGEN_OPTIONS(.axes = names_axis ? &axis : NULL, .naxes = names_axis));
}

static void expect_to_fit(opgen_queue *q, Call call) {
    opgen_status status = schedule(q, call);
    bool lacks_the_value = call.op->choice_count > 0 && status == OPGEN_ERROR_VALUE;
    if (status != OPGEN_OK && !lacks_the_value) {
        fprintf(stderr, "with %ld rows of %ld, in layout %d:\n", (long)call.rows, (long)call.n,
                call.layout);
        SUCCEEDS(status);
    }
}

// A ROW's shared memory follows the length of its rows closely, so it gets many more of those.
static void try_shapes(opgen_queue *q, const opgen_op *op, int instance) {
    for (int64_t n = 1; n < 1 << 21; n += op->kind == OPGEN_ROW ? 1 + n / 50 : 2 * n) {
        int64_t even = n < 256 ? n : n / 256 * 256;
        for (Layout layout = DENSE; layout < (op->kind == OPGEN_ROW && n % 16 ? 1 : LAYOUTS);
             layout++) {
            expect_to_fit(q, (Call){op, instance, 3, n, layout});
            expect_to_fit(q, (Call){op, instance, 5000, n, layout});
            expect_to_fit(q, (Call){op, instance, 5000, even, layout});
        }
    }
    expect_to_fit(q, (Call){op, instance, 5000, 8192, DENSE});
    expect_to_fit(q, (Call){op, instance, 5000, 12288, DENSE});
}

static bool has_elements(const opgen_op *op) {
    for (int at = 0; at < op->arg_count; at++)
        if (op->extents[at] == OPGEN_EXTENT_ELEMENT)
            return true;
    return false;
}

// Every instance of a ROW, and of any other kind the first.
static void try_library(opgen_queue *q, const opgen_library *library) {
    for (int at = 0; at < opgen_library_op_count(library); at++) {
        const opgen_op *op = opgen_library_op(library, at);
        int instances = !has_elements(op) ? 0 : op->kind == OPGEN_ROW ? op->type_count : 1;
        for (int instance = 0; instance < instances; instance++)
            try_shapes(q, op, instance);
    }
}

static const struct {
    const char *name;
    int64_t rows, n;
    Layout layout;
    const char *kernels;
} known[] = {
    {"neg", 4096, 4096, DENSE, "map_dense"},
    {"neg", 4096, 4096, TRANSPOSED, "map_regular"},
    {"neg", 4096, 4099, GAPS_BETWEEN_ROWS, "map_flat"},
    {"neg", 4099, 4099, TRANSPOSED, "map_tiled"},
    {"sum", 4096, 4096, DENSE, "reduce_dense"},
    {"sum", 4096, 4096, ALONG_ROWS, "reduce_rows"},
    {"sum", 4096, 4096, DOWN_COLUMNS, "reduce_columns"},
    {"sum", 1 << 24, 3, ALONG_ROWS, "reduce_tiled"},
    {"cumsum", 1, 1 << 16, DENSE, "scan_dense"},
    {"cumsum", 1, 1 << 26, DENSE, "scan_streamed"},
    {"cumsum", 4096, 4096, DOWN_COLUMNS, "scan_tiled"},
    {"vet_segments", 1, 1 << 20, DENSE, "reduce_ragged"},
    {"above", 1, 1 << 10, DENSE, "select_general"},
    {"above", 1, 1 << 26, DENSE, "select_streamed"},
    {"add_at", 1, 1 << 20, DENSE, "scatter_rows"},
    {"softmax", 4096, 4096, DENSE, "row_staged"},
    {"softmax", 64, 4096, DOWN_COLUMNS, "row_general"},
    {"softmax", 1, 1 << 24, DENSE, "row_staged row_splits row_staged row_splits row_staged"},
};

static void check_known_calls(opgen_queue *q) {
    for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
        const opgen_op *shipped = opgen_find(ops_library(), known[at].name);
        Call call = {shipped ? shipped : opgen_find(probe_library(), known[at].name), 0,
                     known[at].rows, known[at].n, known[at].layout};
        while (opgen_type_row(call.op, call.instance)[0] != OPGEN_F32)
            call.instance++;
        SUCCEEDS(schedule(q, call));
        if (strcmp(launched, known[at].kernels) != 0)
            fprintf(stderr, "%s has %s, and not %s\n", known[at].name, launched, known[at].kernels);
        CHECK(strcmp(launched, known[at].kernels) == 0);
    }
}

static void check_that_tuning_is_followed(opgen_queue *q) {
    opgen_tuning tuning = opgen_default_tuning;
    tuning.streamed_scan_tiles = 0;
    device.tuning = &tuning;
    SUCCEEDS(schedule(q, (Call){opgen_find(ops_library(), "cumsum"), 0, 1, 1 << 16, DENSE}));
    CHECK(strcmp(launched, "scan_streamed") == 0);
    device.tuning = NULL;
}

static int64_t draw_up_to(int bits) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    int64_t power = (int64_t)1 << (state >> 56) % bits;
    return power + (int64_t)(state >> 24) % power;
}

// Each of these calls has a shape of its own, with up to 16,383 rows of up to 32,767 elements.
static void check_that_shapes_share_kernels(opgen_queue *q, const char *name, Layout layout,
                                            long most) {
    Call call = {opgen_find(ops_library(), name), .layout = layout};
    while (opgen_type_row(call.op, call.instance)[0] != OPGEN_BF16)
        call.instance++;
    specialized = 0;
    for (int at = 0; at < 10000; at++) {
        call.rows = draw_up_to(14), call.n = draw_up_to(15);
        SUCCEEDS(schedule(q, call));
    }
    CHECK(specialized > 0 && specialized < most);
}

int main(void) {
    opgen_queue *q = queue_or_skip("cpu");
    device.architecture = 90, device.shared_bytes = 227 << 10;
    check_that_shapes_share_kernels(q, "neg", DENSE, 20);
    check_that_shapes_share_kernels(q, "sum", ALONG_ROWS, 300);
    check_that_shapes_share_kernels(q, "sum", DOWN_COLUMNS, 450);
    check_that_shapes_share_kernels(q, "cumsum", ALONG_ROWS, 120);

    check_that_shapes_share_kernels(q, "rms_norm", ALONG_ROWS, 250);
    for (size_t at = 0; at < sizeof gpus / sizeof *gpus; at++) {
        device.architecture = gpus[at].architecture;
        device.shared_bytes = gpus[at].kilobytes << 10;
        device.forced = 0;
        if (device.architecture == 86 || device.architecture == 90)
            try_library(q, probe_library());
        device.forced = OPGEN_FORCE_GENERAL;
        try_library(q, ops_library());
        try_library(q, model_library());
        try_library(q, probe_library());
        if (device.architecture == 90 && HAS_SM_90) {
            check_known_calls(q);
            check_that_tuning_is_followed(q);
        }
    }
    CHECK(launches > 100000);
    opgen_queue_destroy(q);
    puts("ok");
    return 0;
}
