// It needs no opgen: nvcc main.cpp generated/*.cu && ./a.out
#include "../instances/shared.hpp"

#include <numeric>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define X(Op, D) extern "C" void run_##Op##_##D(int *);
#include "generated/ops_entries.def"
#undef X
// NOLINTEND(bugprone-macro-parentheses)

namespace {

// Of 0, 1, 2 and so on.
int Sum(int count) {
    return count * (count - 1) / 2;
}

int Max(int count) {
    return count - 1;
}

bool gives(void (*run)(int *), int first) {
    std::vector<int> values(128);
    std::iota(values.begin(), values.end(), 0);
    const shared_array<int> x(values);
    run(x.data);
    return x.holds({first});
}

} // namespace

int main() {
#define X(Op, D) expect(gives(run_##Op##_##D, Op(D)), #Op " of " #D);
#include "generated/ops_entries.def"
}
