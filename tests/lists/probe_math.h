#pragma once

#include <type_traits> // a system header, which must end up outside the namespace of this file

OPGEN_FN float larger_plus_one(float x, float y) {
    return max(x, y) + std::integral_constant<int, 1>::value;
}
