// What libopgen and a library agree on in opgen/runtime.h, beyond what users call.
#include "check.h"

#include <ops.h>

#include <opgen/runtime.h>

static void shapes_need_no_device(void) {
    opgen_tensor x = opgen_tensor_make(NULL, NULL, OPGEN_I8, 3, (int64_t[]){5, 6, 7}, NULL);
    x.device.device_type = OPGEN_DLPACK_CUDA;
    x.device.device_id = 99;
    const opgen_op *sum = opgen_find(ops_library(), "sum");
    const opgen_arg args[] = {opgen_arg_tensor(&x), {0}};
    opgen_result result;
    int instance;
    CHECK(sum->extents[1] == OPGEN_EXTENT_ROW);
    CHECK(sum->describe(sum, args, &OPGEN_OPTIONS(.axes = (int[]){1}, .naxes = 1), false, &instance,
                        &result) == OPGEN_OK);
    CHECK(opgen_op_type(sum, instance) == OPGEN_I8 && result.type == OPGEN_I64);
    CHECK(result.rank == 2 && result.shape[0] == 5 && result.shape[1] == 7);
}

// As for an operator with two axes of types.
static void an_instance_is_found_among_hundreds(void) {
    enum { TYPES = OPGEN_F8E5M2, COUNT = TYPES * TYPES };
    opgen_type rows[COUNT][4];
    for (int at = 0; at < COUNT; at++) {
        rows[at][0] = rows[at][1] = rows[at][3] = 1 + at / TYPES;
        rows[at][2] = 1 + at % TYPES;
    }
    opgen_op op = *opgen_find(ops_library(), "add");
    op.types = *rows;
    op.type_count = COUNT;
    for (int at = 0, instance; at < COUNT; at++) {
        opgen_tensor x = opgen_tensor_make(NULL, NULL, rows[at][1], 0, NULL, NULL);
        opgen_tensor y = opgen_tensor_make(NULL, NULL, rows[at][2], 0, NULL, NULL);
        const opgen_arg args[] = {opgen_arg_tensor(&x), opgen_arg_tensor(&y), {0}};
        CHECK(op.describe(&op, args, NULL, false, &instance, &(opgen_result){0}) == OPGEN_OK);
        CHECK(instance == at);
    }
}

static void a_stale_library_is_refused(void) {
    opgen_library stale = *ops_library();
    stale.abi++;
    CHECK(!opgen_find(&stale, "add") && strstr(opgen_last_error(), "rebuild"));
    CHECK(opgen_library_op_count(&stale) == 0 && !opgen_library_op(&stale, 0));
}

int main(void) {
    shapes_need_no_device();
    an_instance_is_found_among_hundreds();
    a_stale_library_is_refused();
    puts("ok");
    return 0;
}
