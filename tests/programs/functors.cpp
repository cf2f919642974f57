// ops.hpp under a host compiler.
#include "check.h"

#include <ops.hpp>
#include <probe.hpp>

int main() {
    CHECK(ops::ema<float>{0.75F}(4, 8) == 5);
    CHECK(ops::less<double>{}(1, 2));
    CHECK(ops::fill<long long>{7}() == 7);
    CHECK(ops::add<opgen::f16>{}(2048, 1) == 2048); // rounded to its storage format
    CHECK(probe::and_<uint8_t>{}(6, 3) == 2);
    CHECK(probe::own_i<int>{}(1) == 103);

    const auto [wide, narrow] = probe::spread<uint32_t>{}(1, 2);
    CHECK(wide == 65538 && narrow == 3);

    uint8_t counters[] = {9, 4, 9};
    CHECK(probe::add_up_to<uint8_t>{5}(counters + 1, 3) == 4);
    CHECK(counters[0] == 9 && counters[1] == 5 && counters[2] == 9);
    puts("ok");
}
