#include "blend.h"

__constant__ float gain = 1;

void set_gain(float value) {
    cudaMemcpyToSymbol(gain, &value, sizeof value);
}

template <class F> __global__ void blend_kernel(float value, float *x, F f) {
    *x = gain * f(value, *x);
}

template <class F> void blend(float value, float *x, F f) {
    blend_kernel<<<1, 1>>>(value, x, f);
}
