// A __global__ template over functions, launched from a file that never sees its body.
#include "shared.hpp"

#include <own_unary.hpp>

int main() {
    const shared_array<float> x({-1, 2});
    unary<op_abs><<<1, 32>>>(x.data, 2);
    expect(x.holds({1, 2}), "a launch from another file");
    own::unary::find("op_neg")<<<1, 32>>>(x.data, 2);
    expect(x.holds({-1, -2}), "a kernel by its function's name");
}
