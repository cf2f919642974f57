/* The numbers that kernels are compiled with, each chosen by measuring on an H200. The scheduler
 * reads the part in C, and gets the rest in an instance's traits. */
#pragma once

enum {
    OPGEN_THREADS = 256,
    /* For each multiprocessor, in kernels whose blocks loop. A grid that is resident all at once
     * has no slow last wave, and more than four would leave too few registers. */
    OPGEN_RESIDENT_BLOCKS = 4,
    OPGEN_TILE_DEPTH = 4,    /* a thread takes so many elements of a tile's line at once */
    OPGEN_LOG_LONG_MAP = 26, /* from so many elements, a dense MAP's threads may take more packs */
    OPGEN_FLAT_THREADS = 128,
    OPGEN_FLAT_DEPTH = 2,
    OPGEN_WIDE_PACK = 8, /* with fewer lanes, finding each costs no more than finding the ends */
    OPGEN_MOST_ROW_THREADS = 1024,
    OPGEN_SEARCHING_THREADS = 512,
    OPGEN_MOST_CHUNKS = 256, /* of a row that is searched */
};

#ifdef __cplusplus

#include <opgen/kernel/portable.hpp>

// A pack has `width` elements, for which a thread reads `bytes`. A depth counts a thread's packs.
namespace opgen::gpu::tuning {

template <size_t state_bytes> constexpr int bundled_lines = state_bytes <= 4 ? 4 : 2;

// ---- MAP ----------------------------------------------------------------------------------------

// One pack is fastest once a thread loads 32 bytes. With less, two gain 13% on gelu bf16 and cost
// 1% on relu f32. A third gains 3% more on a long gelu bf16, but costs 9% on a short one.
// Its derived gradient computes for so long that three gain a quarter, though it loads 32 bytes.
template <int width, int bytes, bool is_gradient> struct dense_map {
    static constexpr int short_depth =
        bytes < 32 || (is_gradient && width == 8 && bytes == 32) ? 2 : 1;
    static constexpr int long_depth = short_depth == 2 && width == 8 ? 3 : short_depth;
};

// Bytes of the structs that a warp moves together. Smaller ones reach a copy's speed without that,
// and a block has no room for larger ones.
constexpr int smallest_relayed = 25, largest_relayed = 176;

template <int width> struct regular_map {
    static constexpr int depth = 2, row_threads = 64;
    static constexpr int side = width >= 16 ? 128 : width >= 4 ? 64 : 32;
};

// ---- REDUCE -------------------------------------------------------------------------------------

template <int width, int bytes> struct dense_reduce {
    // At least 128 bytes in flight for each thread, with at most 32 elements unrolled.
    static constexpr int depth = power_of_two(smaller(32 / width, 255 / bytes), 8);
};

// A single call passes a batch's whole parameter too, and pays a little for its size.
template <size_t list_bytes> constexpr int reduce_batch = power_of_two(2048 / list_bytes, 32);

template <int width, int bytes> constexpr int row_reduce_depth = width > 8 || bytes > 32 ? 2 : 4;

// A thread loads a word of its widest input, since half a word reaches only 75% of a copy's speed.
template <int widest, int element_bytes, int state_bytes> struct column_reduce {
    static constexpr int width = widest == 1 ? 4 : widest == 2 ? 2 : 1;
    static constexpr int states_bytes = width * state_bytes;
    static constexpr bool suits = widest > 0 && states_bytes <= 32;
    static constexpr int depth =
        power_of_two(64 / largest_of({width * element_bytes, 1}), states_bytes > 16 ? 8 : 16);
    static constexpr int tail_depth = width > 1 || state_bytes > 8 ? 4 : depth / 2;
};

// That a thread of the last block has in flight.
template <size_t state_bytes> constexpr int partials_at_once = state_bytes > 8 ? 4 : 8;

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
    static constexpr bool streams = state_bytes <= 16;
};

// Of 32 tiles' totals. A block's next tile is about four groups on.
template <size_t state_bytes> constexpr int groups_at_once = state_bytes <= 8 ? 6 : 3;

constexpr int poll_nanoseconds = 100;

// ---- Segments -----------------------------------------------------------------------------------

// For elements and states of so many bytes. A lane has a run of a window, and half as long a run
// costs segments of 100 a third of their speed. Far from any cut it takes a long run at once. One
// wave of blocks is fastest, since each starts with a search.
template <int bytes, size_t state_bytes> struct segments {
    static constexpr int run =
        power_of_two(smaller(128 / largest_of({bytes, 1}), int(64 / state_bytes)), 16);
    static constexpr int window = 32 * run;
    static constexpr int long_run = power_of_two(128 / largest_of({bytes, 1}), 2 * run);
    static constexpr int blocks = state_bytes > 8 ? 2 : run *bytes > 64 ? 3 : 4;
};
// Where a window has more offsets than lanes, each lane loads so many at once. Prefetching those,
// or the elements, gains nothing.
constexpr int cuts_at_once = 2;

// ---- SELECT -------------------------------------------------------------------------------------

// For inputs of so many bytes: the elements that a thread marks in a streamed tile, and those that
// it loads at once in the general kernel.
template <int bytes> constexpr int select_run = power_of_two(160 / largest_of({bytes, 1}), 32);
template <int bytes> constexpr int select_batch = power_of_two(32 / largest_of({bytes, 1}), 8);
constexpr int selected_tiles_ahead = 64;

// ---- ROW ----------------------------------------------------------------------------------------

constexpr int widest_row_pack = 8;
constexpr int searching_blocks = 2;
constexpr int most_presorted = 16; // elements of a thread, which row_best then sorts

// The states and results of a thread's rows stay in registers, and a block's fit in shared memory.
template <int width, int passes, int state_bytes>
constexpr int rows_at_once = power_of_two(128 / largest_of({state_bytes, 1}),
                                          passes > 1 ? smaller(width, 4) : width);
constexpr int general_row_blocks = 3;

// ---- SORT ---------------------------------------------------------------------------------------

// For ranks of so many bytes: the blocks on a multiprocessor, and a radix pass's ranks for a
// thread.
template <int bytes> constexpr int sorting_blocks = bytes > 8 ? 2 : 4;
template <int bytes> constexpr int digit_blocks = bytes > 8 ? 2 : 2;
template <int bytes> constexpr int digit_depth = bytes > 8 ? 16 : 26;
constexpr int most_bounded_by_warps = 64; // of a tile's first ranks
constexpr int digit_window = 2;           // of earlier tiles, that a look-back reads at once

// That a thread loads at once, as it looks for the first few.
template <int width, int bytes>
constexpr int filtered_packs = power_of_two(32 / largest_of({width * bytes, 16}), 8);

// ---- SCATTER ------------------------------------------------------------------------------------

constexpr int scatter_width = 8;
template <int width, int bytes>
constexpr int scatter_depth = power_of_two(64 / largest_of({bytes, 16}), width > 4 ? 2 : 4);

// An index is hot if this many lanes of a warp share it with their neighbour. Bins with this many
// copies take a hot index without slowing down.
constexpr int twins_of_a_hot_index = 3, copies_for_a_hot_index = 16;
// With so many lanes near their neighbours, a warp's updates share sectors, and pairs only add
// work. With fewer steps among those, whole runs are worth their instructions.
constexpr int near_lanes = 12, steps_for_twos = 3;

} // namespace opgen::gpu::tuning

#endif
