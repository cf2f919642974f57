#pragma once

#include <cuda_runtime.h>

__device__ inline float op_abs(float x) {
    return x < 0 ? -x : x;
}

__device__ inline float op_neg(float x) {
    return -x;
}

template <float (*op)(float)> __global__ void unary(float *x, int count);
