// tests/lists/vectors.def against plain loops in double, for a machine that has no Python.
#include "check.h"

#include <vec.h>

#include <math.h>

enum { ROWS = 301, COLUMNS = 333, COUNT = ROWS * COLUMNS };

static float x[COUNT], z[COUNT], y[COUNT];

static bool is_near(double got, double exact) {
    return fabs(got - exact) <= 1e-5 * (1 + fabs(exact));
}

static opgen_status call(opgen_queue *q, const char *name, int count, const opgen_tensor *tensors,
                         const int *axis) {
    opgen_arg args[3];
    for (int arg = 0; arg < count; arg++)
        args[arg] = opgen_arg_tensor(&tensors[arg]);
    opgen_options options = {.size = sizeof options, .axes = axis, .naxes = axis != NULL};
    return opgen_call(q, opgen_find(vec_library(), name), args, count, &options);
}

static opgen_tensor matrix(opgen_queue *q, float *data, const int64_t *strides) {
    static const int64_t shape[] = {ROWS, COLUMNS};
    return opgen_tensor_make(q, data, OPGEN_F32, 2, shape, strides);
}

static void check_maps(opgen_queue *q) {
    SUCCEEDS(vec_bent_backward_f32(q, x, 0.5f, z, y, COUNT));
    for (int k = 0; k < COUNT; k++)
        CHECK(is_near(y[k], z[k] * (x[k] > 0 ? 1 / (1.0 + x[k]) : exp((double)x[k]) / 2)));

    const int64_t turned[] = {1, ROWS};
    const opgen_tensor tensors[] = {matrix(q, x, NULL), matrix(q, z, turned), matrix(q, y, NULL)};
    SUCCEEDS(call(q, "turn", 3, tensors, NULL));
    for (int k = 0; k < COUNT; k++) {
        double angle = z[k % COLUMNS * ROWS + k / COLUMNS];
        CHECK(is_near(y[k], x[k] * cos(angle) + fmin(x[k], 1) * sin(angle)));
    }
}

static void check_reductions(opgen_queue *q, int axis) {
    int64_t results = axis ? ROWS : COLUMNS;
    const opgen_tensor tensors[] = {matrix(q, x, NULL),
                                    opgen_tensor_make(q, y, OPGEN_F32, 1, &results, NULL)};
    SUCCEEDS(call(q, "moments", 2, tensors, &axis));
    for (int64_t result = 0; result < results; result++) {
        double exact = 0;
        for (int64_t k = 0; k < COUNT / results; k++) {
            double own = x[axis ? result * COLUMNS + k : k * COLUMNS + result];
            exact += own * own - own;
        }
        CHECK(is_near(y[result], exact));
    }
}

// In f16, with a gain of exp(0): the running sum of ones.
static void check_scan(opgen_queue *q) {
    enum { LENGTH = 1024, ONE = 0x3C00 };
    static uint16_t zeros[LENGTH], ones[LENGTH], sums[LENGTH];
    for (int k = 0; k < LENGTH; k++)
        ones[k] = ONE;
    SUCCEEDS(vec_decay_f16(q, (void *)zeros, (void *)ones, (void *)sums, LENGTH));
    for (int k = 0; k < LENGTH; k++)
        CHECK(ldexp(1024 + sums[k] % 1024, sums[k] / 1024 - 25) == k + 1);
}

static void check_scatter(opgen_queue *q) {
    enum { BINS = 1009 };
    static int64_t indices[COUNT];
    static float bins[BINS];
    static double exact[BINS];
    for (int k = 0; k < COUNT; k++)
        exact[indices[k] = k % BINS] += exp((double)x[k]);
    SUCCEEDS(vec_weigh_f32(q, bins, BINS, indices, x, COUNT));
    for (int k = 0; k < BINS; k++)
        CHECK(is_near(bins[k], exact[k]));
}

static void check_select(opgen_queue *q) {
    int64_t count, next = 0;
    SUCCEEDS(vec_sift_f32(q, x, y, &count, COUNT));
    for (int k = 0; k < COUNT; k++)
        if (next < count && y[next] == x[k])
            CHECK(exp((double)y[next++]) > 1.99999);
        else
            CHECK(exp((double)x[k]) < 2.00001);
    CHECK(next == count);
}

static void check_rows(opgen_queue *q) {
    SUCCEEDS(vec_attend_f32(q, x, z, z, y, ROWS, COLUMNS));
    for (int row = 0; row < ROWS; row++) {
        const float *own = x + row * COLUMNS;
        double total = 0;
        for (int k = 0; k < COLUMNS; k++)
            total += exp((double)own[k] * z[row]);
        for (int k = 0; k < COLUMNS; k++)
            CHECK(is_near(y[row * COLUMNS + k] * total, exp((double)own[k] * z[row]) * z[k]));
    }
}

int main(void) {
    opgen_queue *q = queue_or_skip("cpu");
    for (int k = 0; k < COUNT; k++) {
        x[k] = (float)(2 * sin(k));
        z[k] = (float)cos(0.7 * k);
    }
    check_maps(q);
    check_reductions(q, 0);
    check_reductions(q, 1);
    check_scan(q);
    check_scatter(q);
    check_select(q);
    check_rows(q);
    printf("%s: ok\n", opgen_cpu_instructions());
    return opgen_queue_destroy(q);
}
