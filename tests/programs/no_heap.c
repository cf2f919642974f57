// Counts heap allocations during operator calls, the very first included, by replacing glibc's.
#include "check.h"

#include <ops.h>

#include <stdatomic.h>

static atomic_int allocations;

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define COUNTED(name, parameters, arguments)                                                       \
    void *__libc_##name parameters;                                                                \
    void *name parameters {                                                                        \
        allocations++;                                                                             \
        return __libc_##name arguments;                                                            \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *old, size_t size), (old, size))
COUNTED(memalign, (size_t alignment, size_t size), (alignment, size))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

enum { COUNT = 1 << 20 };
static float x[COUNT], y[COUNT];
static int64_t bins[1];

static void call_operators(opgen_queue *q, int64_t n) {
    SUCCEEDS(ops_add_f32(q, x, x, y, n));
    SUCCEEDS(ops_sum_f32(q, x, y, n));
    SUCCEEDS(ops_cumsum_f32(q, x, y, n));
    SUCCEEDS(ops_softmax_f32(q, x, y, 1, n));
    SUCCEEDS(ops_softmax_f32(q, x, y, n, 1));
    SUCCEEDS(ops_histogram_f32(q, bins, 1, x, 0, 1, n));
    opgen_tensor tx = opgen_tensor_make(q, x, OPGEN_F32, 1, &n, NULL);
    opgen_tensor ty = opgen_tensor_make(q, y, OPGEN_F32, 1, &n, NULL);
    opgen_arg args[] = {opgen_arg_tensor(&tx), opgen_arg_tensor(&ty)};
    SUCCEEDS(opgen_call(q, opgen_find(ops_library(), "gelu"), args, 2, NULL));
}

int main(void) {
    opgen_queue *q = queue_or_skip("cpu");
    int before = allocations;
    CHECK(before > 0); // so the counting works
    for (int64_t n = COUNT; n > 0; n /= 4)
        call_operators(q, n);
    printf("%d allocations\n", allocations - before);
    return opgen_queue_destroy(q);
}
