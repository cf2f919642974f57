// Class templates, crossed with pairs of types. The signature has those, so they go in find's <>.
#include "shared.hpp"

#include <own_distance.hpp>

int main() {
    const shared_array<float> x({1, 5}), y({4, 1});
    const shared_array<double> sum({0});
    distance<metrics::L1<double>>(x.data, y.data, sum.data, 2);
    expect(sum.holds({7}), "a direct call");

    const shared_array<unsigned char> dark({0, 10}), light({200, 13});
    const shared_array<int> squares({0});
    own::distance::find<unsigned char, int>("metrics::L2")(dark.data, light.data, squares.data, 2);
    expect(squares.holds({40009}), "a metric by its name");
    expect(!own::distance::find<float, int>("metrics::L2"), "types that are no pair are null");
}
