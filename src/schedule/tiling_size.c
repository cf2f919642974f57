// How large a tile is: as shared memory allows, or as fills the waves of a short call.
#include "tiling_draft.h"

enum { UNASKED_SHARED_BYTES = 48 << 10, MOST_ELEMENTS = 1 << 15, FORCED_ELEMENTS = 96 };

static bool may_take_an_input(const Draft *draft, const Column *column) {
    for (const Column *other = draft->columns; other < column && !column->shared_tile->is_loaded;
         other++)
        if (other->repeats == 1 && other->shared_tile->size == column->shared_tile->size &&
            other->order[0] == column->order[0])
            return true;
    return false;
}

// How many elements should fit, if the gaps are small.
static int64_t capacity_in(const Draft *draft, int64_t bytes) {
    if (is_forced(draft->plan, OPGEN_FORCE_SPLIT))
        return FORCED_ELEMENTS;
    int64_t each = 0;
    for (const Column *column = draft->columns; column < draft->columns + draft->count; column++)
        if (is_staged(column->shared_tile) && column->repeats < 4 &&
            !may_take_an_input(draft, column))
            each += column->shared_tile->size;
    return smaller(bytes / larger(each, 1), MOST_ELEMENTS);
}

static int64_t count_of_tiles(const Draft *draft) {
    int64_t count = 1;
    for (int axis = 0; axis < draft->rank; axis++)
        count *= divide_up(draft->extent[axis], draft->side[axis]);
    return count;
}

// A short call has nearly enough tiles to fill its last wave, since a few more would start another.
static void choose_sides_for_waves(Draft *draft, int64_t size, int64_t capacity) {
    int64_t wave = resident_blocks(draft->plan), waves = divide_up(size, capacity * wave);
    if (waves > tuned(draft->plan)->most_even_waves ||
        is_forced(draft->plan, OPGEN_FORCE_LARGE_TILES)) {
        opgen_choose_sides(draft, (int)capacity);
        return;
    }
    int64_t slots = larger(waves, 1) * wave,
            own = larger(size / slots * 17 / 16, tuned(draft->plan)->smallest_tile);
    for (int tries = 3;; own = own * count_of_tiles(draft) / slots * 17 / 16) {
        opgen_choose_sides(draft, (int)smaller(own, capacity));
        if (--tries == 0 || own >= capacity || count_of_tiles(draft) <= slots)
            return;
    }
}

// A kernel's own shared memory holds a state for each thread, and little else.
int opgen_fit_tile(Draft *draft, int64_t size) {
    const opgen_op *op = draft->plan->op;
    int64_t share = opgen_queue_device(draft->plan->queue)->shared_bytes / OPGEN_RESIDENT_BLOCKS;
    int64_t most =
        larger(share, UNASKED_SHARED_BYTES) - (OPGEN_THREADS + 16) * draft->state_bytes - 2304;
    int64_t wanted = smaller(
        folds(op) ? tuned(draft->plan)->fold_tile_bytes : tuned(draft->plan)->map_tile_bytes, most);
    most = smaller(most, wanted * 5 / 4);
    for (int64_t capacity = capacity_in(draft, wanted);;) {
        choose_sides_for_waves(draft, size, capacity);
        int bytes = opgen_lay_out_shared_tiles(draft);
        if (bytes <= most)
            return bytes;
        int volume = opgen_section_of(draft, true).volume * opgen_section_of(draft, false).volume;
        capacity = larger(volume * wanted / bytes, 1);
    }
}
