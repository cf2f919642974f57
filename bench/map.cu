// MAP operators beside cub::DeviceTransform, which gets hand-written functors and 32-bit sizes.
#include "harness.cuh"

#include <cub/device/device_transform.cuh>
#include <cuda/std/tuple>
#include <thrust/iterator/zip_iterator.h>

using namespace bench;

const std::vector<int> sizes = {10, 14, 18, 20, 22, 24, 26, 28};

static target goal(int64_t n, bool is_add) {
    return {n >= (1 << 24) ? 0.98 : is_add && n <= (1 << 20) ? 1.3 : 0};
}

// CUB sizes a functor's tiles at its first call, and keeps them. Those of a small call are slow for
// a large one, so the two get functors of different types.
template <class F> struct for_large : F {};

template <class Inputs, class Output, class F>
static void transform(Inputs inputs, Output output, int64_t n, F f) {
    using cub::DeviceTransform;
    must(n > largest_small
             ? DeviceTransform::Transform(inputs, output, int(n), for_large<F>{f}, stream)
             : DeviceTransform::Transform(inputs, output, int(n), f, stream));
}

template <class T, class Typed>
static void add(const std::string &name, Typed typed, double high, const std::vector<int> &own) {
    const array<T> x(largest, 0, high), y(largest, 0, high), ours(largest), theirs(largest);
    for (int size : own) {
        const int64_t n = int64_t(1) << size;
        const contender opgen = [&](int serial) {
            const int64_t at = offset(serial, n);
            must(typed(queue, x + at, y + at, ours + at, n));
        };
        const contender cub = [&](int serial) {
            const int64_t at = offset(serial, n);
            transform(cuda::std::make_tuple(x + at, y + at), theirs + at, n, cuda::std::plus<T>{});
        };
        opgen(0), cub(0);
        require_close<T>(name, ours, theirs, n, 0);
        report(name, n, 3 * n * sizeof(T), goal(n, true), opgen, {"CUB", cub});
    }
}

struct gelu_functor {
    __device__ __nv_bfloat16 operator()(__nv_bfloat16 stored) const {
        const float x = stored;
        return 0.5F * x * (1 + erff(x * 0.70710678F));
    }
};

static void gelu() {
    const array<__nv_bfloat16> x(largest, -4, 4), ours(largest), theirs(largest);
    for (int size : sizes) {
        const int64_t n = int64_t(1) << size;
        const contender opgen = [&](int serial) {
            const int64_t at = offset(serial, n);
            must(ops_gelu_bf16(queue, x + at, ours + at, n));
        };
        const contender cub = [&](int serial) {
            const int64_t at = offset(serial, n);
            transform(x + at, theirs + at, n, gelu_functor{});
        };
        opgen(0), cub(0);
        require_close<__nv_bfloat16>("gelu bf16", ours, theirs, n, 0x1p-7);
        report("gelu bf16", n, 4 * n, {goal(n, false).over_peer, n == largest ? 0.85 : 0}, opgen,
               {"CUB", cub});
    }
}

struct adamw_functor {
    float lr = 1e-3F, beta1 = 0.9F, beta2 = 0.999F, eps = 1e-8F, decay = 0.01F;
    float bias1 = 0.5F, bias2 = 0.25F;

    __device__ cuda::std::tuple<float, float, float> operator()(float w, float m, float v,
                                                                float g) const {
        m = beta1 * m + (1 - beta1) * g;
        v = beta2 * v + (1 - beta2) * g * g;
        return {w * (1 - lr * decay) - lr / bias1 * m / (sqrtf(v) * rsqrtf(bias2) + eps), m, v};
    }
};

static void adamw() {
    // w, m and v lie end to end.
    const array<float> g(largest, -1, 1), ours(3 * largest), theirs(3 * largest);
    const adamw_functor f;
    for (int size : sizes) {
        const int64_t n = int64_t(1) << size;
        const contender opgen = [&](int serial) {
            const int64_t at = offset(serial, n);
            float *w = ours + at, *m = w + largest, *v = m + largest;
            must(ops_adamw_f32(queue, w, m, v, g + at, f.lr, f.beta1, f.beta2, f.eps, f.decay,
                               f.bias1, f.bias2, n));
        };
        const contender cub = [&](int serial) {
            const int64_t at = offset(serial, n);
            float *w = theirs + at, *m = w + largest, *v = m + largest;
            transform(cuda::std::make_tuple(w, m, v, g + at), thrust::make_zip_iterator(w, m, v), n,
                      f);
        };
        copy(theirs, ours, 3 * largest * sizeof(float));
        opgen(0), cub(0);
        require_close<float>("adamw f32", ours, theirs, 3 * largest, 1e-5);
        report("adamw f32", n, 28 * n, goal(n, false), opgen, {"CUB", cub});
    }
}

int main() {
    start("MAP");
    print_heading();
    add<uint8_t>("add u8", ops_add_u8, 256, {28});
    add<__half>("add f16", ops_add_f16, 1, {28});
    add<float>("add f32", ops_add_f32, 1, {14, 18, 22, 28});
    add<double>("add f64", ops_add_f64, 1, {28});
    gelu();
    adamw();
}
