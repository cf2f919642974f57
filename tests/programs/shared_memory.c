// Every ROW's launches fit in the shared memory of each generation of GPU. This program stands in
// for the parts of libopgen that need a device, so the real launchers run where there is none.
#include "check.h"

#include <model.h>
#include <ops.h>
#include <probe.h>

#include <opgen/runtime.h>

#define UNUSED __attribute__((unused))

static const struct {
    int architecture, kilobytes;
} gpus[] = {{70, 96}, {75, 64}, {80, 163}, {86, 99}, {90, 227}, {120, 99}};

static opgen_device device = {.backend = OPGEN_CPU, .processors = 80, .cache_bytes = 4 << 20};
static long launches;

const opgen_device *opgen_queue_device(UNUSED const opgen_queue *queue) {
    return &device;
}

opgen_status opgen_with_scratch(UNUSED opgen_queue *queue, UNUSED const char *name,
                                UNUSED size_t bytes, opgen_borrower work, const void *context) {
    return work(context, &device);
}

opgen_status opgen_queue_launch(UNUSED opgen_queue *queue, const opgen_launch *launch) {
    launches++;
    if (launch->shared_bytes <= (unsigned)device.shared_bytes && launch->threads <= 1024)
        return OPGEN_OK;
    return opgen_fail(OPGEN_ERROR_DEVICE, "%s asks for %u threads and %u bytes on sm_%d",
                      launch->name, launch->threads, launch->shared_bytes, device.architecture);
}

// Its arrays are never read, so their addresses need only be far apart.
static void plan(opgen_queue *q, const opgen_op *op, int instance, int64_t rows, int64_t n) {
    const int64_t shape[] = {rows, n, 1};
    opgen_tensor tensors[OPGEN_MAX_ARGS];
    opgen_arg args[OPGEN_MAX_ARGS];
    for (int at = 0; at < op->arg_count; at++) {
        opgen_extent extent = op->extents[at];
        int first = extent == OPGEN_EXTENT_SINGLE ? 2 : extent == OPGEN_EXTENT_COLUMN;
        const void *data = (const void *)((uintptr_t)(at + 1) << 40); // NOLINT(*-int-to-ptr)
        tensors[at] = opgen_tensor_make(q, data, opgen_op_instance_type(op, instance, at),
                                        1 + (extent == OPGEN_EXTENT_ELEMENT), shape + first, NULL);
        args[at] = extent ? opgen_arg_tensor(&tensors[at]) : opgen_arg_int(1);
    }
    opgen_status status = opgen_call(q, op, args, op->arg_count, NULL);
    if (status != OPGEN_OK)
        fprintf(stderr, "with %ld rows of %ld:\n", (long)rows, (long)n);
    SUCCEEDS(status);
}

static void plan_every_length(opgen_queue *q, const opgen_op *op, int instance) {
    for (int64_t n = 1; n < 1 << 21; n += 1 + n / 50) {
        int64_t even = n / 256 * 256;
        plan(q, op, instance, 3, n);
        plan(q, op, instance, 5000, n);
        plan(q, op, instance, 5000, even ? even : n);
    }
    plan(q, op, instance, 5000, 8192);
    plan(q, op, instance, 5000, 12288);
}

static void plan_every_row(opgen_queue *q, const opgen_library *library) {
    for (int at = 0; at < opgen_library_op_count(library); at++) {
        opgen_op op = *opgen_library_op(library, at);
        op.cpu = op.gpu;
        for (int instance = 0; op.kind == OPGEN_ROW && !op.structs && instance < op.type_count;
             instance++)
            plan_every_length(q, &op, instance);
    }
}

int main(void) {
    opgen_queue *q = queue_or_skip("cpu");
    for (size_t at = 0; at < sizeof gpus / sizeof *gpus; at++) {
        device.architecture = gpus[at].architecture;
        device.shared_bytes = gpus[at].kilobytes << 10;
        plan_every_row(q, ops_library());
        plan_every_row(q, model_library());
        plan_every_row(q, probe_library());
    }
    CHECK(launches > 100000);
    opgen_queue_destroy(q);
    puts("ok");
    return 0;
}
