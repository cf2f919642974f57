#pragma once

#include "distance.h"

template <class Metric, class In, class Sum>
__global__ void distance_kernel(const In *x, const In *y, Sum *sum, int count) {
    for (int at = threadIdx.x; at < count; at += blockDim.x)
        atomicAdd(sum, Metric()(x[at], y[at]));
}

template <class Metric, class In, class Sum>
void distance(const In *x, const In *y, Sum *sum, int count) {
    distance_kernel<Metric><<<1, 128>>>(x, y, sum, count);
}
