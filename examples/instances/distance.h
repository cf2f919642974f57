#pragma once

#include <cuda_runtime.h>

namespace metrics {

template <class T> struct L1 {
    __host__ __device__ T operator()(T a, T b) const { return a < b ? b - a : a - b; }
};

template <class T> struct L2 {
    __host__ __device__ T operator()(T a, T b) const { return (a - b) * (a - b); }
};

} // namespace metrics

// Adds the metric of each x and y to *sum.
template <class Metric, class In, class Sum>
void distance(const In *x, const In *y, Sum *sum, int count);
