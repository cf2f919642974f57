#include "fill.h"

template <class T> __global__ void fill_kernel(T *data, T value) {
    data[threadIdx.x] = value;
}

template <int Block, class T> bool fill(T *data, T value) {
    if (data)
        fill_kernel<<<1, Block>>>(data, value);
    return data && cudaDeviceSynchronize() == cudaSuccess;
}
