// A plain attention kernel: a block for each query, and a thread for each of its values.
#pragma once

#include "attend.h"

namespace lib {

template <class T, int D, bool Causal> __global__ void attend_kernel(Params params) {
    const T *q = static_cast<const T *>(params.q) + blockIdx.x * D;
    const T *k = static_cast<const T *>(params.k), *v = static_cast<const T *>(params.v);
    float top = -INFINITY, weights = 0, sum = 0;
    for (int key = 0; key < (Causal ? blockIdx.x + 1 : params.length); key++) {
        float score = 0;
        for (int at = 0; at < D; at++)
            score += float(q[at]) * float(k[key * D + at]) * rsqrtf(D);
        const float higher = fmaxf(top, score), fade = expf(top - higher),
                    weight = expf(score - higher);
        weights = weights * fade + weight;
        sum = sum * fade + weight * float(v[key * D + threadIdx.x]);
        top = higher;
    }
    params.out[blockIdx.x * D + threadIdx.x] = sum / weights;
}

template <class T, int D, bool Causal> void launch(const Params &params, cudaStream_t stream) {
    attend_kernel<T, D, Causal><<<params.length, D, 0, stream>>>(params);
}

} // namespace lib
