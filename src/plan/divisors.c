// Division by multiplying with a reciprocal.
#include "planner.h"

opgen_divisor opgen_divisor_of(int64_t value) {
    uint64_t d = value > 1 ? (uint64_t)value : 1;
    int shift = log2_up((int64_t)d);
    __uint128_t scaled = (__uint128_t)1 << (63 + shift);
    uint64_t reciprocal = (uint64_t)((scaled + d - 1) / d);
    return (opgen_divisor){d, reciprocal, shift, (uint32_t)((reciprocal - 1) >> 32) + 1};
}

opgen_short_divisor opgen_short_divisor_of(int64_t value) {
    uint64_t d = value > 1 ? (uint64_t)value : 1;
    int shift = log2_up((int64_t)d);
    return (opgen_short_divisor){d, (uint32_t)(((1ULL << (31 + shift)) + d - 1) / d), shift};
}
