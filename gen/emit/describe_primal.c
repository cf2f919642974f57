#include "describe_primal.h"

#include "functions.h"
#include "model/headers.h"
#include "model/kind.h"
#include "rewrite.h"
#include "spelling.h"

static Record argument_record(const RecordList *list, const Argument *argument) {
    Record record = new_record(list);
    set_text(&record, "ARGUMENT", argument->name);
    set_text(&record, "GRADIENT", gradient_name(argument->name));
    set_text(&record, "STORED", stored_type(argument->type));
    set_text(&record, "COMPUTED", computed_type(argument->type));
    describe_extents(&record, argument);
    set_flag(&record, "IS_OF_ROW",
             argument->extent == OPGEN_EXTENT_ROW || argument->role == ROLE_UNIFORM);
    return record;
}

static void describe_results(Record *record, const Entry *backward) {
    RecordList results = set_list(record, "RESULTS");
    FOR_EACH (output, backward->primal->arguments) {
        if (!role_info[output->role].is_written)
            continue;
        const Argument *gradient = find_argument(backward, gradient_name(output->name));
        Record item = argument_record(&results, output);
        set_flag(&item, "HAS_GRADIENT",
                 gradient && !find_argument(backward->primal, gradient->name));
        add_record(&results, item);
    }
}

static void describe_wanted(Record *record, const Entry *primal) {
    RecordList wanted = set_list(record, "WANTED");
    FOR_EACH (input, primal->arguments) {
        if (!input->is_wanted)
            continue;
        Record item = argument_record(&wanted, input);
        set_text(&item, "DIRECTION", format("%d", direction_of(primal, input)));
        add_record(&wanted, item);
    }
    set_text(record, "WANTED_COUNT", format("%d", direction_of(primal, NULL)));
}

// Among these, the widest floating-point one is that of the duals.
static Strings computed_types(const Entry *primal) {
    Strings names = {0};
    FOR_EACH (binding, primal->instances.items[0])
        if (!has_values(binding->axis))
            push_if_new(&names, binding->axis->name);
    FOR_EACH (argument, primal->arguments)
        push_if_new(&names, computed_type(argument->type));
    FOR_EACH (field, primal->fields)
        push_if_new(&names, computed_type(field->type));
    if (has_literal_beyond_float(primal->body))
        PUSH(names, "double");
    return names;
}

void describe_primal(Record *record, const Entry *entry) {
    RecordList one = set_list(record, "PRIMAL");
    if (!entry->primal)
        return;
    Record item = new_record(&one);
    set_word(&item, "KIND", entry->primal->kind->row->word);
    entry->primal->kind->describe_entry(&item, entry->primal);
    add_record(&one, item);
    describe_results(record, entry);
    describe_wanted(record, entry->primal);
    set_text(record, "COMPUTED_TYPES", join(computed_types(entry->primal), ", "));
}

void describe_duals(Record *root, const Library *library) {
    bool has_duals = false;
    FOR_EACH (op, library->operators)
        has_duals |= first_entry(op)->primal != NULL;
    HeaderWords taken = has_duals ? words_of_headers(library) : (HeaderWords){0};
    Strings yielding = split_words("sigmoid softplus detach"), free = {0};
    FOR_EACH (word, yielding)
        if (!map_get(&taken.declared, *word))
            PUSH(free, *word);
    set_flag(root, "HAS_DUALS", has_duals);
    set_strings(root, "FREE_HELPERS", "HELPER", free);
}
