// A ROW for templates/kinds/row.m4.
#include "parts.h"

#include "emit/describe_axes.h"
#include "emit/functions.h"
#include "text/code.h"
#include "text/directives.h"

static const Group arguments = {"arguments", .roles = ~0U};
static const Group elements = {"elements", ~0U, .extent = OPGEN_EXTENT_ELEMENT};
static const Group rows = {"rows", ~0U, .extent = OPGEN_EXTENT_ROW};
static const Group columns = {"columns", READ_ROLES, .extent = OPGEN_EXTENT_COLUMN};
static const Group sums = {"sums", WRITTEN_ROLES, .extent = OPGEN_EXTENT_COLUMN};
static const Group fixed = {"constants", .roles = CONSTANT_ROLES};

// The array of which it is just the row_max or the row_min, or NULL.
static const Argument *array_of_extreme(const Entry *entry, Span call) {
    if (length_of(call) != 4 || !is_one_of(call.begin->text, "row_max row_min"))
        return NULL;
    const Token *name = call.begin + 2;
    const Entry *listed = entry->primal ? entry->primal : entry;
    return listed->is_argument[name - listed->body.begin] ? find_argument(entry, name->text) : NULL;
}

static void describe_collective(Record *record, const Entry *entry, const Collective *collective) {
    const Operator *reduction = collective->reduction;
    set_text(record, "PASS", format("%d", collective->pass));
    set_text(record, "WAY",
             collective->way->has_parts ? format("%s<(%s), %d>", collective->way->name,
                                                 spelling_of(collective->of_row), collective->parts)
                                        : collective->way->name);
    const Argument *array = array_of_extreme(entry, collective->call);
    set_text(record, "ARGUMENT",
             array ? format(", %d", (int)(array - entry->arguments.items)) : "");
    describe_cases(record, "CASES", reduction ? reduction->instances : (Instances){0});
    if (reduction)
        set_text(record, "REDUCTION", reduction->name);
}

static Strings implicit_names(const Entry *entry) {
    Strings names = {0};
    if (needs_implicit(entry, "i"))
        PUSH(names, "i");
    if (needs_implicit(entry, "n"))
        PUSH(names, "n");
    if (entry->uses_row_index)
        PUSH(names, "row_index");
    return names;
}

static Strings updated_rows(const Entry *entry) {
    Strings names = {0};
    FOR_EACH (argument, entry->arguments)
        if (is_updated_row(argument))
            PUSH(names, argument->name);
    return names;
}

static void describe_reversal(Record *record, const Entry *backward) {
    RecordList slopes = set_list(record, "ROW_SLOPES");
    FOR_EACH (slope, backward->row_slopes) {
        Record item = new_record(&slopes);
        set_text(&item, "OF", format("%d", slope->of));
        set_text(&item, "DIRECTION", format("%d", slope->direction));
        add_record(&slopes, item);
    }
    int count = backward->collectives.count - backward->row_slopes.count;
    set_text(record, "TAPED", format("%d", count));
    set_text(record, "TAPED_PARTS", format("%d", count_parts(backward, count)));
    set_text(record, "ATTACHED", format("%#xU", backward->attached));
    set_flag(record, "HAS_TAPE", count > 0);
    set_flag(record, "HAS_TIES", backward->has_ties);
    set_text(record, "FIRST_OWN_PASS", format("%d", count_passes(backward, count)));
}

// For check_row() of kernel/passes.hpp.
static void describe_checks(Record *record, const Entry *entry) {
    int count = entry->collectives.count;
    Strings of_rows = {0};
    FOR_EACH (argument, entry->arguments)
        if (role_info[argument->role].is_written && argument->extent == OPGEN_EXTENT_ROW)
            PUSH(of_rows, argument->name);
    set_flag(record, "IS_CHECKED", entry->is_checked);
    set_strings(record, "ROW_OUTPUTS", "ROW_OUTPUT", of_rows);
    set_text(record, "COLLECTIVE_COUNT", format("%d", count));
    set_text(record, "CHECKING_PASS", format("%d", count_passes(entry, count)));
}

void describe_row_entry(Record *record, const Entry *entry) {
    describe_groups(record, entry,
                    (Groups){{&arguments, &elements, &rows, &columns, &sums, &fixed}});
    RecordList collectives = set_list(record, "COLLECTIVES");
    FOR_EACH (collective, entry->collectives) {
        Record item = new_record(&collectives);
        describe_collective(&item, entry, collective);
        add_record(&collectives, item);
    }
    describe_checks(record, entry);
    set_flag(record, "PICKS", entry->picks);
    set_strings(record, "IMPLICIT_NAMES", "IMPLICIT", implicit_names(entry));
    set_strings(record, "UPDATED_ROWS", "UPDATED", updated_rows(entry));
    set_strings(record, "EXTREMES", "EXTREME", entry->extremes);
    if (entry->primal)
        describe_reversal(record, entry);
    Span body = entry->primal ? own_body(entry) : rewritten_body(entry);
    describe_statements(record, entry, (Function){"BODY", body, "", {{&arguments}}});
}

void describe_row_operator(Record *record, const Operator *op) {
    Strings names = {0};
    bool has_order = false;
    FOR_EACH (entry, op->entries)
        FOR_EACH (collective, entry->collectives) {
            has_order |= collective->way->is_of_order;
            if (collective->reduction)
                push_if_new(&names, collective->reduction->name);
        }
    set_flag(record, "HAS_ORDER", has_order);
    set_strings(record, "REDUCTIONS", "REDUCTION", names);
}
