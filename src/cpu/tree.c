#include "tree.h"

#include "threads.h"

#include <string.h>

void opgen_fold_range(Walk *walk, const opgen_folder *folder, int64_t begin, int64_t end,
                      void *states) {
    int64_t blocks = blocks_of(walk), leaf = leaf_of(walk->route);
    if (end - begin <= leaf) {
        if (begin == end)
            folder->clear(walk->route->plan, states, blocks);
        opgen_sweep(walk, begin, end,
                    &(Visit){folder->fold, folder->block_bytes, .states = states});
        return;
    }
    int64_t length = part_length(end - begin, leaf);
    STATES(later, folder, blocks);
    opgen_fold_range(walk, folder, begin, begin + length, states);
    while ((begin += length) < end) {
        opgen_fold_range(walk, folder, begin, smaller(begin + length, end), later);
        folder->merge(walk->route->plan, states, later, blocks);
    }
}

// The top of the tree: pieces that threads can take.
typedef struct {
    Walk *walk;
    const opgen_folder *folder;
    int64_t length;
    size_t bytes;
    char *states;
} Pieces;

static void fold_piece(const Pieces *pieces, Walk *walk, int64_t piece) {
    int64_t begin = piece * pieces->length, size = walk->route->folded->size;
    opgen_fold_range(walk, pieces->folder, begin, smaller(begin + pieces->length, size),
                     pieces->states + piece * pieces->bytes);
}

static void fold_pieces(const void *context, int64_t begin, int64_t end) {
    const Pieces *pieces = context;
    Walk walk;
    opgen_copy_walk(&walk, pieces->walk);
    for (int64_t piece = begin; piece < end; piece++)
        fold_piece(pieces, &walk, piece);
}

void opgen_fold(Walk *walk, const opgen_folder *folder, void *states) {
    int64_t size = walk->route->folded->size;
    int64_t length = opgen_piece_length(walk->route, folder->block_bytes);
    int64_t count = divide_up(size, length), blocks = blocks_of(walk);
    if (count <= 1) {
        opgen_fold_range(walk, folder, 0, size, states);
        return;
    }
    STATES(all, folder, blocks * count);
    Pieces pieces = {walk, folder, length, folder->block_bytes * blocks, all};
    if (walk->route->is_shared)
        opgen_spread(count, length * walk->results, fold_pieces, &pieces);
    else
        for (int64_t piece = 0; piece < count; piece++)
            fold_piece(&pieces, walk, piece);
    for (int64_t gap = 1; gap < count; gap *= 2)
        for (int64_t piece = 0; piece + gap < count; piece += 2 * gap)
            folder->merge(walk->route->plan, all + piece * pieces.bytes,
                          all + (piece + gap) * pieces.bytes, blocks);
    memcpy(states, all, pieces.bytes);
}

void opgen_total(const opgen_plan *plan, const opgen_folder *folder, void *states, int64_t blocks,
                 void *totals) {
    STATES(spare, folder, divide_up(blocks, 2));
    void *from = states;
    for (int lanes = OPGEN_LANES / 2; lanes > 0; lanes /= 2, blocks = divide_up(blocks, 2)) {
        void *to = lanes == 1 ? totals : from == states ? spare : states;
        folder->halve(plan, to, from, blocks);
        from = to;
    }
}
