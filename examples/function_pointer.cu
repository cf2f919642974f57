// A device function pointer, fetched on the host, for a kernel that takes one.
#include "example.hpp"

#include <ops.cuh>

__global__ void combine(float *x, const float *y, float (*f)(float, float)) {
    x[threadIdx.x] = f(x[threadIdx.x], y[threadIdx.x]);
}

int main() {
    const gpu_array<float> x({1, 5, 3}), y({4, 4, 4});
    for (const char *name : {"max", "add"})
        combine<<<1, x.size>>>(x.data, y.data,
                               ops::device::pointer<float(float, float)>(ops::device::find(name)));
    expect(x.holds({8, 9, 8}), "two operators through one kernel");
    expect(!ops::device::pointer<float(float, float)>(ops::device::id::ema),
           "a functor with state has no pointer");
}
