#pragma once

#include "rows.h"

template <class T, int N> __global__ void sum_rows_kernel(const T *x, float *sums, int rows) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int at = 0; at < N; at++)
        sum += float(x[size_t(row) * N + at]);
    sums[row] = sum;
}

template <class T, int N> void sum_rows(const T *x, float *sums, int rows, cudaStream_t stream) {
    sum_rows_kernel<T, N><<<(rows + 255) / 256, 256, 0, stream>>>(x, sums, rows);
}
