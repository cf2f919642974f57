// Eight threads with a CPU queue each, for ThreadSanitizer. The list is tests/lists/golden.def.
#include "check.h"

#include <opgen/runtime.h>
#include <ops.h>

#include <pthread.h>

enum { THREADS = 8, COUNT = 300000, BINS = 4 };

// ThreadSanitizer cannot see OpenMP's barriers, so a call's parts get plain threads here.
typedef struct {
    void (*work)(const void *context, int64_t part);
    const void *context;
    int64_t first, parts;
} Share;

static void *every_other_part(void *argument) {
    const Share *share = argument;
    for (int64_t part = share->first; part < share->parts; part += 2)
        share->work(share->context, part);
    return NULL;
}

void opgen_parallel_for(int64_t parts, void (*work)(const void *context, int64_t part),
                        const void *context) {
    pthread_t helper;
    SUCCEEDS(pthread_create(&helper, NULL, every_other_part, &(Share){work, context, 1, parts}));
    every_other_part(&(Share){work, context, 0, parts});
    SUCCEEDS(pthread_join(helper, NULL));
}

typedef struct {
    float x[COUNT];
    int32_t ones[COUNT];
    int64_t offsets[COUNT];
} Arrays;

static void *work(void *argument) {
    Arrays *own = argument;
    for (int at = 0; at < COUNT; at++)
        own->x[at] = (float)at, own->ones[at] = 1;
    opgen_queue *q = queue_or_skip("cpu");
    float lo, hi;
    int32_t counts[BINS] = {0};
    SUCCEEDS(ops_ema_f32(q, own->x, own->x + COUNT / 2, 0, COUNT / 2));
    SUCCEEDS(ops_span_f32(q, own->x, &lo, &hi, COUNT));
    SUCCEEDS(ops_offsets_i32(q, own->ones, own->offsets, COUNT));
    CHECK(2 * lo == COUNT && hi == COUNT - 1 && own->offsets[COUNT - 1] == COUNT - 1);
    for (int at = 0; at < COUNT; at++)
        own->offsets[at] %= BINS;
    SUCCEEDS(ops_count_at_i32(q, counts, BINS, own->offsets, COUNT));
    CHECK(counts[BINS - 1] == COUNT / BINS);
    CHECK(opgen_call(q, opgen_find(ops_library(), "span"), NULL, 0, NULL) == OPGEN_ERROR_TYPE);
    CHECK(strstr(opgen_last_error(), "span: takes 3 arguments"));
    SUCCEEDS(opgen_queue_destroy(q));
    return NULL;
}

int main(void) {
    static Arrays arrays[THREADS];
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; at++)
        SUCCEEDS(pthread_create(&threads[at], NULL, work, &arrays[at]));
    for (int at = 0; at < THREADS; at++)
        SUCCEEDS(pthread_join(threads[at], NULL));
    puts("ok");
}
