// Calls that would be undefined references. g++ compiles this, and it includes nothing generated.
#include "blend.h"
#include "shared.hpp"

int main() {
    const shared_array<float> array({1});
    float *x = array.data;
    blend(10, x, Add{});
    expect(array.holds({11}), "a functor");
    set_gain(2);
    blend(10, x, Sub{});
    blend(10, x, Mix{});
    expect(array.holds({8}), "two more, which see the same __constant__");
}
