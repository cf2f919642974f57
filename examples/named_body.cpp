// What was a lambda is a line of examples.def. Any file can call it, with no nvcc and no -rdc.
#include "example.hpp"

#include <my.h>

int main() {
    must(my_hello_i32(gpu(), 10, 3));
    must(opgen_sync(gpu()));

    const gpu_array<float> x({1, 2, 3});
    must(my_twice_f32(gpu(), x.data, x.data, x.size));
    expect(x.holds({2, 4, 6}), "a body from another file");
}
