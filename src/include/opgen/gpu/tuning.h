/* Every number that was chosen by measuring, all on an H200. The planner reads the part in C. */
#pragma once

enum {
    OPGEN_THREADS = 256,
    /* For each multiprocessor, in kernels whose blocks loop. A grid that is resident all at once
     * has no slow last wave, and more than four would leave too few registers. */
    OPGEN_RESIDENT_BLOCKS = 4,

    /* MAP. Along a shorter axis, most of a tile would be empty. */
    OPGEN_SHORTEST_TILED = 12,

    /* REDUCE. A thread makes this many loads, or the fewest if its team or the grid is short. */
    OPGEN_REDUCE_LOADS = 16,
    OPGEN_REDUCE_FEWEST_LOADS = 4,
    /* So that a warp's loads lie side by side: in a narrow run, or a wide one where each resident
     * block has this many items. */
    OPGEN_REDUCE_NARROW_RUN = 8,
    OPGEN_REDUCE_WIDE_RUN = 32,
    OPGEN_REDUCE_ITEMS_FOR_WIDE = 4,

    /* SCAN. A block walks down its lines, given enough strips for each multiprocessor, or few
     * chunks. Over more than the most, it would round worse than the tree of a split. */
    OPGEN_SCAN_LOG_LINES = 5,
    OPGEN_SCAN_ENOUGH_STRIPS = 2,
    OPGEN_SCAN_FEWEST_SPLIT_CHUNKS = 4,
    OPGEN_SCAN_MOST_WALKED_CHUNKS = 512,
    /* A short scan with few lines takes them from an axis that is so many times longer. */
    OPGEN_SCAN_SHORT = 1024,
    OPGEN_SCAN_FEW_LINES = 8,
    OPGEN_SCAN_WIDER_BY = 4,

    /* SCATTER. A block adds all its bins to the target in the end, so it must fill them so often.
     */
    OPGEN_BIN_FILLS = 4,
    /* For all the copies. Bins that add in one instruction mind sharing one less than a loop does.
     */
    OPGEN_BIN_BYTES = 34 << 10,
    OPGEN_HALVED_BIN_BYTES = 18 << 10,
};

#ifdef __cplusplus

#include <opgen/kernel/portable.hpp>

// A pack has `width` elements, for which a thread reads `bytes`. A depth counts a thread's packs.
namespace opgen::gpu::tuning {

// In a shorter row, starting early would waste more than aligned packs gain.
constexpr int packs_to_realign = 8;

// ---- MAP ----------------------------------------------------------------------------------------

// One pack is fastest once a thread loads 32 bytes. With less, two gain 13% on gelu bf16 and cost
// 1% on relu f32. A third gains 3% more on a long gelu bf16, but costs 9% on a short one.
template <int width, int bytes> struct dense_map {
    static constexpr int short_depth = bytes >= 32 ? 1 : 2;
    static constexpr int long_depth = short_depth == 2 && width == 8 ? 3 : short_depth;
    static constexpr int log_long = 26; // elements
};

template <int width> struct regular_map {
    static constexpr int depth = 2, row_threads = 64;
    static constexpr int side = width >= 16 ? 128 : width >= 4 ? 64 : 32;
};

// A transposed f16 add gains 5% from 256 bytes to a side, over 128.
template <int width> constexpr int strided_map_side = width >= 8 ? 128 : width == 4 ? 64 : 32;

// Four passes over long rows gain 3% over two.
constexpr int strided_map_passes(i64 packs) {
    return packs >> 21 ? 4 : packs >> 19 ? 2 : 1;
}

// ---- REDUCE -------------------------------------------------------------------------------------

template <int width, int bytes> struct dense_reduce {
    // At least 128 bytes in flight for each thread, with at most 32 elements unrolled.
    static constexpr int depth = power_of_two(smaller(32 / width, 255 / bytes), 8);
    // This many take one block less time than meeting the others would.
    static constexpr int lone_tiles = 2;
};

// A single call passes a batch's whole parameter too, and pays a little for its size.
template <size_t list_bytes> constexpr int reduce_batch = power_of_two(2048 / list_bytes, 32);

template <int width> constexpr int row_reduce_depth = width > 8 ? 2 : 4;

// Each lane has an accumulator, and they must all fit in registers.
template <size_t state_bytes>
constexpr int strided_reduce_width = power_of_two(96 / state_bytes, 8);
template <int bytes> constexpr int strided_reduce_depth = bytes > 16 ? 2 : 4;

// ---- SCAN ---------------------------------------------------------------------------------------

template <int width, int bytes, size_t state_bytes> struct dense_scan {
    // An odd number lets lanes read runs of packs from different banks, and six tiles of nine
    // 16-byte packs fill shared memory.
    static constexpr int depth = smaller((160 / largest_of({bytes, 1}) - 1) | 1, 9);
    static constexpr int resident_blocks =
        state_bytes <= 8 && width <= 4 && OPGEN_ARCH >= 800 ? (bytes > 16 ? 5 : 6) : 1;
    static constexpr int unrolled = width > 4 ? 1 : 3;
    // Prefetching gains 11%; from 256 tiles ahead, L2 loses the data.
    static constexpr int tiles_ahead = 64;
};

template <size_t state_bytes> struct strided_scan {
    static constexpr int depth = power_of_two(128 / state_bytes, 16); // of single elements

    // The gaps in a tile. For 4-byte states, one for each 32 slots makes a scan of rows 8% faster.
    static OPGEN_INLINE constexpr int gaps_before(int slot) {
        return state_bytes <= 4 ? slot >> 5 : (slot >> 4) + (slot >> 7);
    }
};

constexpr int poll_nanoseconds = 100;

// ---- SCATTER ------------------------------------------------------------------------------------

constexpr int scatter_width = 8;
template <int width, int bytes>
constexpr int scatter_depth = power_of_two(64 / largest_of({bytes, 16}), width > 4 ? 2 : 4);

// So many lanes like their neighbours make an index frequent. So many copies of the bins bear that.
constexpr int twins_of_a_hot_index = 3, copies_for_a_hot_index = 16;

} // namespace opgen::gpu::tuning

#endif
