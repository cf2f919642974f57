#pragma once

#include "unary.h"

template <float (*op)(float)> __global__ void unary(float *x, int count) {
    if (threadIdx.x < count)
        x[threadIdx.x] = op(x[threadIdx.x]);
}
