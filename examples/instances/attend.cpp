// A launcher that is chosen at run time, in place of nested switch macros. g++ compiles this.
#include "shared.hpp"

#include <own_attend.hpp>

#include <cstring>

namespace {

template <class T> std::vector<T> two_rows(int depth, float first, float second) {
    std::vector<T> rows(depth, T(first));
    rows.insert(rows.end(), depth, T(second));
    return rows;
}

// The keys are alike, so a query gets the mean of the values that it may see.
template <class T> bool attends(const char *type, int depth, bool causal) {
    const shared_array<T> ones(two_rows<T>(depth, 1, 1)), v(two_rows<T>(depth, 2, 4));
    const shared_array<float> out(two_rows<float>(depth, 0, 0));
    const lib::Params params = {ones.data, ones.data, v.data, out.data, 2};
    cudaStream_t stream = nullptr;
    if (auto run = own::attend::find(type, depth, causal))
        run(params, stream);
    return out.holds(two_rows<float>(depth, causal ? 2 : 3, 3));
}

} // namespace

int main() {
    int count = 0;
    for (const auto &[type, depth, causal] : own::attend::combinations)
        count +=
            (strcmp(type, "__half") == 0 ? attends<__half> : attends<float>)(type, depth, causal);
    expect(count == 6, "every combination");
    expect(!own::attend::find("float", 128, true), "one that the filter drops is null");
    expect(!own::attend::find("float", (1L << 32) + 64, false), "no value is narrowed");
}
