// A kernel that launches operators, given their ids and packed arguments. This needs -rdc=true.
#include "example.hpp"

#include <ops.cuh>

struct step {
    ops::device::id id;
    int arg_count;
    opgen_arg args[3];
};

// Children that one thread launches run in order.
__global__ void run_steps(const step *steps, int count, int64_t n, int *errors) {
    for (int at = 0; at < count; at++)
        errors[at] =
            ops::device::launch<float>(steps[at].id, steps[at].args, steps[at].arg_count, n);
}

int main() {
    using ops::device::id;
    const int n = 5003;
    const gpu_array<float> x(std::vector<float>(n, 0)), y(std::vector<float>(n, 1));
    const opgen_arg on_x = opgen_arg_pointer(x.data), on_y = opgen_arg_pointer(y.data);
    const gpu_array<step> steps({
        {id::fill, 2, {on_x, opgen_arg_float(3)}},
        {id::axpy, 3, {opgen_arg_int(2), on_x, on_y}},
        {id::mul, 3, {on_x, on_y, on_y}},
        {id::mul, 2, {on_x, on_y}},
        {id::sum, 2, {on_x, on_y}},
    });
    const gpu_array<int> errors(std::vector<int>(steps.size, -1));
    run_steps<<<1, 1>>>(steps.data, steps.size, n, errors.data);
    expect(y.holds(std::vector<float>(n, 21)), "three operators with different parameters");
    expect(errors.holds({cudaSuccess, cudaSuccess, cudaSuccess, cudaErrorInvalidValue,
                         cudaErrorInvalidDeviceFunction}),
           "a missing argument, and an operator that is no MAP, are errors");
}
