// ROW: statements, which run for each element and may fold its row.
#include "base/diagnostic.h"
#include "row/parts.h"
#include "rules.h"
#include "text/code.h"

static bool has_whole_array(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->extent == OPGEN_EXTENT_ELEMENT && !argument->is_folded)
            return true;
    return false;
}

// It would be read as a call, and fail only once it is compiled.
static bool refuse_segments(const Entry *entry) {
    Spans fields = split(entry->body, ",");
    FOR_EACH (field, fields)
        if (fields.count > 1 && is_call(*field) && is(field->begin, "segments"))
            return error_at(field->begin->place,
                            "a ROW has no segments(...): its rows have one length. Write a REDUCE "
                            "or a SCAN, or pad the rows");
    return true;
}

static bool check(Entry *entry) {
    entry->assignments = entry->body;
    if (!refuse_compounds(entry, ~ONLY(ROLE_SCALAR)) || !refuse_segments(entry))
        return false;
    return has_whole_array(entry) ||
           error_at(
               entry->place,
               "'%s' needs an 'in', 'out' or 'inout' that is no row, column or folded, to give "
               "the shape",
               entry->name);
}

static Strings helpers_among(const char *list, const Entry *entry, const HeaderWords *taken) {
    Strings words = split_words(list), named = {0};
    FOR_EACH (word, words)
        if (mentions(entry->body, *word) && !is_taken(*word, entry, taken))
            PUSH(named, *word);
    return named;
}

static bool link_to_list(Entry *entry, Operators all, const HeaderWords *taken) {
    Steps steps = read_steps(entry->body);
    if (!find_collectives(entry, steps, all, taken))
        return false;
    entry->uses_row_index =
        !is_taken("row_index", entry, taken) && uses_implicit(entry, entry->body, "row_index");
    entry->extremes = helpers_among("min max clamp", entry, taken);
    entry->draws = helpers_among("random_bits random_uniform random_normal", entry, taken);
    if (!follow_body(entry, steps, taken))
        return false;
    entry->picks = picks_elements(entry);
    return true;
}

static bool derive(Entry *backward, const HeaderWords *taken) {
    const Entry *primal = backward->primal;
    backward->kind = primal->kind;
    backward->folds_by_position = primal->folds_by_position;
    backward->folds_in_order = primal->folds_in_order;
    backward->picks = primal->picks;
    backward->uses_row_index = primal->uses_row_index;
    FOR_EACH (collective, primal->collectives)
        PUSH(backward->collectives, *collective);
    return check(backward) && reverse_row(backward, taken);
}

// A checked body has one more pass, of two collectives.
static opgen_needs needs(const Entry *entry) {
    int count = entry->collectives.count + 2 * entry->is_checked;
    opgen_needs found = {count_passes(entry, entry->collectives.count) + entry->is_checked,
                         3 * (int)sizeof(double) * count, OPGEN_LARGEST_RESULT * count,
                         .searches = searches(entry)};
    FOR_EACH (collective, entry->collectives) {
        found.state_bytes += collective->reduction ? OPGEN_LARGEST_STATE : 0;
        found.state_bytes += collective->way->stages > 1 ? 32 : 0;
        found.locates |= collective->way->locates;
        found.brackets |= collective->way->stages > 1 && !collective->way->has_parts;
    }
    return found;
}

const Kind row_kind = {
    .row = &opgen_kinds[OPGEN_ROW],
    .roles = READ_ROLES | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .suffixes = "hpp cu cpp",
    .checks = {"an 'out row' differs along its row; fold what it depends on with a collective",
               "an element has missed a collective, or reached it twice; call it beforehand, and "
               "mask its argument"},
    .check = check,
    .link = link_to_list,
    .derive = derive,
    .needs = needs,
    .describe_entry = describe_row_entry,
    .describe_operator = describe_row_operator,
};
