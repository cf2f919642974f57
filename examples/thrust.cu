// A functor with state, in Thrust and CUB, as a hand-written one would be.
#include "example.hpp"

#include <ops.hpp>

#include <cub/device/device_transform.cuh>
#include <cuda_fp16.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

int main() {
    const gpu_array<float> m({4, 8, 12}), g({0, 4, 0});
    thrust::transform(thrust::device, m.data, m.data + m.size, g.data, m.data,
                      ops::ema<float>{0.75F});
    expect(m.holds({3, 7, 9}), "thrust::transform, in place");
    expect(thrust::reduce(thrust::device, m.data, m.data + m.size, 0.0F, ops::max<float>{}) == 9,
           "thrust::reduce");

    const gpu_array<__half> x({__half(-2.0F), __half(0.5F), __half(2.0F)});
    cub::DeviceTransform::Transform(x.data, x.data, x.size, ops::clamp<__half>{-1, 1});
    expect(x.holds({__half(-1.0F), __half(0.5F), __half(1.0F)}), "cub::DeviceTransform on __half");
}
