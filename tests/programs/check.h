// What the test programs share, in C and in CUDA.
#pragma once

#include <opgen.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_at(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", file, line, text,
                opgen_last_error());
        exit(1);
    }
}

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)
#define SUCCEEDS(call) CHECK((call) == 0) // OPGEN_OK or cudaSuccess

// "cpu" or "gpu". Exits with the status that means "skipped" where there is no GPU.
static inline opgen_queue *queue_or_skip(const char *backend) {
    opgen_queue *q;
    if (strcmp(backend, "cpu") == 0) {
        SUCCEEDS(opgen_queue_create(&q, OPGEN_CPU, 0, NULL));
    } else if (opgen_queue_create(&q, OPGEN_CUDA, 0, NULL) != OPGEN_OK) {
        printf("no GPU: %s\n", opgen_last_error());
        exit(77);
    }
    SUCCEEDS(opgen_queue_specialize(q, true)); // for a build on demand
    return q;
}
