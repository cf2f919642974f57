/* Every number that was chosen by measuring, all on an H200. The planner reads the part in C. */
#pragma once

enum {
    OPGEN_THREADS = 256,
    /* For each multiprocessor, in kernels whose blocks loop. A grid that is resident all at once
     * has no slow last wave, and more than four would leave too few registers. */
    OPGEN_RESIDENT_BLOCKS = 4,

    /* In a shorter row, starting early would waste more than aligned packs gain. */
    OPGEN_PACKS_TO_REALIGN = 8,

    /* So many tiles of a REDUCE take one block less time than a reduction across blocks would. */
    OPGEN_LONE_TILES = 2,
    /* A REDUCE is split further until so many hundredths of its waves are full, while each block
     * keeps so many pieces of work, and the last has no more than so many states to gather. */
    OPGEN_FULL_WAVES = 85,
    OPGEN_WORK_FOR_A_SPLIT = 16,
    OPGEN_MOST_PARTIALS_A_THREAD = 64,

    /* Tiles. A thread spends hundreds of instructions on finding its place in one, so they are as
     * large as lets five blocks of a MAP be resident, or four of a fold. Half costs a fold 9%. */
    OPGEN_MAP_TILE_BYTES = 42 << 10,
    OPGEN_FOLD_TILE_BYTES = 52 << 10,
    OPGEN_SMALLEST_TILE = 1024, /* elements */
    OPGEN_MOST_EVEN_WAVES = 3,  /* up to so many, tiles are sized to fill the last */
    OPGEN_FEWEST_COPYING_LANES = 32,
    /* The narrowest tile of a fold down columns. Half of it costs a SCAN a quarter of its speed,
     * and a run that is written with partial chunks at its ends has to be longer still. */
    OPGEN_REDUCE_RUN_BYTES = 256,
    OPGEN_SCAN_RUN_BYTES = 128,
    OPGEN_UNEVEN_RUN_BYTES = 512,
    /* Over fewer elements, a fold writes so much that its threads stand in the outputs' order. */
    OPGEN_SHORT_FOLD = 32,
    /* A thread takes so many elements of a line at once: as a pack, if its part is long enough. */
    OPGEN_TILE_DEPTH = 4,
    OPGEN_SHORTEST_PACKED_LINE = 24,
    /* It takes short lines in bundles, if it has enough. That gains up to half on lines of three.
     */
    OPGEN_LONGEST_BUNDLED_LINE = 12,
    OPGEN_FEWEST_BUNDLED_LINES = 3,

    OPGEN_LOG_LONG_MAP = 26, /* from so many elements, a dense MAP's threads may take more packs */

    /* MAP to one run. From so many packs for each multiprocessor, a thread takes several rounds. */
    OPGEN_FLAT_THREADS = 128,
    OPGEN_FLAT_DEPTH = 2,
    OPGEN_FLAT_ROUNDS = 2,
    OPGEN_FLAT_LONG = 16 << 10,
    OPGEN_WIDE_PACK = 8, /* with fewer lanes, finding each costs no more than finding the ends */
    OPGEN_SHORTEST_FLAT_RUN = 64, /* bytes of a permuted input. Shorter runs go through tiles */
    OPGEN_MOST_PICKING = 17,     /* instructions for ten bytes moved. Long calls with more do too */
    OPGEN_MOST_REGULAR_AXES = 3, /* with more, its divisions cost more than steady inputs do */

    /* A tile's round trip makes a REDUCE of fewer bytes up to half as slow again. */
    OPGEN_SHORT_CALL_BYTES = 48 << 20,

    /* REDUCE along rows. Rows of fewer packs go through tiles: if they are whole packs, if the call
     * is short, if each result has many, and otherwise. */
    OPGEN_FEWEST_WHOLE_PACKS = 2,
    OPGEN_FEWEST_PACKS_OF_A_SHORT_CALL = 3,
    OPGEN_FEWEST_PACKS_OF_MANY_ROWS = 12,
    OPGEN_FEWEST_UNEVEN_PACKS = 32,
    OPGEN_MANY_ROWS = 32,
    OPGEN_PIECES_A_THREAD = 8,
    OPGEN_FEWEST_ROW_LANES = 4,

    /* REDUCE down columns. Shorter ones go through tiles, as do narrower rows that lie apart. */
    OPGEN_SHORTEST_COLUMN = 32,
    OPGEN_SHORTEST_COLUMN_OF_A_SHORT_CALL = 14,
    OPGEN_SHORTEST_COLUMN_RUN = 64,
    /* A block takes more than the usual if that leaves so many waves, and fewer if there would be
     * too few blocks, or too many states to gather. */
    OPGEN_USUAL_COLUMNS = 64,
    OPGEN_COLUMN_WAVES = 4,
    OPGEN_FEWEST_COLUMNS = 16,

    /* SCAN and SELECT, which stream through a pipeline of stages. */
    OPGEN_FEWEST_STAGES = 4,
    OPGEN_MOST_STAGES = 8,
    /* They stream from so many tiles for each multiprocessor. */
    OPGEN_STREAMED_SCAN_TILES = 4,
    OPGEN_STREAMED_SELECT_TILES = 2,
    /* A SELECT's threads load more than once when each multiprocessor has so many. */
    OPGEN_SELECT_THREADS = 1024,
    /* When the tiles of one line go to several blocks: see splits_of_a_scan(). */
    OPGEN_SCAN_ENOUGH_GROUPS = 3,
    OPGEN_SCAN_FEWEST_SPLIT_TILES = 2,
    OPGEN_SCAN_MOST_WALKED_TILES = 512,

    /* ROW, staged. A thread takes up to so many bytes of its row. More would spread its fixed
     * costs, but leave the L1 cache no room for the columns, or too few warps to hide the stores.
     */
    OPGEN_ROW_BYTES_BESIDE_COLUMNS = 48, /* for each pass and staged array, and for shifting */
    OPGEN_ROW_BYTES_TO_MAP = 192,
    OPGEN_ROW_BYTES_TO_FOLD = 256, /* and for a derived gradient, which computes for longer */
    OPGEN_ROW_PACKS_FOR_FOUR = 24, /* a shorter row that is only folded has a thread group of two */
    OPGEN_SHORTEST_STAGED_ROW = 4,
    OPGEN_ROW_THREADS_FOR_HALVES = 64, /* in a block of short rows; wider elements take one warp */
    OPGEN_MOST_ROW_THREADS = 1024,
    /* A longer row goes to a cluster in pieces of this size, or larger ones if it would need too
     * many. Beyond that, each pass reads it again. */
    OPGEN_ROW_PIECE_BYTES = 32 << 10,
    OPGEN_ROW_SMALL_PIECE_BYTES = 24 << 10, /* if that makes the cluster a power of two */
    OPGEN_LARGEST_CLUSTER = 16,
    /* With an `out column`, whose sums take most of shared memory, and of which each block leaves a
       partial row. */
    OPGEN_ROW_PACKS_BESIDE_SUMS = 5, /* of a thread */
    OPGEN_ROW_THREADS_WITH_SUMS = 256,
    OPGEN_ROW_PIECE_BYTES_WITH_SUMS = 100 << 10,
    /* ROW, persistent. More threads would each have under 128 registers. */
    OPGEN_PERSISTENT_ROW_THREADS = 512,
    OPGEN_FEWEST_PERSISTENT_LANES = 4,
    OPGEN_PERSISTENT_FIXED_COST = 130,  /* of a thread in each row, in hundredths of a pack's */
    OPGEN_PERSISTENT_WARPS_OFFSET = 20, /* a block's speed follows its warps plus this */
    /* A block prefetches the rows that lie one part in so many of the L2 cache ahead. On an H100,
     * an eighth is evicted before its use. */
    OPGEN_ROW_CACHE_PARTS = 11,
    /* ROW, in general. A thread takes about so many elements of each of its rows, and at most so
     * many before those are split. */
    OPGEN_ROW_STEPS = 8,
    OPGEN_MOST_ROW_STEPS = 64,
    OPGEN_LARGEST_GROUP_ACROSS = 32,
    OPGEN_MOST_ROW_SPLITS = 1 << 16,
    /* Its partial rows of an `out column`, and their elements. */
    OPGEN_MOST_SUM_ROWS = 1 << 15,
    OPGEN_MOST_SUMS = 1 << 22,
    /* With more of those rows, a block adds up fewer columns, each with a larger thread group. */
    OPGEN_FEW_PARTIAL_ROWS = 64,

    /* SCATTER. A block ends by adding all its bins to the target, so must fill them so often. */
    OPGEN_BIN_FILLS = 4,
    /* For all the copies. Bins that add in one instruction mind sharing less than a loop does. */
    OPGEN_BIN_BYTES = 34 << 10,
    OPGEN_HALVED_BIN_BYTES = 18 << 10,
    /* A block takes so many elements for each thread at a time. With more, sorted updates no longer
     * find their lines in the cache, unless they go to bins. */
    OPGEN_UPDATE_ROUNDS = 4,
    OPGEN_BINNED_UPDATE_ROUNDS = 16,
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

// The states and results of a thread's rows stay in registers, and a block's fit in shared memory.
template <int width, int passes, int state_bytes>
constexpr int rows_at_once = power_of_two(128 / largest_of({state_bytes, 1}),
                                          passes > 1 ? smaller(width, 4) : width);
constexpr int general_row_blocks = 3;

// In the persistent kernel, for elements of such sizes. A thread's sums take up to 80 registers,
// and its two copies of a row 384 bytes. A fifth pack of layer_norm's gradient costs rows of 1,024
// a twentieth of their speed, and gains a third on those of 576 or 1,152.
constexpr int persistent_row_steps(int width, int bytes_read, int sum_bytes) {
    const int by_copies = smaller(192 / (width * largest_of({bytes_read, 1})), 6);
    return sum_bytes > 0 ? smaller(320 / (width * sum_bytes), by_copies) : 0;
}

// So many lanes of a gradient are tested for NaN at once. Until then they wait in registers.
constexpr int lanes_to_test = 2;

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
