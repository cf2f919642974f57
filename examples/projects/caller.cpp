// It links to the instances alone, and to no libopgen.
#include <own_fill.hpp>

#include <cstdio>

int main() {
    for (const auto &listed : own::fill::combinations)
        printf("%s %d\n", listed.T, listed.BLOCK);
    return fill<64>(static_cast<int *>(nullptr), 1) ||
           own::fill::find<float>(128) != &fill<128, float>;
}
