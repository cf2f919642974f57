#pragma once

#include <stdexcept>

// Its `count` is narrower than the entry's.
template <class T, class F>
__global__ void each(F f, const T *from, T *to, int count, T offset, int, int bytes) {
    extern __shared__ char room[];
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (bytes > 0 && at == 0)
        static_cast<volatile char *>(room)[bytes - 1] = 1;
    if (at < count)
        to[at] = T(float(f(from[at])) + float(offset));
}

template <class F> cudaError_t hosted(cudaStream_t stream, void *data, int way, const F &f) {
    if (way == 1)
        throw std::runtime_error("on purpose");
    float *x = static_cast<float *>(data);
    each<<<1, way == 2 ? 9999 : 1, 0, stream>>>(f, x, x, 1, 0.0F, 0, 0);
    return way == 3 ? cudaErrorNotSupported : cudaSuccess;
}

// Adds f(1) to *total, by way of 16 KB of static shared memory and the last of the dynamic.
template <class F> __global__ void roomy(float *total, F f, int bytes) {
    __shared__ volatile float fixed[4096];
    extern __shared__ char room[];
    volatile char &last = room[bytes - 1];
    last = 1;
    fixed[bytes % 4096] = f(float(last));
    *total += fixed[bytes % 4096];
}
