// A __device__ lambda through the same tuned kernel as the list's operators.
#include "example.hpp"

#include <ops.cuh>

struct amplifier {
    float gain;

    // [this], or a plain [=], would give the GPU the host's address of this object.
    opgen_status apply(float *data, int n) const {
        const auto amplify = [*this] __device__(float v) { return gain * v; };
        return ops::device::map(gpu(), amplify, n, data, data);
    }
};

int main() {
    const int n = 5003;
    const gpu_array<float> x(std::vector<float>(n, 3)), z(std::vector<float>(n, 0));
    const gpu_array<short> y(std::vector<short>(n, 4));
    const float scale = 2;
    const auto scaled_sum = [=] __device__(float a, short b) { return scale * a + b; };
    must(ops::device::map(gpu(), scaled_sum, n, z.data, x.data, y.data));
    expect(z.holds(std::vector<float>(n, 10)), "a lambda over arrays");

    must(amplifier{3}.apply(z.data, n));
    expect(z.holds(std::vector<float>(n, 30)), "a lambda that uses its object's members");

    const gpu_array<int> squares({0, 0, 0, 0});
    int *to = squares.data;
    must(ops::device::map(
        gpu(), [=] __device__(int64_t i) { to[i] = int(i * i); }, squares.size));
    expect(squares.holds({0, 1, 4, 9}), "a lambda over indices");

    const opgen_status shifted =
        ops::device::map(gpu(), ops::neg<float>{}, n - 1, z.data + 1, z.data);
    expect(shifted == OPGEN_ERROR_VALUE, "an overlap is refused, as for any operator");
}
