// An atomic as the functor: a SCATTER's functor is its combine, for every type.
#include "example.hpp"

#include <my.hpp>
#include <ops.hpp>

// Each thread gets the old value back, and so a number of its own.
template <class T, class Atomic>
__global__ void take_numbers(T *counter, int *taken, Atomic atomic) {
    taken[int(float(atomic(counter, T(1))))] = 1;
}

template <class T> static void check_counter(const char *what) {
    constexpr int threads = 100;
    const gpu_array<T> counters({T(7), T(0), T(7), T(7)});
    const gpu_array<int> taken(std::vector<int>(threads, 0));
    take_numbers<<<1, threads>>>(counters.data + 1, taken.data, ops::add_at<T>{});
    expect(counters.holds({T(7), T(threads), T(7), T(7)}) &&
               taken.holds(std::vector<int>(threads, 1)),
           what);
}

int main() {
    check_counter<float>("atomicAdd on float");
    check_counter<opgen::f16>("the instruction for f16");
    check_counter<int8_t>("compare-and-swap on i8");

    const gpu_array<float> product({1}), factors({2, 3, 0.5, 7});
    must(my::fold_into(gpu(), product.data, factors.data, factors.size, my::multiply_at<float>{}));
    expect(product.holds({21}), "a KERNEL with an atomic that CUDA lacks");
}
