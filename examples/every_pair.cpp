// Every kernel with every functor, from a file that g++ compiles and that never sees a kernel.
#include "example.hpp"

#include <my.hpp>

int main() {
    const gpu_array<float> x({1, 2, 3});
    must(my::apply(gpu(), 10, x.data, x.size, my::times<float>{}));
    expect(x.holds({10, 20, 30}), "a __global__ template");

    const gpu_array<double> y({4, 8});
    must(my::apply(gpu(), 100, y.data, y.size, my::blend<double>{0.25}));
    expect(y.holds({28, 31}), "another type, and a functor with state");

    must(my::repeat(gpu(), x.data, x.size, 3, my::twice<float>{}));
    expect(x.holds({80, 160, 240}), "a host launcher");
}
