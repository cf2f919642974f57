#include "blend.h"

#include <algorithm>

namespace lib {

template <class T> Buffer<T>::Buffer(int size, T value) : size(size) {
    if (cudaMallocManaged(&data, size * sizeof(T)) == cudaSuccess)
        std::fill_n(data, size, value);
}

template <class T> Buffer<T>::~Buffer() {
    cudaFree(data);
}

template <class T> T Buffer<T>::first() const {
    cudaDeviceSynchronize();
    return data[0];
}

template <class F> __global__ void blend_kernel(float *x, int size, float value, F f) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < size)
        x[at] = f(x[at], value);
}

template <class F> void blend(Buffer<float> &x, float value, F f) {
    blend_kernel<<<(x.size + 255) / 256, 256>>>(x.data, x.size, value, f);
}

} // namespace lib
