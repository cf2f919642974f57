// Strides, broadcasting, axes and batches, as a share of a copy that moves the same bytes. CUB has
// no strides: it gets a functor that indexes for a MAP, and only contiguous segments for a fold.
#include "harness.cuh"

#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <deque>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

using namespace bench;

constexpr int64_t side = 1 << 14, batch = 64, channels = 256, pixels = 128 * 128;

// Up to three axes, which device code can index as well, to check results by.
template <class T> struct view {
    T *data;
    int64_t shape[3], strides[3];

    __device__ T &at(int a, int b, int c) const {
        return data[a * int(strides[0]) + b * int(strides[1]) + c * int(strides[2])];
    }
    __device__ T &operator[](int64_t flat) const {
        return at(flat / shape[2] / shape[1], flat / shape[2] % shape[1], flat % shape[2]);
    }
    bool is_contiguous() const { return strides[2] == 1 && strides[1] == shape[2]; }
    opgen_tensor tensor() const {
        static std::deque<view> kept; // a tensor borrows its shape and strides
        const view &own = kept.emplace_back(*this);
        return opgen_tensor_make(queue, data, sizeof(T) == 2 ? OPGEN_F16 : OPGEN_F32, 3, own.shape,
                                 own.strides);
    }
};

template <class T> static view<T> dense(T *data, int64_t a, int64_t b, int64_t c) {
    return {data, {a, b, c}, {b * c, c, 1}};
}

static contender by_table(const char *name, std::vector<opgen_tensor> tensors,
                          std::vector<int> axes = {}) {
    return [=, op = opgen_find(ops_library(), name)](int) {
        opgen_arg args[3];
        for (size_t at = 0; at < tensors.size(); at++)
            args[at] = opgen_arg_tensor(&tensors[at]);
        opgen_options options = {};
        options.size = sizeof options;
        options.axes = axes.empty() ? nullptr : axes.data();
        options.naxes = int64_t(axes.size());
        must(opgen_call(queue, op, args, int(tensors.size()), &options));
    };
}

// Checks opgen's result and, if CUB can take the case, CUB's. Then it times them.
template <class T>
static void compare(const std::string &name, int64_t bytes, double share_of_copy,
                    const array<T> &result, const T *wanted, int64_t count, double tolerance,
                    const contender &opgen, const contender &cub) {
    for (const contender &each : {opgen, cub}) {
        if (!each)
            continue;
        fill_randomly(result.data, count, 0, 1);
        each(0);
        require_close<T>(name, result, wanted, count, tolerance);
    }
    report(name, largest, bytes, {0, share_of_copy}, opgen, cub ? peer{"CUB", cub} : peer{});
}

// The extents are powers of two, so that it need not divide.
template <class T> struct strided_sum {
    view<T> x, y;
    int middle_bits, inner_bits;

    __device__ T operator()(int flat) const {
        const int c = flat & ((1 << inner_bits) - 1), row = flat >> inner_bits;
        const int b = row & ((1 << middle_bits) - 1), a = row >> middle_bits;
        return x.at(a, b, c) + y.at(a, b, c);
    }
};

template <class T> static void add(const std::string &name, view<T> x, view<T> y, int arrays) {
    const array<T> z(largest), wanted(largest);
    const contender opgen =
        by_table("add", {x.tensor(), y.tensor(),
                         dense(z.data, x.shape[0], x.shape[1], x.shape[2]).tensor()});
    const contender cub = [&](int) {
        const strided_sum<T> indexed = {x, y, __builtin_ctz(x.shape[1]), __builtin_ctz(x.shape[2])};
        must(x.is_contiguous() && y.is_contiguous()
                 ? cub::DeviceTransform::Transform(cuda::std::make_tuple(x.data, y.data), z.data,
                                                   int(largest), cuda::std::plus<T>{}, stream)
                 : cub::DeviceTransform::Transform(thrust::counting_iterator(0), z.data,
                                                   int(largest), indexed, stream));
    };
    for_each(largest, [=, to = wanted.data] __device__(int64_t at) { to[at] = x[at] + y[at]; });
    compare<T>(name, arrays * largest * sizeof(T), 0.9, z, wanted, largest, 0, opgen, cub);
}

template <class T> static void adds(const std::string &title) {
    const array<T> x(2 * largest), y(2 * largest);
    const view<T> square = dense(x.data, 1, side, side);
    add<T>(title + "off by one element", square, dense(y + 1, 1, side, side), 3);
    add<T>(title + "row broadcast", square, {y, {1, side, side}, {0, 0, 1}}, 2);
    add<T>(title + "column broadcast", square, {y, {1, side, side}, {0, 1, 0}}, 2);
    add<T>(title + "sliced rows", {x, {1, side, side}, {0, 2 * side, 1}},
           {y + 3, {1, side, side}, {0, side + 7, 1}}, 3);
    add<T>(title + "one side transposed", square, {y, {1, side, side}, {0, 1, side}}, 3);
    add<T>(title + "NCHW + NHWC", dense(x.data, batch, channels, pixels),
           {y, {batch, channels, pixels}, {channels * pixels, 1, channels}}, 3);
}

struct times {
    int factor;

    __device__ int operator()(int row) const { return row * factor; }
};

// Over the first and last axes of x.
static void sum(const std::string &name, view<float> x) {
    const int64_t results = x.shape[1];
    const array<float> r(results), wanted(results);
    const contender opgen =
        by_table("sum", {x.tensor(), dense(r.data, 1, results, 1).tensor()}, {0, 2});
    const contender cub = [&](int) {
        const auto starts =
            thrust::make_transform_iterator(thrust::counting_iterator(0), times{int(x.shape[2])});
        must(cub::DeviceSegmentedReduce::Sum(scratch, scratch_bytes, x.data, r.data, results,
                                             starts, starts + 1, stream));
    };
    const array<double> exact(results, 0, 0);
    const int64_t pieces = std::min<int64_t>(x.shape[0], 4096);
    for_each(results * pieces, [=, to = exact.data] __device__(int64_t at) {
        double total = 0;
        for (int64_t a = at / results; a < x.shape[0]; a += pieces)
            for (int64_t c = 0; c < x.shape[2]; c++)
                total += x.at(a, at % results, c);
        atomicAdd(to + at % results, total);
    });
    for_each(results, [to = wanted.data, from = exact.data] __device__(int64_t at) {
        to[at] = float(from[at]);
    });
    compare<float>(name, 4 * (largest + results), 0.88, r, wanted, results, 1e-5, opgen,
                   x.shape[0] == 1 ? cub : nullptr);
}

struct row_of {
    __device__ int operator()(int at) const { return int(unsigned(at) / side); }
};

// Along the last axis of views whose strides say which way that runs.
static void cumsum(const std::string &name, float *data, int64_t line_stride, int64_t step_stride) {
    const array<float> result(largest), wanted(largest);
    const auto over = [=](float *own) {
        return view<float>{own, {1, side, side}, {0, line_stride, step_stride}};
    };
    const contender opgen = by_table("cumsum", {over(data).tensor(), over(result).tensor()}, {2});
    const contender cub = [&](int) {
        const auto rows = thrust::make_transform_iterator(thrust::counting_iterator(0), row_of{});
        must(cub::DeviceScan::InclusiveSumByKey(scratch, scratch_bytes, rows, data, result.data,
                                                int(largest), cuda::std::equal_to<>{}, stream));
    };
    for_each(side, [x = over(data), y = over(wanted)] __device__(int64_t line) {
        double total = 0;
        for (int64_t step = 0; step < side; step++)
            y.at(0, line, step) = float(total += x.at(0, line, step));
    });
    compare<float>(name, 8 * largest, 0.75, result, wanted, largest, 1e-5, opgen,
                   step_stride == 1 ? cub : nullptr);
}

static void folds() {
    const array<float> x(largest);
    sum("sum f32, square, rows", dense(x.data, 1, side, side));
    sum("sum f32, square, columns", dense(x.data, side, side, 1));
    sum("sum f32, (n/16, 16), rows", dense(x.data, 1, largest / 16, 16));
    sum("sum f32, (n/16, 16), columns", dense(x.data, largest / 16, 16, 1));
    sum("sum f32, NCHW, per channel", dense(x.data, batch, channels, pixels));
    cumsum("cumsum f32, square, rows", x, side, 1);
    cumsum("cumsum f32, square, columns", x, 1, side);
}

// 300 tensors of 2^8 to 2^22 elements. The check is one typed call over all of them.
static void adamw_batch() {
    constexpr int tensors = 300;
    std::vector<int64_t> sizes;
    int64_t total = 0;
    for (int at = 0; at < tensors; at++)
        total += sizes.emplace_back(int64_t(1) << (8 + at % 15));
    const array<float> ours(4 * total), wanted(4 * total); // w, m, v and g, end to end
    copy(wanted, ours, 4 * total * sizeof(float));
    const float scalars[] = {1e-3F, 0.9F, 0.999F, 1e-8F, 0.01F, 0.5F, 0.25F};
    std::vector<opgen_tensor> views;
    std::vector<opgen_arg> lists;
    views.reserve(4 * tensors);
    for (int64_t at = 0, start = 0; at < tensors; start += sizes[at++]) {
        for (int which = 0; which < 4; which++)
            lists.push_back(opgen_arg_tensor(&views.emplace_back(opgen_tensor_make(
                queue, ours + which * total + start, OPGEN_F32, 1, &sizes[at], nullptr))));
        for (float scalar : scalars)
            lists.push_back(opgen_arg_float(scalar));
    }
    opgen_options options = {};
    options.size = sizeof options;
    options.batch = tensors;
    const contender opgen = [&](int) {
        must(opgen_call(queue, opgen_find(ops_library(), "adamw"), lists.data(), 11, &options));
    };
    opgen(0);
    must(ops_adamw_f32(queue, wanted, wanted + total, wanted + 2 * total, wanted + 3 * total,
                       scalars[0], scalars[1], scalars[2], scalars[3], scalars[4], scalars[5],
                       scalars[6], total));
    require_close<float>("adamw batch", ours, wanted, 4 * total, 1e-6);
    report("adamw f32, a batch of 300", total, 28 * total, {0, 0.88}, opgen);
}

static void cost_of_the_table() {
    const int64_t n = 1024;
    const array<float> x(n), y(n), z(n);
    const auto vector = [&](float *data) {
        return opgen_tensor_make(queue, data, OPGEN_F32, 1, &n, nullptr);
    };
    const std::vector<double> times = race(n, {by_table("add", {vector(x), vector(y), vector(z)}),
                                               [&](int) { must(ops_add_f32(queue, x, y, z, n)); }});
    printf("add f32 of 2^10: %.2f us by table, %.2f us typed; at most 0.5 more: %s\n", times[0],
           times[1], times[0] - times[1] <= 0.5 ? "met" : "MISSED");
}

int main() {
    start("Layouts");
    print_heading();
    adds<__half>("add f16, ");
    adds<float>("add f32, ");
    folds();
    adamw_batch();
    cost_of_the_table();
}
