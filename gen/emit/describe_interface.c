#include "describe_interface.h"

#include "model/kind.h"
#include "model/names.h"
#include "spelling.h"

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

const char *free_name(TypedCall *call, const char *name) {
    while (find_argument(call->entry, name) || map_get(&call->added_names, name))
        name = format("%s_", name);
    map_put(&call->added_names, name, call);
    return name;
}

static void add_parameter(TypedCall *call, const Argument *argument, Instance instance) {
    const Type *type = bound(argument->type, instance);
    const RoleInfo *role = &role_info[argument->role];
    const char *name =
        is_reserved_in_c(argument->name) ? free_name(call, argument->name) : argument->name;
    const char *pointer =
        format("%s%s *%s", role->is_written ? "" : "const ", c_element(type), name);
    PUSH(call->names, name);
    if (argument->extent == OPGEN_EXTENT_NONE) {
        PUSH(call->parameters, format("%s %s", c_scalar(type), name));
        PUSH(call->operands, format("{.%s = %s}", operand_member(type), name));
    } else if (argument->extent == OPGEN_EXTENT_WHOLE) {
        const char *length = free_name(call, format("%s_size", name));
        PUSH(call->parameters, format("%s, int64_t %s", pointer, length));
        PUSH(call->operands, format("{.data = %s, .size = %s, .stride = 1}", name, length));
    } else {
        PUSH(call->parameters, pointer);
        PUSH(call->operands, format("{.data = %s}", name));
    }
}

static void describe_typed_call(Record *record, const Entry *entry, Instance instance) {
    TypedCall call = {.entry = entry};
    const char *queue = free_name(&call, "q");
    bool has_count = !(entry->kind->row->traits & OPGEN_IS_OPAQUE);
    const char *count = has_count ? free_name(&call, "n") : "0";
    FOR_EACH (argument, entry->arguments)
        add_parameter(&call, argument, instance);
    if (entry->kind->describe_call)
        entry->kind->describe_call(record, &call);
    if (has_count)
        PUSH(call.parameters, format("int64_t %s", count));
    set_text(record, "PARAMETERS",
             format("opgen_queue *%s%s%s", queue, call.parameters.count ? ", " : "",
                    join(call.parameters, ", ")));
    // C has no empty arrays.
    set_text(record, "OPERANDS", call.operands.count ? join(call.operands, ", ") : "{.data = 0}");
    set_text(record, "QUEUE", queue);
    set_text(record, "COUNT", count);
}

static const char *type_row(const Entry *entry, Instance instance) {
    Strings constants = {0};
    PUSH(constants, bound(&axis_t, instance)->constant);
    FOR_EACH (argument, entry->arguments)
        PUSH(constants, bound(argument->type, instance)->constant);
    return join(constants, ", ");
}

static const char *template_arguments(Instance instance) {
    Strings types = {0};
    FOR_EACH (binding, instance)
        PUSH(types, qualified_type(binding->type));
    return join(types, ", ");
}

static void describe_instances(Record *record, const Operator *op, const char *stem) {
    RecordList instances = set_list(record, "INSTANCES");
    FOR_EACH (instance, op->instances) {
        const Entry *entry = entry_for(op, *instance);
        Record member = new_record(&instances);
        set_text(&member, "INSTANCE", format("%d", instances.count));
        set_text(&member, "SYMBOL", format("%s_%s", stem, instance_name(*instance, "_")));
        set_text(&member, "TYPE", template_arguments(*instance));
        set_text(&member, "TYPE_ROW", type_row(entry, *instance));
        describe_typed_call(&member, entry, *instance);
        add_record(&instances, member);
    }
    set_text(record, "INSTANCE_COUNT", format("%d", instances.count));
}

#define NAMED(constant) [constant] = #constant
static const char *const extent_constants[] = {
    NAMED(OPGEN_EXTENT_NONE),  NAMED(OPGEN_EXTENT_ELEMENT), NAMED(OPGEN_EXTENT_ROW),
    NAMED(OPGEN_EXTENT_WHOLE), NAMED(OPGEN_EXTENT_SINGLE),  NAMED(OPGEN_EXTENT_UNKNOWN),
};

void describe_interface(Record *record, const Operator *op, const char *stem) {
    const Entry *first = first_entry(op);
    Strings roles = {0}, extents = {0};
    FOR_EACH (argument, first->arguments) {
        PUSH(extents, extent_constants[argument->extent]);
        PUSH(roles, format("{\"%s\", %s}", argument->name, role_info[argument->role].constant));
    }
    set_strings(record, "EXTENTS", "EXTENT", extents);
    set_strings(record, "ROLES", "ROLE", roles);
    set_text(record, "ARGUMENT_COUNT", format("%d", roles.count));
    set_text(record, "KIND_CONSTANT", format("OPGEN_%s", kind_name(first)));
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
