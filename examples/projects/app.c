// One program with two generated libraries. Each folder here builds it in a different way.
#include <dsp.h>
#include <stats.h>

#include <stdio.h>

int main(void) {
    const float samples[] = {0.5F, -2, 1};
    float *x = NULL, *peak = NULL, result = 0;
    opgen_queue *q;
    bool failed = opgen_queue_create(&q, OPGEN_AUTO, 0, NULL) ||
                  opgen_alloc(q, (void **)&x, sizeof samples) ||
                  opgen_alloc(q, (void **)&peak, sizeof result) ||
                  opgen_copy(q, x, samples, sizeof samples) || dsp_amplify_f32(q, x, x, 20, 3) ||
                  stats_peak_f32(q, x, peak, 3) || opgen_copy(q, &result, peak, sizeof result);
    if (failed) {
        fprintf(stderr, "%s\n", opgen_last_error());
        return 1;
    }
    printf("peak %.1f, with %d in dsp\n", result, opgen_library_op_count(dsp_library()));
    return opgen_free(q, x) || opgen_free(q, peak) || opgen_queue_destroy(q);
}
