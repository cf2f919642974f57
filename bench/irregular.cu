// SELECT beside cub::DeviceSelect, deposits of particles beside plain kernels of atomicAdds, and
// maps of complex numbers and of structs beside cub::DeviceTransform.
#include "../examples/particle.h"
#include "harness.cuh"

#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/tuple>
#include <pic.h>

using namespace bench;

struct is_above {
    float limit;
    __device__ bool operator()(float x) const { return x > limit; }
};

static void above(int64_t n, int percent, int skipped = 0) {
    const array<float> x(largest + skipped), ours(n), theirs(n);
    const array<int64_t> counts(2);
    const float limit = 1 - float(percent) / 100;
    const contender opgen = [&](int serial) {
        must(pic_above_f32(queue, x + skipped + offset(serial, n), limit, ours, counts, n));
    };
    const contender cub = [&](int serial) {
        must(cub::DeviceSelect::If(scratch, scratch_bytes, x + skipped + offset(serial, n),
                                   theirs.data, counts + 1, int(n), is_above{limit}, stream));
    };
    opgen(0), cub(0);
    const std::string name =
        "select f32, " + std::to_string(percent) + "% kept" + (skipped ? ", unaligned" : "");
    int64_t kept;
    must(opgen_copy(queue, &kept, counts + 1, sizeof kept));
    require_close<int64_t>(name, counts, counts + 1, 1, 0);
    require_close<float>(name, ours, theirs, kept, 0);
    report(name, n, 4 * (n + kept), {1}, opgen, {"CUB", cub});
}

__global__ void plain_deposit(float *rho, const float *x, const float *charge, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= n)
        return;
    const float own = x[at], c = floorf(own), q = charge[at];
    atomicAdd(rho + int(c), q * (c + 1 - own));
    atomicAdd(rho + int(c) + 1, q * (own - c));
}

__global__ void plain_deposit_3d(float *rho, const float *xs, const float *ys, const float *zs,
                                 const float *charge, int side, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= n)
        return;
    const float x = xs[at], y = ys[at], z = zs[at], q = charge[at];
    const int cx = int(x), cy = int(y), cz = int(z);
    for (int corner = 0; corner < 8; corner++) {
        const int dx = corner & 1, dy = corner >> 1 & 1, dz = corner >> 2;
        const float share =
            fabsf(cx + 1 - dx - x) * fabsf(cy + 1 - dy - y) * fabsf(cz + 1 - dz - z);
        atomicAdd(rho + ((cz + dz) * side + cy + dy) * side + cx + dx, q * share);
    }
}

// In random cells, or cell by cell. Each lies at whole quarters, so that sums are exact.
static void place(float *x, int64_t n, int side, int64_t below, int64_t cells, bool is_sorted) {
    for_each(n, [=] __device__(int64_t at) {
        const int64_t cell = is_sorted ? at * cells / n : int64_t(random_at(at, 1) * cells);
        x[at] = float(cell / below % (side - 1)) + floorf(4 * x[at]) / 4;
    });
}

static void deposit(int dimensions, int side, bool is_sorted) {
    const int64_t n = largest / 4, gaps = side - 1;
    const int64_t size = dimensions == 1 ? side : side * side * side;
    const int64_t cells = dimensions == 1 ? gaps : gaps * gaps * gaps;
    const array<float> x(n), y(n), z(n), charge(n, -2, 2), ours(size), theirs(size);
    place(x, n, side, 1, cells, is_sorted);
    place(y, n, side, gaps, cells, is_sorted);
    place(z, n, side, gaps * gaps, cells, is_sorted);
    for_each(n, [q = charge.data] __device__(int64_t at) { q[at] = rintf(q[at]); });
    const contender opgen = [&](int) {
        must(cudaMemsetAsync(ours, 0, 4 * size, stream));
        must(dimensions == 1 ? pic_deposit_f32(queue, ours, size, x, charge, n)
                             : pic_deposit_3d_f32(queue, ours, size, x, y, z, charge, side, n));
    };
    const contender plain = [&](int) {
        must(cudaMemsetAsync(theirs, 0, 4 * size, stream));
        if (dimensions == 1)
            plain_deposit<<<n / 256, 256, 0, stream>>>(theirs, x, charge, int(n));
        else
            plain_deposit_3d<<<n / 256, 256, 0, stream>>>(theirs, x, y, z, charge, side, int(n));
    };
    opgen(0), plain(0);
    const std::string name = "deposit f32, " + std::to_string(side) +
                             (dimensions == 1 ? "" : "^3") + (is_sorted ? ", sorted" : "");
    require_close<float>(name, ours, theirs, size, 0);
    report(name, n, 4 * (dimensions + 1) * n, {1}, opgen, {"by hand", plain});
}

// With no care for infinities, as opgen's takes none.
struct times {
    template <class Z> __device__ Z operator()(Z a, Z b) const {
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    }
};

struct shifted {
    pic::Vector by;
    __device__ pic::Vector operator()(pic::Vector a) const {
        return {a.x + by.x, a.y + by.y, a.z + by.z};
    }
};

struct drifted {
    float dt;
    __device__ pic::Particle operator()(pic::Particle p) const {
        p.place = shifted{{dt * p.velocity.x, dt * p.velocity.y, dt * p.velocity.z}}(p.place);
        return p;
    }
};

// Each array is one of parts, and CUB takes it as one of `Element`.
template <class Element, class F, class Part, class... Input>
static contender transform(int64_t n, F f, const array<Part> &output, const Input &...inputs) {
    return [=, to = reinterpret_cast<Element *>(output.data),
            from = cuda::std::make_tuple(reinterpret_cast<const Element *>(inputs.data)...)](int) {
        must(cub::DeviceTransform::Transform(from, to, int(n), f, stream));
    };
}

template <class F, class Pair, class Call> static void multiply(const char *name, Call call) {
    const int64_t n = largest / sizeof(F) * 2;
    const array<F> a(2 * n), b(2 * n), ours(2 * n), theirs(2 * n);
    const contender opgen = [&](int) { must(call(queue, a, b, ours, n)); };
    const contender cub = transform<Pair>(n, times{}, theirs, a, b);
    opgen(0), cub(0);
    require_close<F>(name, ours, theirs, 2 * n, 1e-6);
    report(name, n, 6 * sizeof(F) * n, {0, 0.9}, opgen, {"CUB", cub});
}

static void shift() {
    const int64_t n = largest / 4;
    const array<float> a(3 * n), ours(3 * n), theirs(3 * n);
    const pic::Vector by = {1, 2, 3};
    const contender opgen = [&](int) { must(pic_shift_vector(queue, a, ours, &by, n)); };
    const contender cub = transform<pic::Vector>(n, shifted{by}, theirs, a);
    opgen(0), cub(0);
    require_close<float>("map of 12-byte structs", ours, theirs, 3 * n, 0);
    report("map of 12-byte structs", n, 24 * n, {0, 0.9}, opgen, {"CUB", cub});
}

static void drift() {
    const int64_t n = largest / 8;
    const array<float> ours(8 * n), theirs(8 * n);
    copy(theirs, ours, 32 * n);
    const contender opgen = [&](int) { must(pic_drift_particle(queue, ours, 0.25f, n)); };
    const contender cub = transform<pic::Particle>(n, drifted{0.25f}, theirs, theirs);
    opgen(0), cub(0);
    require_close<float>("map of 32-byte structs", ours, theirs, 8 * n, 0);
    report("map of 32-byte structs", n, 64 * n, {0, 0.9}, opgen, {"CUB", cub});
}

int main() {
    start("SELECT, SCATTER with update, and compound elements");
    print_heading();
    multiply<float, float2>("multiply c64", pic_propagate_c64);
    multiply<double, double2>("multiply c128", pic_propagate_c128);
    shift();
    drift();
    for (int percent : {1, 50, 99})
        above(largest, percent);
    above(largest, 50, 1);
    for (int log_n : {10, 16, 20, 22, 24})
        above(int64_t(1) << log_n, 50);
    for (bool is_sorted : {false, true}) {
        deposit(1, 1000, is_sorted);
        deposit(1, 1 << 20, is_sorted);
        deposit(3, 128, is_sorted);
        deposit(3, 400, is_sorted);
    }
}
