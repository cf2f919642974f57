// Kernel templates as people already have them. Nothing here knows of opgen.
#pragma once

template <class T, class F> __global__ void apply(T scale, T *data, long count, F f) {
    const long at = blockIdx.x * long(blockDim.x) + threadIdx.x;
    if (at < count)
        data[at] = f(scale, data[at]);
}

template <class F> __global__ void once(float *data, int count, F f) {
    for (int at = threadIdx.x; at < count; at += blockDim.x)
        data[at] = f(data[at]);
}

template <class F> void repeat(float *data, int count, int times, F f, cudaStream_t stream) {
    for (int time = 0; time < times; time++)
        once<<<1, 256, 0, stream>>>(data, count, f);
}

template <class T, class Atomic>
__global__ void fold_into(T *total, const T *data, int count, Atomic atomic) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count)
        atomic(total, data[at]);
}
