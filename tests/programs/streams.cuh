// What the programs that test streams share. Each runs the one case that its first argument names,
// with the sort of kernel that its second does.
#pragma once

#include "check.h"

#include <string>
#include <unistd.h>
#include <vector>

constexpr int count = 100010;

inline cudaStream_t new_stream() {
    cudaStream_t stream;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

inline bool is_specialized;

inline opgen_queue *queue_on(cudaStream_t stream) {
    opgen_queue *q;
    SUCCEEDS(opgen_queue_create(&q, OPGEN_CUDA, 0, stream));
    SUCCEEDS(opgen_queue_specialize(q, is_specialized));
    return q;
}

inline float *zeros(size_t n = count) {
    float *data;
    SUCCEEDS(cudaMalloc(&data, n * sizeof(float)));
    SUCCEEDS(cudaMemset(data, 0, n * sizeof(float)));
    SUCCEEDS(cudaDeviceSynchronize());
    return data;
}

inline bool all_equal(const float *data, float value, size_t n = count) {
    std::vector<float> host(n);
    SUCCEEDS(cudaDeviceSynchronize());
    SUCCEEDS(cudaMemcpy(host.data(), data, n * sizeof(float), cudaMemcpyDeviceToHost));
    return host == std::vector<float>(n, value);
}

inline cudaGraphExec_t instantiate_and_destroy(cudaGraph_t graph) {
    cudaGraphExec_t executable;
    SUCCEEDS(cudaGraphInstantiate(&executable, graph));
    SUCCEEDS(cudaGraphDestroy(graph));
    return executable;
}

template <class Calls> inline cudaGraphExec_t capture(cudaStream_t stream, Calls calls) {
    cudaGraph_t graph;
    SUCCEEDS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    calls();
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    return instantiate_and_destroy(graph);
}

inline std::string chosen_case(int argument_count, char **words) {
    CHECK(argument_count == 3);
    is_specialized = words[2] == std::string("specialized");
    alarm(60); // a hang is a failure
    opgen_queue_destroy(queue_or_skip("gpu"));
    return words[1];
}

#define CASE(name)                                                                                 \
    if (chosen == #name)                                                                           \
    return name(), puts("ok") < 0
