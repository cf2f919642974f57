// Fits a million weights to a target with AdamW, and checks the result against plain C.
#include <train.h> // from demo.def

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef DEMO_STEPS
#define DEMO_STEPS 300
#endif

enum { COUNT = 1 << 20, STEPS = DEMO_STEPS, CHECK_EVERY = 997 };

static const float rate = 0.02F, beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F, decay = 0.001F;

static void must(opgen_status status) {
    if (status != OPGEN_OK) {
        fprintf(stderr, "demo: %s\n", opgen_last_error());
        exit(1);
    }
}

static float *zeros(opgen_queue *q) {
    void *memory;
    must(opgen_alloc(q, &memory, COUNT * sizeof(float)));
    must(train_fill_f32(q, memory, 0, COUNT));
    return memory;
}

static double seconds_when_idle(opgen_queue *q) {
    must(opgen_sync(q));
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// Returns the seconds that a step took.
static double fit(opgen_queue *q, float *weights, const float *target) {
    float *m = zeros(q), *v = zeros(q), *gradient = zeros(q);
    double start = 0;
    for (int step = 1; step <= STEPS; step++) {
        float bias1 = (float)(1 - pow(beta1, step)), bias2 = (float)(1 - pow(beta2, step));
        must(train_sub_f32(q, weights, target, gradient, COUNT));
        must(train_adamw_f32(q, weights, m, v, gradient, rate, beta1, beta2, epsilon, decay, bias1,
                             bias2, COUNT));
        if (step == 1) // which loaded the kernels
            start = seconds_when_idle(q);
    }
    double elapsed = seconds_when_idle(q) - start;
    must(opgen_free(q, m));
    must(opgen_free(q, v));
    must(opgen_free(q, gradient));
    return elapsed / (STEPS - 1);
}

static double fit_one_in_c(double target) {
    double weight = 0, m = 0, v = 0;
    for (int step = 1; step <= STEPS; step++) {
        double gradient = weight - target;
        m = beta1 * m + (1 - beta1) * gradient;
        v = beta2 * v + (1 - beta2) * gradient * gradient;
        double m_hat = m / (1 - pow(beta1, step)), v_hat = v / (1 - pow(beta2, step));
        weight -= rate * (m_hat / (sqrt(v_hat) + epsilon) + decay * weight);
    }
    return weight;
}

static int count_wrong(const float *weights, const float *target) {
    int wrong = 0;
    for (int at = 0; at < COUNT; at += CHECK_EVERY)
        wrong += !(fabs(weights[at] - fit_one_in_c(target[at])) < 1e-4);
    return wrong;
}

int main(void) {
    opgen_queue *q;
    must(opgen_queue_create(&q, OPGEN_AUTO, 0, NULL));
    must(opgen_queue_specialize(q, true)); // in case its kernels are compiled on demand
    float *weights = zeros(q), *target = zeros(q);
    must(train_linspace_f32(q, target, 0.5F, 2, COUNT));
    double step_seconds = fit(q, weights, target);

    static float host_weights[COUNT], host_target[COUNT];
    must(opgen_copy(q, host_weights, weights, sizeof host_weights));
    must(opgen_copy(q, host_target, target, sizeof host_target));
    int wrong = count_wrong(host_weights, host_target);

    double step_bytes = 10.0 * COUNT * sizeof(float); // sub moves three arrays, and adamw seven
    printf("%d AdamW steps on %d weights, on %s\n", STEPS, COUNT, opgen_queue_device_name(q));
    printf("%.1f us a step, %.0f GB/s (these arrays may fit in the cache)\n", step_seconds * 1e6,
           step_bytes / step_seconds * 1e-9);
    printf("every %dth weight against plain C: %s\n", CHECK_EVERY, wrong ? "WRONG" : "correct");

    must(opgen_free(q, weights));
    must(opgen_free(q, target));
    must(opgen_queue_destroy(q));
    return wrong != 0;
}
