// An operator as C sees it: documentation, typed calls and rows of the table.
#include "describe.h"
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
    Text parameters;
    Strings operands;
} TypedCall;

// A name for a parameter that opgen adds or must respell, different from all the others.
static const char *free_name(TypedCall *call, const char *name) {
    while (find_argument(call->entry, name) || map_get(&call->added_names, name))
        name = format("%s_", name);
    map_put(&call->added_names, name, call);
    return name;
}

static void add_parameter(TypedCall *call, const Argument *argument, Type t) {
    const TypeInfo *type = &type_info[with_t(argument->type, t)];
    const RoleInfo *role = &role_info[argument->role];
    const char *name = argument->name;
    if (is_reserved_in_c(name))
        name = free_name(call, name);
    if (argument->role == ROLE_SCALAR) {
        append_format(&call->parameters, ", %s %s", type->c_scalar, name);
        PUSH(call->operands, format("{.%s = %s}", type->field, name));
        return;
    }
    append_format(&call->parameters, ", %s%s *%s", role->is_written ? "" : "const ",
                  type->c_element, name);
    const char *length = role->has_length ? free_name(call, format("%s_size", name)) : NULL;
    if (length)
        append_format(&call->parameters, ", int64_t %s", length);
    PUSH(call->operands,
         length ? format("{.data = %s, .size = %s}", name, length) : format("{.data = %s}", name));
}

static void describe_typed_call(Record *record, const Entry *entry, Type t) {
    TypedCall call = {.entry = entry};
    const char *queue = free_name(&call, "q");
    const char *count = free_name(&call, "n");
    append_format(&call.parameters, "opgen_queue *%s", queue);
    FOR_EACH (argument, entry->arguments)
        add_parameter(&call, argument, t);
    append_format(&call.parameters, ", int64_t %s", count);
    if (call.operands.count == 0)
        PUSH(call.operands, "{.data = 0}"); // C has no empty arrays
    set_text(record, "PARAMETERS", call.parameters.data);
    set_text(record, "OPERANDS", join(call.operands, ", "));
    set_text(record, "QUEUE", queue);
    set_text(record, "COUNT", count);
}

static const char *type_row(const Entry *entry, Type t) {
    Strings constants = {0};
    PUSH(constants, type_info[t].constant);
    FOR_EACH (argument, entry->arguments)
        PUSH(constants, type_info[with_t(argument->type, t)].constant);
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
    describe_doc(record, op);
    describe_instances(record, op, stem);
}
