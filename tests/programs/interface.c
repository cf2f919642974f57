// The headers as strict C11, with two libraries in one program, and NULL wherever it can be put.
#include "check.h"

#include <ops.h>
#include <probe.h>

_Static_assert(sizeof(opgen_tensor) == 48 && offsetof(opgen_tensor, dtype) == 20 &&
                   offsetof(opgen_tensor, byte_offset) == 40,
               "the layout of DLTensor");

static void call_both_ways(opgen_queue *q) {
    float host[] = {4, 16, 0, 0};
    float *m;
    SUCCEEDS(opgen_alloc(q, (void **)&m, sizeof host));
    SUCCEEDS(opgen_copy(q, m, host, sizeof host));
    float *g = m + 2;
    SUCCEEDS(ops_ema_f32(q, m, g, 0.5F, 2));

    int64_t shape[] = {1, 2};
    opgen_tensor tm = opgen_tensor_make(q, m, OPGEN_F32, 2, shape, NULL);
    opgen_tensor tg = opgen_tensor_make(q, g, OPGEN_F32, 2, shape, NULL);
    opgen_arg args[] = {opgen_arg_tensor(&tm), opgen_arg_tensor(&tg), opgen_arg_float(0.5)};
    SUCCEEDS(opgen_call(q, opgen_find(ops_library(), "ema"), args, 3, NULL));

    SUCCEEDS(probe_sqrt_f32(q, m, m, 10, g, 2));
    SUCCEEDS(opgen_copy(q, host, m, sizeof host));
    CHECK(host[0] == 1 && host[1] == 4 && host[2] == 11 && host[3] == 42);
    SUCCEEDS(opgen_free(q, m));
}

static bool says(opgen_status status, const char *words) {
    return status == OPGEN_ERROR_VALUE && strstr(opgen_last_error(), words);
}

static void pass_null(opgen_queue *q) {
    const opgen_op *neg = opgen_find(ops_library(), "neg");
    opgen_arg missing[] = {opgen_arg_tensor(NULL), opgen_arg_tensor(NULL)};
    CHECK(says(opgen_call(q, NULL, NULL, 0, NULL), "'op' is NULL"));
    CHECK(says(opgen_call(NULL, neg, missing, 2, NULL), "neg: the queue is NULL"));
    CHECK(says(opgen_call(q, neg, NULL, 2, NULL), "neg: the arguments are NULL"));
    CHECK(says(opgen_call(q, neg, missing, 2, NULL), "neg: 'x' is a NULL tensor"));
    CHECK(says(ops_neg_f32(NULL, NULL, NULL, 0), "neg: the queue is NULL"));
    CHECK(says(opgen_queue_create(NULL, OPGEN_CPU, 0, NULL), "'queue' is NULL"));
    CHECK(says(opgen_alloc(q, NULL, 1), "'memory' is NULL"));
    CHECK(says(opgen_copy(q, NULL, missing, 1), "'to' is NULL"));
    CHECK(says(opgen_sync(NULL), "'queue' is NULL"));
    SUCCEEDS(opgen_free(q, NULL));
    SUCCEEDS(opgen_queue_destroy(NULL));
    CHECK(!opgen_find(NULL, "neg") && !opgen_find(ops_library(), NULL) && !opgen_op_name(NULL));
    CHECK(!opgen_library_op(ops_library(), -1) && !opgen_op_arg_name(neg, 2));
    CHECK(!opgen_op_type(neg, 99) && !opgen_op_arg_type(neg, 0, OPGEN_U8));
}

int main(int count, char **words) {
    CHECK(count == 2);
    opgen_queue *q = queue_or_skip(words[1]);
    CHECK(strcmp(opgen_library_prefix(probe_library()), "probe") == 0);
    call_both_ways(q);
    pass_null(q);
    puts("ok");
    return opgen_queue_destroy(q);
}
