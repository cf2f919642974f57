#include "extents.h"

#include "base/diagnostic.h"
#include "model/expression.h"
#include "model/kind.h"

static bool read_extent(Span words, Size *extent, const Entry *entry) {
    const Axis *axis = length_of(words) == 1 ? find_axis(entry->axes, words.begin->text) : NULL;
    bool is_known = axis ? has_values(axis) : length_of(words) && is_constant(words, &extent->most);
    bool is_positive = axis || extent->most > 0;
    extent->scalar = axis ? axis->name : NULL;
    FOR_EACH (instance, entry->instances) {
        const Value *value = axis ? value_in(*instance, axis->name) : NULL;
        is_known &= !value || value->is_number;
        is_positive &= !value || value->number > 0;
        extent->most = value && value->number > extent->most ? value->number : extent->most;
    }
    return (is_known && is_positive) ||
           error_at(words.begin->place,
                    "an array's extent is a positive integer, or a value axis of those");
}

bool take_extents(Span *words, Argument *argument, const Entry *entry) {
    const Token *first = words->begin;
    while (first < words->end && !is(first, "["))
        first = skip_group(first);
    const Token *open = first;
    for (; open < words->end && is(open, "["); open = skip_group(open)) {
        if (argument->rank == OPGEN_INNER_RANK)
            return error_at(open->place, "a small array has at most %d axes", OPGEN_INNER_RANK);
        Size *extent = &argument->inner[argument->rank++];
        if (!read_extent(inside((Span){open, skip_group(open)}), extent, entry))
            return false;
        if (extent->most > OPGEN_MOST_INNER_VALUES ||
            most_items(argument) > OPGEN_MOST_INNER_VALUES)
            return error_at(open->place, "a small array has at most %d values",
                            OPGEN_MOST_INNER_VALUES);
    }
    if (open == words->end && first > words->begin)
        words->end = first;
    return true;
}

// Why it cannot be one, or NULL.
static const char *fault_of(const Argument *small, const Entry *entry) {
    if (!(entry->kind->row->traits & OPGEN_HAS_SMALL_ARRAYS))
        return format("a %s has no small arrays", kind_name(entry));
    if (!(ONLY(small->role) & (READ_ROLES | ONLY(ROLE_OUT))))
        return "only an 'in', 'out' or 'inout' can be a small array";
    if (small->role == ROLE_OUT && small->extent == OPGEN_EXTENT_COLUMN)
        return "an 'out column' is no small array; write 'out folded(add, w)', with an 'in column' "
               "w";
    return find_compound(entry, ~ONLY(ROLE_SCALAR))
               ? "an entry with small arrays has no arrays of complex numbers or structs"
               : NULL;
}

bool check_small_arrays(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->rank > 0 && fault_of(argument, entry))
            return error_at(argument->place, "'%s' has brackets, but %s", argument->name,
                            fault_of(argument, entry));
    return true;
}
