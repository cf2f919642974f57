// REDUCE and SCAN of whole arrays beside CUB, whose scratch memory is already allocated.
#include "harness.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/tuple>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

using namespace bench;

static std::vector<int> sizes(bool with_small) {
    return with_small ? std::vector{14, 18, 20, 24, 26, 28} : std::vector{26, 28};
}

// Both calls take the offset of their data and its length.
template <class R, class Ours, class Theirs>
static void compare(const std::string &name, int bytes, bool is_scan, double tolerance,
                    target large, double small, Ours ours, Theirs theirs) {
    const array<R> our_result(is_scan ? largest : 1), their_result(is_scan ? largest : 1);
    for (int size : sizes(small > 0)) {
        const int64_t n = int64_t(1) << size;
        const contender opgen = [&](int serial) {
            must(ours(offset(serial, n), our_result + (is_scan ? offset(serial, n) : 0), n));
        };
        const contender cub = [&](int serial) {
            must(theirs(offset(serial, n), their_result + (is_scan ? offset(serial, n) : 0),
                        int(n)));
        };
        opgen(0), cub(0);
        require_close<R>(name, our_result, their_result, is_scan ? n : 1, tolerance);
        report(name, n, bytes * n, size >= 26 ? large : target{size <= 20 ? small : 0}, opgen,
               {"CUB", cub});
    }
}

template <class Sum> struct widen {
    template <class T> __device__ Sum operator()(T x) const { return Sum(x); }
};

// CUB adds in the type that opgen adds in.
template <class T, class Sum, class R, class Typed>
static void sum(const std::string &name, Typed typed, double high, double small) {
    const array<T> x(largest, 0, high);
    compare<R>(
        name, sizeof(T), false, sizeof(R) == 2 ? 2e-3 : 1e-5, {1}, small,
        [&](int64_t at, R *r, int64_t n) { return typed(queue, x + at, r, n); },
        [&](int64_t at, R *r, int n) {
            return cub::DeviceReduce::TransformReduce(scratch, scratch_bytes, x + at, r, n,
                                                      cuda::std::plus<>{}, widen<Sum>{}, Sum(0),
                                                      stream);
        });
}

struct product {
    __device__ float operator()(cuda::std::tuple<float, float> pair) const {
        return cuda::std::get<0>(pair) * cuda::std::get<1>(pair);
    }
};

static void other_reductions() {
    const array<float> x(largest), y(largest), best(1);
    compare<int64_t>(
        "argmax f32", 4, false, 0, {1}, 0,
        [&](int64_t at, int64_t *r, int64_t n) { return ops_argmax_f32(queue, x + at, r, n); },
        [&](int64_t at, int64_t *r, int n) {
            return cub::DeviceReduce::ArgMax(scratch, scratch_bytes, x + at, best.data, r, n,
                                             stream);
        });
    compare<float>(
        "dot f32", 8, false, 1e-5, {1}, 0,
        [&](int64_t at, float *r, int64_t n) { return ops_dot_f32(queue, x + at, y + at, r, n); },
        [&](int64_t at, float *r, int n) {
            return cub::DeviceReduce::TransformReduce(
                scratch, scratch_bytes, thrust::make_zip_iterator(x + at, y + at), r, n,
                cuda::std::plus<>{}, product{}, 0.0F, stream);
        });
}

// CUB gets the states and the formulas of ops.def.
struct moments {
    float count, mean, squares;

    __device__ moments operator()(float x) const { return {1, x, 0}; }
    __device__ moments operator()(moments a, moments b) const {
        const float both = a.count + b.count, share = both > 0 ? b.count / both : 0;
        const float step = b.mean - a.mean;
        return {both, a.mean + step * share, a.squares + b.squares + step * step * a.count * share};
    }
    __device__ float result() const { return squares / count; }
};

struct exponentials {
    float top, sum;

    __device__ exponentials operator()(float x) const { return {x, 1}; }
    __device__ exponentials operator()(exponentials a, exponentials b) const {
        const float scale = a.top == b.top ? 1 : expf(-fabsf(a.top - b.top));
        return {fmaxf(a.top, b.top), a.top > b.top ? a.sum + b.sum * scale : b.sum + a.sum * scale};
    }
    __device__ float result() const { return top + logf(sum); }
};

struct result_of {
    template <class State> __device__ float operator()(State state) const { return state.result(); }
};

template <class State, class Typed>
static void statistic(const std::string &name, Typed typed, State identity) {
    const array<float> x(largest, -4, 4);
    compare<float>(
        name, 4, false, 1e-4, {0, 0.85}, 0,
        [&](int64_t at, float *r, int64_t n) { return typed(queue, x + at, r, n); },
        [&](int64_t at, float *r, int n) {
            return cub::DeviceReduce::TransformReduce(
                scratch, scratch_bytes, x + at,
                thrust::make_transform_output_iterator(r, result_of{}), n, identity, identity,
                identity, stream);
        });
}

template <class T, class Typed>
static void cumsum(const std::string &name, Typed typed, double high, double small) {
    const array<T> x(largest, 0, high);
    compare<T>(
        name, 2 * sizeof(T), true, std::is_integral_v<T> ? 0 : 1e-4, {1.1}, small,
        [&](int64_t at, T *y, int64_t n) { return typed(queue, x + at, y, n); },
        [&](int64_t at, T *y, int n) {
            return cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, x + at, y, n, stream);
        });
}

// A gain and a value, packed into an integer: CUB has faster paths for those than for a float2.
__device__ static uint64_t packed(float gain, float value) {
    return cuda::std::bit_cast<uint64_t>(float2{gain, value});
}

struct as_step {
    __device__ uint64_t operator()(cuda::std::tuple<float, float> pair) const {
        return packed(cuda::std::get<0>(pair), cuda::std::get<1>(pair));
    }
};

struct compose {
    __device__ uint64_t operator()(uint64_t earlier, uint64_t later) const {
        const auto a = cuda::std::bit_cast<float2>(earlier), b = cuda::std::bit_cast<float2>(later);
        return packed(a.x * b.x, a.y * b.x + b.y);
    }
};

struct value_of {
    __device__ float operator()(uint64_t step) const { return cuda::std::bit_cast<float2>(step).y; }
};

static void recurrence() {
    const array<float> k(largest, 0, 0.99), x(largest);
    compare<float>(
        "recurrence f32", 12, true, 1e-5, {1.1}, 0,
        [&](int64_t at, float *h, int64_t n) { return ops_recur_f32(queue, k + at, x + at, h, n); },
        [&](int64_t at, float *h, int n) {
            return cub::DeviceScan::InclusiveScan(
                scratch, scratch_bytes,
                thrust::make_transform_iterator(thrust::make_zip_iterator(k + at, x + at),
                                                as_step{}),
                thrust::make_transform_output_iterator(h, value_of{}), compose{}, n, stream);
        });
}

int main() {
    start("REDUCE and SCAN");
    print_heading();
    sum<float, float, float>("sum f32", ops_sum_f32, 1, 2.5);
    sum<__half, float, __half>("sum f16", ops_sum_f16, 2e-4, 0);
    sum<int32_t, int64_t, int64_t>("sum i32", ops_sum_i32, 1e9, 0);
    other_reductions();
    statistic("var f32", ops_var_f32, moments{0, 0, 0});
    statistic("logsumexp f32", ops_logsumexp_f32, exponentials{-INFINITY, 0});
    cumsum<float>("cumsum f32", ops_cumsum_f32, 1, 2);
    cumsum<int32_t>("cumsum i32", ops_cumsum_i32, 8, 0);
    cumsum<double>("cumsum f64", ops_cumsum_f64, 1, 0);
    recurrence();
}
