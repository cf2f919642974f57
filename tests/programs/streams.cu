// Operators among a caller's own CUDA work: streams, graphs and pending errors.
#include "check.h"

#include <ops.h>
#include <probe.h>

#include <string>
#include <vector>

constexpr int count = 100003;

static cudaStream_t new_stream() {
    cudaStream_t stream;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static opgen_queue *queue_on(cudaStream_t stream) {
    opgen_queue *q;
    SUCCEEDS(opgen_queue_create(&q, OPGEN_CUDA, 0, stream));
    return q;
}

static float *zeros(size_t n = count) {
    float *data;
    SUCCEEDS(cudaMalloc(&data, n * sizeof(float)));
    SUCCEEDS(cudaMemset(data, 0, n * sizeof(float)));
    SUCCEEDS(cudaDeviceSynchronize());
    return data;
}

static bool all_equal(const float *data, float value, size_t n = count) {
    std::vector<float> host(n);
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemcpy(host.data(), data, n * sizeof(float), cudaMemcpyDeviceToHost));
    return host == std::vector<float>(n, value);
}

// It even invites the next kernel to start early.
__global__ void fill_slowly(float *data, float value) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    for (const long long start = clock64(); clock64() - start < 20'000'000;) {
    }
    for (int at = threadIdx.x; at < count; at += blockDim.x)
        data[at] = value;
}

static void after_a_slow_producer() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    float *x = zeros(), *y = zeros();
    for (float value : {1.0F, 2.0F}) { // the first round also waits for the kernel to load
        fill_slowly<<<1, 256, 0, stream>>>(x, value);
        SUCCEEDS(ops_add_f32(q, x, x, y, count));
        CHECK(all_equal(y, 2 * value));
    }
}

static void a_long_chain() {
    opgen_queue *q = queue_on(new_stream());
    float *one = zeros(), *x = zeros(), *y = zeros();
    SUCCEEDS(ops_fill_f32(q, one, 1, count));
    for (int step = 0; step < 5000; step++) {
        SUCCEEDS(ops_add_f32(q, x, one, y, count));
        SUCCEEDS(ops_add_f32(q, y, one, x, count));
    }
    CHECK(all_equal(x, 10000));
}

template <class Calls> static cudaGraphExec_t capture(cudaStream_t stream, Calls calls) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    SUCCEEDS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    calls();
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    SUCCEEDS(cudaGraphInstantiate(&executable, graph));
    SUCCEEDS(cudaGraphDestroy(graph));
    return executable;
}

static void capture_of_the_first_call() {
    cudaStream_t stream = new_stream(), other = new_stream();
    opgen_queue *q = queue_on(stream);
    float *x = zeros(), *y = zeros(), *large = zeros(100 * count);
    cudaGraphExec_t graph = capture(stream, [&] {
        SUCCEEDS(ops_fill_f32(q, x, 2, count));
        SUCCEEDS(ops_axpy_f32(q, 1, x, y, count));
    });
    CHECK(all_equal(y, 0));
    SUCCEEDS(ops_fill_f32(q, large, 1, 100 * count));
    SUCCEEDS(opgen_queue_destroy(q));
    for (int replay = 0; replay < 3; replay++)
        SUCCEEDS(cudaGraphLaunch(graph, other));
    CHECK(all_equal(y, 6));
}

static void a_uniform_is_read_at_replay() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    float *w = zeros(), *m = zeros(), *v = zeros(), *g = zeros(), *w16 = zeros(), *rate = zeros();
    SUCCEEDS(ops_fill_f16(q, g, 1, count));
    cudaGraphExec_t graph =
        capture(stream, [&] { SUCCEEDS(probe_adam_f16(q, w, m, v, g, w16, rate, 0, 0, count)); });
    for (float value : {1.0F, 4.0F}) {
        SUCCEEDS(ops_fill_f32(q, rate, value, 1));
        SUCCEEDS(cudaGraphLaunch(graph, stream));
    }
    CHECK(all_equal(w, -5));
}

static void a_pending_error() {
    float *x = zeros();
    CHECK(cudaSetDevice(9999) == cudaErrorInvalidDevice);
    opgen_queue *q = queue_on(nullptr);
    SUCCEEDS(ops_fill_f32(q, x, 3, count));
    SUCCEEDS(opgen_sync(q));
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(all_equal(x, 3));
}

int main(int argument_count, char **words) {
    CHECK(argument_count == 2);
    opgen_queue_destroy(queue_or_skip("gpu"));
#define CASE(name)                                                                                 \
    if (std::string(words[1]) == #name)                                                            \
    return name(), puts("ok") < 0
    CASE(after_a_slow_producer);
    CASE(a_long_chain);
    CASE(capture_of_the_first_call);
    CASE(a_uniform_is_read_at_replay);
    CASE(a_pending_error);
    return 1;
}
