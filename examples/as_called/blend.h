// What callers see: functors, and templates whose definitions only kernels.cu has.
#pragma once

#include <cuda_runtime.h>

struct Add {
    __host__ __device__ float operator()(float a, float b) const { return a + b; }
};

struct Mix {
    float share;
    __host__ __device__ float operator()(float a, float b) const { return a + share * (b - a); }
};

namespace lib {

// In memory that both sides can use. It is null where there is no GPU.
template <class T> struct Buffer {
    explicit Buffer(int size, T value);
    Buffer(const Buffer &) = delete;
    ~Buffer();
    T first() const;

    T *data = nullptr;
    int size;
};

// x = f(x, value), for each element.
template <class F> void blend(Buffer<float> &x, float value, F f);

} // namespace lib
