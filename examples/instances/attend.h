// The host's view of an attention kernel, for one head.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace lib {

// Each array is `length` rows of one head's size.
struct Params {
    const void *q, *k, *v;
    float *out;
    int length;
};

template <class T, int D, bool Causal> void attend(const Params &params, cudaStream_t stream);

} // namespace lib
