#pragma once

#include <array> // a system header, which must end up outside the namespace that this file is in

OPGEN_FN float larger_plus_one(float x, float y) {
    return max(x, y) + std::tuple_size<std::array<int, 1>>::value;
}
