// The collectives that a body can call. kernel/collectives.hpp and searches.hpp define them.
#include "parts.h"

// clang-format off
const Way ways[] = {
    {"row_sum",      "x",                1, .is_real = true},
    {"row_mean",     "x",                1, .is_real = true},
    {"row_rms",      "x",                1, .is_real = true},
    {"row_var",      "x",                1, .is_real = true},
    {"row_max",      "x",                1, .is_real = true, .has_ties = true},
    {"row_min",      "x",                1, .is_real = true, .has_ties = true},
    {"row_fold",     NULL,               1, .is_real = true},
    {"row_argmax",   "x",                1, .is_of_order = true},
    {"row_argmin",   "x",                1, .is_of_order = true},
    {"row_best",     "K, key[, value]",  2, .is_of_order = true, .is_real = true, .has_parts = true,
     .unmet = "a row is shorter than the K of row_best"},
    {"row_kth",      "x, k",             2, .is_of_order = true, .is_real = true, .has_ties = true,
     .unmet = "the k of row_kth is outside the row"},
    {"row_top",      "x, k",             3, .is_of_order = true, .varies = true, .locates = true,
     .unmet = "the k of row_top is negative"},
    {"row_top_mass", "x, weight, share", 3, .is_of_order = true, .varies = true, .locates = true,
     .unmet = "the share of row_top_mass is NaN"},
    {"row_draw",     "weight, u",        2, .is_of_order = true, .locates = true,
     .unmet = "the u of row_draw is not in [0, 1)"},
    {"row_sample",   "x, weight, least, seed, share", 2, .is_of_order = true, .locates = true,
     .unmet = "the share of row_sample is NaN"},
    {0},
};
// clang-format on

const Way *way_named(const char *word) {
    const Way *way = ways;
    while (!equal(way->name, format("row_%s", word)))
        way++;
    return way;
}

int count_passes(const Entry *entry, int collectives) {
    const Collective *last = collectives ? &entry->collectives.items[collectives - 1] : NULL;
    return last ? last->pass + last->way->stages : 0;
}

int count_parts(const Entry *entry, int collectives) {
    int parts = 0;
    for (int number = 0; number < collectives; number++)
        parts += entry->collectives.items[number].parts;
    return parts;
}

bool searches(const Entry *entry) {
    FOR_EACH (collective, entry->collectives)
        if (collective->way->stages > 1)
            return true;
    return false;
}
