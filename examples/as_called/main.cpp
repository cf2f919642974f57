// g++ compiles this, and it includes nothing generated. No file lists what it calls.
#include "../expect.hpp"
#include "blend.h"

int main() {
    lib::Buffer<float> x(1000, 1);
    if (!x.data)
        skip(cudaGetErrorString(cudaGetLastError()));
    lib::blend(x, 10, Add{});
    expect(x.first() == 11, "a functor");
    lib::blend(x, 3, Mix{0.25F});
    expect(x.first() == 9, "a functor with a member");
}
