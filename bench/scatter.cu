// SCATTER beside cub::DeviceHistogram and a plain atomicAdd kernel. Each call clears its bins.
#include "harness.cuh"

#include <cub/device/device_histogram.cuh>

using namespace bench;

static void histogram(int64_t n) {
    constexpr int bins = 256;
    const array<float> x(largest);
    const array<int64_t> ours(bins), widened(bins);
    const array<int> theirs(bins); // 32-bit counters are CUB's fastest
    const contender opgen = [&](int serial) {
        must(ops_fill_i64(queue, ours, 0, bins));
        must(ops_histogram_f32(queue, ours, bins, x + offset(serial, n), 0, bins, n));
    };
    const contender cub = [&](int serial) {
        must(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, x + offset(serial, n),
                                                 theirs.data, bins + 1, 0.0F, 1.0F, int(n),
                                                 stream));
    };
    opgen(0), cub(0);
    for_each(bins,
             [to = widened.data, from = theirs.data] __device__(int64_t at) { to[at] = from[at]; });
    require_close<int64_t>("histogram", ours, widened, bins, 0);
    report("histogram f32, 256 bins", n, 4 * n, {1}, opgen, {"CUB", cub});
}

__global__ void plain_add_at(float *sums, const int64_t *k, const float *x, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < n)
        atomicAdd(sums + k[at], x[at]);
}

static void add_at(const std::string &name, int64_t n, int bins, double equal_share, target goal) {
    const array<int64_t> k(largest, 0, bins);
    const array<float> x(largest, -1, 1), ours(bins), theirs(bins);
    // Small whole numbers, whose sums do not depend on the order.
    for_each(largest, [=, k = k.data, x = x.data] __device__(int64_t at) {
        k[at] = random_at(at, 0) < equal_share ? 7 : k[at];
        x[at] = rintf(3 * x[at]);
    });
    const contender opgen = [&](int serial) {
        must(ops_fill_f32(queue, ours, 0, bins));
        must(ops_add_at_f32(queue, ours, bins, k + offset(serial, n), x + offset(serial, n), n));
    };
    const contender plain = [&](int serial) {
        must(ops_fill_f32(queue, theirs, 0, bins));
        plain_add_at<<<n / 256, 256, 0, stream>>>(theirs, k + offset(serial, n),
                                                  x + offset(serial, n), int(n));
    };
    opgen(0), plain(0);
    require_close<float>(name, ours, theirs, bins, 0);
    // Where many elements meet, the plain kernel takes a hundred times as long.
    report(name, n, 12 * n, goal, opgen, goal.over_peer ? peer{"by hand", plain} : peer{});
}

int main() {
    start("SCATTER");
    print_heading();
    for (int64_t n : {largest / 4, largest}) {
        histogram(n);
        add_at("add_at f32, 256 bins", n, 256, 0, {0, 0.85});
        add_at("add_at f32, 2^20 bins", n, 1 << 20, 0, {1});
    }
    add_at("add_at f32, 256 bins, 90% equal", largest / 4, 256, 0.9, {0, 0.85});
    add_at("add_at f32, 2^20 bins, 90% equal", largest / 4, 1 << 20, 0.9, {0, 0.85});
}
