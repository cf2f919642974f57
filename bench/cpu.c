// add f32 on the CPU back end, beside a plain loop that is compiled with -O3.
#include <ops.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1 << 24, ROUNDS = 31 };

static float x[COUNT], y[COUNT], ours[COUNT], theirs[COUNT];

__attribute__((noinline)) static void plain_add(void) {
    for (int at = 0; at < COUNT; at++)
        theirs[at] = x[at] + y[at];
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times) {
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

static bool results_agree(opgen_queue *q) {
    plain_add();
    bool agree = ops_add_f32(q, x, y, ours, COUNT) == OPGEN_OK;
    for (int at = 0; at < COUNT; at++)
        agree &= ours[at] == theirs[at];
    return agree;
}

int main(void) {
    for (int at = 0; at < COUNT; at++) {
        x[at] = (float)drand48();
        y[at] = (float)drand48();
    }
    opgen_queue *q;
    if (opgen_queue_create(&q, OPGEN_CPU, 0, NULL) != OPGEN_OK || !results_agree(q)) {
        fprintf(stderr, "add f32 is wrong. %s\n", opgen_last_error());
        return 1;
    }
    double our_times[ROUNDS], their_times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = milliseconds();
        ops_add_f32(q, x, y, ours, COUNT);
        double middle = milliseconds();
        plain_add();
        our_times[round] = middle - start;
        their_times[round] = milliseconds() - middle;
    }
    double our_time = median(our_times), their_time = median(their_times);
    printf("\nCPU: %s\nadd f32, 2^24 elements: opgen %.2f ms, plain loop %.2f ms, %.2fx "
           "(target 1.00x: %s)\n",
           opgen_queue_device_name(q), our_time, their_time, their_time / our_time,
           our_time <= their_time ? "met" : "MISSED");
    return opgen_queue_destroy(q);
}
