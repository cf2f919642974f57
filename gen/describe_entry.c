// An entry as C++ sees it: the user's code as functions, and the functor.
#include "code.h"
#include "describe.h"

#define READ (ONLY(ROLE_IN) | ONLY(ROLE_INOUT))
#define WRITTEN (ONLY(ROLE_OUT) | ONLY(ROLE_INOUT))
#define EVERY_ROLE (~0U)

static const char *stored_type(Type type) {
    return type == TYPE_T ? "storage_t" : type_info[type].name;
}

static const char *computed_type(Type type) {
    return type == TYPE_T ? "T" : type_info[computes_as(type)].name;
}

// "Where T computes as float and the entry names no double", unsuffixed literals are float.
static bool narrows_literals(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->type == TYPE_F64)
            return false;
    if (mentions(entry->body, "double") || mentions(entry->body, "f64"))
        return false;
    for (Type t = 0; t < TYPE_COUNT; t++)
        if (has_type(entry->types, t) && computes_as(t) == TYPE_F32)
            return has_unsuffixed_literal(entry->body);
    return false;
}

static const char *type_names(TypeSet types) {
    Strings names = {0};
    for (Type t = 0; t < TYPE_COUNT; t++)
        if (has_type(types, t))
            PUSH(names, type_info[t].name);
    return join(names, ", ");
}

// How the kernels of src/include/opgen/kernel/arguments.hpp are told about an argument.
static const char *role_type(const Entry *entry, const Argument *argument) {
    return format("opgen::%s<%d, %s>", role_info[argument->role].name,
                  (int)(argument - entry->arguments.items), stored_type(argument->type));
}

static const char *parameter(const Argument *argument, Span code) {
    const char *attribute = uses_outer_name(code, argument->name) ? "" : "[[maybe_unused]] ";
    if (argument->role == ROLE_LOOKUP)
        return format("%sconst opgen::table<%s> %s", attribute, stored_type(argument->type),
                      argument->name);
    const char *type = computed_type(argument->type);
    return role_info[argument->role].is_written
               ? format("%s%s &%s", attribute, type, argument->name)
               : format("%sconst %s %s", attribute, type, argument->name);
}

static void describe_map(Record *record, const Entry *entry) {
    Strings roles = {0}, parameters = {0};
    FOR_EACH (argument, entry->arguments) {
        PUSH(roles, role_type(entry, argument));
        PUSH(parameters, parameter(argument, entry->body));
    }
    if (uses_implicit(entry, entry->body, "i")) {
        PUSH(roles, "opgen::position");
        PUSH(parameters, "const i64 i");
    }
    if (uses_implicit(entry, entry->body, "n")) {
        PUSH(roles, "opgen::count");
        PUSH(parameters, "const i64 n");
    }
    set_text(record, "ROLE_TYPES", join(roles, ", "));
    set_text(record, "PARAMETERS", join(parameters, ", "));
    set_text(record, "CODE", code_text(entry->body, (CodeStyle){12, narrows_literals(entry)}));
}

static void describe_arguments(Record *record, const char *field, const Entry *entry,
                               RoleSet roles) {
    RecordList list = set_list(record, field);
    FOR_EACH (argument, entry->arguments) {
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

static void describe_functor(Record *record, const Entry *entry) {
    int outputs = count_arguments(entry, WRITTEN);
    set_word(record, "RETURNS", outputs == 0 ? "nothing" : outputs == 1 ? "one" : "several");
    describe_arguments(record, "ARGUMENTS", entry, EVERY_ROLE);
    describe_arguments(record, "SCALARS", entry, ONLY(ROLE_SCALAR));
    describe_arguments(record, "INPUTS", entry, READ);
    describe_arguments(record, "OUTPUTS", entry, WRITTEN);
}

void describe_entry(Record *record, const Entry *entry) {
    set_text(record, "TYPE_NAMES", type_names(entry->types));
    set_flag(record, "NARROWS_LITERALS", narrows_literals(entry));
    set_flag(record, "HAS_FUNCTOR", has_functor(entry));
    describe_map(record, entry);
    if (has_functor(entry))
        describe_functor(record, entry);
}
