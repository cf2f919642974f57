// One kernel for an operator that is chosen at run time, through an inlined switch.
#include "example.hpp"

#include <ops.cuh>

using binary = ops::device::function<float(float, float)>;

__global__ void combine(float *x, const float *y, binary f) {
    x[threadIdx.x] = f(x[threadIdx.x], y[threadIdx.x]);
}

int main() {
    const gpu_array<float> x({1, 2, 3}), y({4, 4, 4});
    combine<<<1, x.size>>>(x.data, y.data, binary(ops::device::id::mul));
    expect(x.holds({4, 8, 12}), "by id");

    const binary average(ops::device::find("ema"), {opgen_arg_float(0.5)});
    combine<<<1, x.size>>>(x.data, y.data, average);
    expect(average && x.holds({4, 6, 8}), "by name, with a packed parameter");

    expect(!binary(ops::device::find("misspelt")) && !binary(ops::device::id::relu) &&
               !binary(ops::device::id::ema),
           "an unknown name, another signature and a missing parameter all show");
}
