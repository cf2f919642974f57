// An operator as C sees it: documentation, typed calls and rows of the table.
#include "describe.h"
#include "functor.h"
#include "names.h"

#include <string.h>

// The documentation of every entry, a line at a time.
static Strings doc_lines(const Operator *op) {
    Strings lines = {0};
    const char *previous = "";
    FOR_EACH (entry, op->entries) {
        if (!entry->doc || equal(entry->doc, previous))
            continue;
        previous = entry->doc;
        for (const char *at = entry->doc, *end; at; at = *end ? end + 1 : NULL) {
            end = at + strcspn(at, "\n");
            PUSH(lines, substring(at, end));
        }
    }
    return lines;
}

// A line that ends in a backslash, or its trigraph, would take the next line with it.
static const char *as_comment(const char *line) {
    size_t length = strlen(line);
    if (length == 0)
        return "///";
    bool continues = line[length - 1] == '\\' || (length >= 3 && equal(line + length - 3, "?\?/"));
    return format("/// %s%s", line, continues ? " //" : "");
}

static void describe_doc(Record *record, const Operator *op) {
    Strings lines = doc_lines(op);
    Text comment = {0}, plain = {0};
    FOR_EACH (line, lines) {
        append_format(&comment, "%s\n", as_comment(*line));
        append_format(&plain, "%s%s", line == lines.items ? "" : "\n", *line);
    }
    set_text(record, "DOC_COMMENT", string_of(comment));
    set_text(record, "DOC_STRING", c_string_literal(string_of(plain)));
}

typedef struct {
    const Entry *entry;
    Map added_names;
    Strings parameters, names, operands; // one for each argument
} TypedCall;

// A name for a parameter that opgen adds or must respell, different from all the others.
static const char *free_name(TypedCall *call, const char *name) {
    while (find_argument(call->entry, name) || map_get(&call->added_names, name))
        name = format("%s_", name);
    map_put(&call->added_names, name, call);
    return name;
}

static void add_parameter(TypedCall *call, const Argument *argument, Type t) {
    const TypeInfo *type = info_of(with_t(argument->type, t));
    const RoleInfo *role = &role_info[argument->role];
    const char *name =
        is_reserved_in_c(argument->name) ? free_name(call, argument->name) : argument->name;
    const char *pointer =
        format("%s%s *%s", role->is_written ? "" : "const ", type->c_element, name);
    PUSH(call->names, name);
    if (argument->role == ROLE_SCALAR) {
        PUSH(call->parameters, format("%s %s", type->c_scalar, name));
        PUSH(call->operands, format("{.%s = %s}", type->field, name));
    } else if (role->has_length) {
        const char *length = free_name(call, format("%s_size", name));
        PUSH(call->parameters, format("%s, int64_t %s", pointer, length));
        PUSH(call->operands, format("{.data = %s, .size = %s, .stride = 1}", name, length));
    } else {
        PUSH(call->parameters, pointer);
        PUSH(call->operands, format("{.data = %s}", name));
    }
}

// In C++ a KERNEL takes the functor itself, and hands its members to the typed call.
static void describe_cpp_call(Record *record, TypedCall *call) {
    Strings before = {0}, after = {0}, passed = {0}, *parameters = &before;
    const char *functor = free_name(call, "f");
    int at = 0;
    FOR_EACH (argument, call->entry->kernel->arguments) {
        if (argument->role == ROLE_FUNCTOR) {
            Arguments members = functor_members(call->entry->functor);
            FOR_EACH (member, members)
                PUSH(passed, format("%s.%s", functor, member->name));
            at += members.count;
            parameters = &after;
            set_text(record, "FUNCTOR_PARAMETER", members.count ? format(" %s", functor) : "");
        } else if (argument->role != ROLE_STREAM) {
            PUSH(*parameters, call->parameters.items[at]);
            PUSH(passed, call->names.items[at]);
            at++;
        }
    }
    set_strings(record, "BEFORE_FUNCTOR", "PARAMETER", before);
    set_strings(record, "AFTER_FUNCTOR", "PARAMETER", after);
    set_strings(record, "PASSED", "PARAMETER", passed);
}

static void describe_typed_call(Record *record, const Entry *entry, Type t) {
    TypedCall call = {.entry = entry};
    const char *queue = free_name(&call, "q");
    const char *count = entry->kernel ? "0" : free_name(&call, "n");
    FOR_EACH (argument, entry->arguments)
        add_parameter(&call, argument, t);
    if (entry->kernel)
        describe_cpp_call(record, &call);
    else
        PUSH(call.parameters, format("int64_t %s", count));
    set_text(record, "PARAMETERS",
             format("opgen_queue *%s%s%s", queue, call.parameters.count ? ", " : "",
                    join(call.parameters, ", ")));
    // C has no empty arrays.
    set_text(record, "OPERANDS", call.operands.count ? join(call.operands, ", ") : "{.data = 0}");
    set_text(record, "QUEUE", queue);
    set_text(record, "COUNT", count);
}

static const char *type_row(const Entry *entry, Type t) {
    Strings constants = {0};
    PUSH(constants, type_info[t].constant);
    FOR_EACH (argument, entry->arguments)
        PUSH(constants, info_of(with_t(argument->type, t))->constant);
    return join(constants, ", ");
}

static void describe_instances(Record *record, const Operator *op, const char *stem) {
    RecordList instances = set_list(record, "INSTANCES");
    for (Type t = 0; t < TYPE_COUNT; t++) {
        const Entry *entry = entry_for(op, t);
        if (!entry)
            continue;
        Record instance = new_record(&instances);
        set_text(&instance, "INSTANCE", format("%d", instances.count));
        set_text(&instance, "SYMBOL", format("%s_%s", stem, type_info[t].name));
        set_text(&instance, "TYPE", qualified_type(t));
        set_text(&instance, "TYPE_ROW", type_row(entry, t));
        describe_typed_call(&instance, entry, t);
        add_record(&instances, instance);
    }
    set_text(record, "INSTANCE_COUNT", format("%d", instances.count));
}

void describe_interface(Record *record, const Operator *op, const char *stem) {
    const Entry *first = first_entry(op);
    Strings roles = {0};
    FOR_EACH (argument, first->arguments)
        PUSH(roles, format("{\"%s\", %s}", argument->name, role_info[argument->role].constant));
    set_strings(record, "ROLES", "ROLE", roles);
    set_text(record, "ARGUMENT_COUNT", format("%d", roles.count));
    set_text(record, "KIND_CONSTANT", format("OPGEN_%s", kind_info[first->kind].name));
    bool uses_position = false, is_ordered = false;
    FOR_EACH (entry, op->entries) {
        uses_position |= needs_implicit(entry, "i");
        is_ordered |= has_clause(entry, CLAUSE_ORDERED);
    }
    set_flag(record, "USES_POSITION", uses_position);
    set_flag(record, "IS_ORDERED", is_ordered);
    describe_doc(record, op);
    describe_instances(record, op, stem);
}
