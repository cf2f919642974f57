// A project's kernel, and its own macro for an entry point with a C name.
#pragma once

struct Sum {
    __device__ int operator()(int a, int b) const { return a + b; }
};

struct Max {
    __device__ int operator()(int a, int b) const { return max(a, b); }
};

template <class Op, int D> __global__ void fold(int *x) {
    for (int at = 1; at < D; at++)
        x[0] = Op()(x[0], x[at]);
}

#define DEFINE_ENTRY(name, Op, D)                                                                  \
    extern "C" void name(int *x) {                                                                 \
        fold<Op, D><<<1, 1>>>(x);                                                                  \
    }
