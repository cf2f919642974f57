// The functor of a MAP or a SCATTER.
#include "describe.h"
#include "functor.h"

static void describe_arguments(Record *record, const char *field, Arguments arguments,
                               RoleSet roles) {
    RecordList list = set_list(record, field);
    FOR_EACH (argument, arguments) {
        if (!(roles & ONLY(argument->role)))
            continue;
        Record member = new_record(&list);
        set_text(&member, "ARGUMENT", argument->name);
        set_text(&member, "STORED", stored_type(argument->type));
        set_text(&member, "COMPUTED", computed_type(argument->type));
        set_word(&member, "ROLE", role_info[argument->role].name);
        add_record(&list, member);
    }
}

// What to pass for combine's constants. The functor holds only those that combine uses.
static Strings combine_constants(const Entry *entry) {
    Strings values = {0};
    FOR_EACH (argument, entry->arguments)
        if (CONSTANT_ROLES & ONLY(argument->role))
            PUSH(values, combine_uses(entry, argument) ? argument->name : "{}");
    if (needs_implicit(entry, "n"))
        PUSH(values, "{}");
    return values;
}

void describe_functor(Record *record, const Entry *entry) {
    int outputs = count_arguments(entry, WRITTEN_ROLES);
    set_word(record, "RETURNS", outputs == 0 ? "nothing" : outputs == 1 ? "one" : "several");
    describe_arguments(record, "SCALARS", functor_members(entry), ~0U);
    describe_arguments(record, "ARGUMENTS", entry->arguments, ~0U);
    describe_arguments(record, "INPUTS", entry->arguments, READ_ROLES);
    describe_arguments(record, "OUTPUTS", entry->arguments, WRITTEN_ROLES);
    if (entry->kind == KIND_SCATTER)
        set_strings(record, "CONSTANTS", "VALUE", combine_constants(entry));
}
