// A generated KERNEL instance, beside the other ways of getting a functor into the same template.
#include "../examples/pairwise.cuh"
#include "harness.cuh"

#include <ops.cuh>

#if __has_include(<nvfunctional>) // NVIDIA's Python packages leave it out
#include <nvfunctional>
#define HAS_NVFUNCTIONAL
#endif

using namespace bench;

constexpr int points = 4096, depth = 256;

struct squared_gap {
    __device__ float operator()(float x, float y) const { return (x - y) * (x - y); }
};

#ifdef HAS_NVFUNCTIONAL
// An nvstd::function must be made on the device, so the kernel gets a pointer to one.
struct through_erased {
    using erased = nvstd::function<float(float, float)>;
    const erased *f;

    __device__ float operator()(float x, float y) const { return (*f)(x, y); }
};

static through_erased make_erased() {
    using erased = through_erased::erased;
    static const array<char> room(sizeof(erased));
    for_each(1, [at = room.data] __device__(int64_t) { new (at) erased(squared_gap{}); });
    return {reinterpret_cast<const erased *>(room.data)};
}
#endif

int main() {
    start("KERNEL: squared distances between 4096 and 4096 points of 256 f32");
    const array<float> x(points * depth), y(points * depth), ours(points * points),
        theirs(points * points);

    const auto by_hand = [&](auto f) -> contender {
        return [&, f](int) {
            const dim3 grid(points / pairwise_tile, points / pairwise_tile),
                block(pairwise_side, pairwise_side);
            pairwise<<<grid, block, 0, stream>>>(x.data, y.data, theirs.data, points, points, depth,
                                                 f);
        };
    };
    std::vector<contender> ways = {
        [&](int) {
            must(ops::pairwise(queue, x, y, ours, points, points, depth, ops::sqdiff<float>{}));
        },
        by_hand(squared_gap{}),
        by_hand(ops::device::pointer<float(float, float)>(ops::device::id::sqdiff)),
    };
#ifdef HAS_NVFUNCTIONAL
    ways.push_back(by_hand(make_erased()));
#else
    puts("nvstd::function is skipped: this toolkit has no <nvfunctional>");
#endif
    const char *const names[] = {"generated", "instantiated by hand", "device function pointer",
                                 "nvstd::function"};
    ways[0](0);
    for (size_t way = 1; way < ways.size(); way++) {
        fill_randomly(theirs.data, points * points, 0, 1);
        ways[way](0);
        require_close<float>(names[way], ours, theirs, points * points, 1e-5);
    }
    const std::vector<double> times = race(points * points, ways);
    record("squared distances f32, a KERNEL", points * points, times[0], 0, "by hand",
           times[1] / times[0]);
    for (size_t way = 0; way < ways.size(); way++)
        printf("%-24s %10.1f us %7.3fx the time by hand\n", names[way], times[way],
               times[way] / times[1]);
    printf("within 2%% of by hand: %s\n", times[0] <= 1.02 * times[1] ? "met" : "MISSED");
}
