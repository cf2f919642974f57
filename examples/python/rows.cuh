// A kernel as people already have them, whose block size is a template argument.
#pragma once

namespace lib {

struct Shape {
    int rows, columns;
};

template <int Block, class T> __global__ void sum_rows(const T *x, float *sums, Shape shape) {
    __shared__ float partial[Block];
    float own = 0;
    for (int at = threadIdx.x; at < shape.columns; at += Block)
        own += float(x[blockIdx.x * long(shape.columns) + at]);
    for (int half = Block / 2; half > 0; half /= 2) {
        partial[threadIdx.x] = own;
        __syncthreads();
        own += threadIdx.x < half ? partial[threadIdx.x + half] : 0;
        __syncthreads();
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = own;
}

} // namespace lib
