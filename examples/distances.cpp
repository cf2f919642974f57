// Distances between all pairs of points: the shipped list's KERNEL, with two of its functors.
#include "example.hpp"

#include <ops.hpp>

constexpr int rows = 70, columns = 130, depth = 19;

static std::vector<float> points(int count) {
    std::vector<float> values(size_t(count) * depth);
    for (float &value : values)
        value = float(rand() % 20); // whole numbers, so that the sums are exact
    return values;
}

template <class Functor, class Term>
static void check(const char *what, Functor functor, Term term) {
    const std::vector<float> x = points(rows), y = points(columns);
    std::vector<float> wanted(size_t(rows) * columns);
    const gpu_array<float> gpu_x(x), gpu_y(y), sums(wanted);
    must(ops::pairwise(gpu(), gpu_x.data, gpu_y.data, sums.data, rows, columns, depth, functor));

    for (int at = 0; at < rows * columns; at++)
        for (int k = 0; k < depth; k++)
            wanted[at] += term(x[at / columns * depth + k] - y[at % columns * depth + k]);
    expect(sums.holds(wanted), what);
}

int main() {
    check("L1 distances", ops::absdiff<float>{}, [](float gap) { return gap < 0 ? -gap : gap; });
    check("squared distances", ops::sqdiff<float>{}, [](float gap) { return gap * gap; });
}
