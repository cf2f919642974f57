#include "describe_interface.h"

#include "describe_axes.h"
#include "describe_table.h"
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

static const char *values_line(const Operator *op, const Axis *axis) {
    Strings values = {0};
    Map seen = {0};
    FOR_EACH (instance, op->instances) {
        const Value *value = value_in(*instance, axis->name);
        if (!map_get(&seen, value->key))
            PUSH(values, value_spelling(value));
        map_put(&seen, value->key, &seen);
    }
    return format("%s is one of: %s", axis->name, join(values, ", "));
}

void describe_doc(Record *record, const Operator *op) {
    Strings lines = doc_lines(op);
    FOR_EACH (axis, first_entry(op)->axes)
        if (has_values(*axis))
            PUSH(lines, values_line(op, *axis));
    Text comment = {0}, plain = {0};
    FOR_EACH (line, lines) {
        append_format(&comment, "%s\n", as_comment(*line));
        append_format(&plain, "%s%s", line == lines.items ? "" : "\n", *line);
    }
    set_text(record, "DOC_COMMENT", string_of(comment));
    set_text(record, "DOC_STRING", c_string_literal(string_of(plain)));
}

const char *free_name(TypedCall *call, const char *name) {
    while (find_argument(call->entry, name) || find_axis(call->entry->axes, name) ||
           map_get(&call->added_names, name))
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
    if (argument->role == ROLE_OPAQUE) { // whose size is taken on trust
        PUSH(call->parameters, pointer);
        PUSH(call->operands, format("{.data = %s, .size = -1}", name));
    } else if (argument->extent == OPGEN_EXTENT_NONE) {
        PUSH(call->parameters, format("%s %s", c_scalar(type), name));
        PUSH(call->operands, scalar_operand(type, name));
    } else if (argument->extent == OPGEN_EXTENT_WHOLE) {
        const char *length = free_name(call, format("%s_size", name));
        PUSH(call->parameters, format("%s, int64_t %s", pointer, length));
        PUSH(call->operands, format("{.data = %s, .size = %s, .stride = 1}", name, length));
    } else {
        bool has_stride = argument->extent == OPGEN_EXTENT_SEGMENT;
        PUSH(call->parameters, pointer);
        PUSH(call->operands, format("{.data = %s%s}", name, has_stride ? ", .stride = 1" : ""));
    }
}

// Of the parameters with which it ends.
static Strings count_names(TypedCall *call) {
    unsigned traits = call->entry->kind->row->traits;
    Strings names = {0};
    if (traits & OPGEN_MAPS_ROWS && offsets_of(call->entry) < 0)
        PUSH(names, free_name(call, "rows"));
    if (!(traits & OPGEN_IS_OPAQUE))
        PUSH(names, free_name(call, "n"));
    return names;
}

static void describe_typed_call(Record *record, const Entry *entry, Instance instance) {
    TypedCall call = {.entry = entry};
    const char *queue = free_name(&call, "q");
    Strings counts = count_names(&call);
    Arguments arguments = passed_arguments(entry);
    FOR_EACH (argument, arguments)
        add_parameter(&call, argument, instance);
    if (entry->kind->describe_call)
        entry->kind->describe_call(record, &call);
    FOR_EACH (name, counts)
        PUSH(call.parameters, format("int64_t %s", *name));
    set_text(record, "PARAMETERS",
             format("opgen_queue *%s%s%s", queue, call.parameters.count ? ", " : "",
                    join(call.parameters, ", ")));
    // C has no empty arrays.
    set_text(record, "OPERANDS", call.operands.count ? join(call.operands, ", ") : "{.data = 0}");
    set_text(record, "QUEUE", queue);
    set_text(record, "COUNT", counts.count ? join(counts, ", ") : "0");
}

Instances with_the_types_of(const Instance *first, Instances all) {
    Instances alike = {(Instance *)first, 0};
    while (first + alike.count < all.items + all.count &&
           have_same_types(*first, first[alike.count]))
        alike.count++;
    return alike;
}

static void describe_types(Record *record, Instance instance) {
    set_text(record, "T_TYPE", qualified_type(bound(&axis_t, instance)));
    RecordList types = set_list(record, "FURTHER_TYPES");
    FOR_EACH (binding, instance) {
        if (binding->axis == &t_axis || has_values(binding->axis))
            continue;
        Record item = new_record(&types);
        set_text(&item, "AXIS", binding->axis->name);
        set_text(&item, "TYPE", qualified_type(binding->value->type));
        add_record(&types, item);
    }
}

static void describe_instance(Record *record, const Operator *op, Instances cases,
                              const char *stem) {
    Instance first = cases.items[0];
    const Entry *entry = entry_for(op, first);
    set_text(record, "SYMBOL", format("%s_%s", stem, types_name(first, "_")));
    set_text(record, "TYPE", template_arguments(first));
    set_text(record, "TYPE_ROW", type_row(entry, first));
    if (entry->axes.count > 0) {
        set_text(record, "CASE_COUNT", format("%d", cases.count));
        describe_types(record, first);
        describe_cases(record, "CASES", cases);
    }
    describe_typed_call(record, entry, first);
}

Instances typed_instances(const Operator *op) {
    Instances typed = {0};
    FOR_EACH (instance, op->instances)
        if (instance == op->instances.items || !have_same_types(instance[-1], *instance))
            PUSH(typed, *instance);
    return typed;
}

void describe_interface(Record *record, const Operator *op, const char *stem) {
    RecordList instances = set_list(record, "INSTANCES");
    for (int at = 0; at < op->instances.count;) {
        Instances cases = with_the_types_of(&op->instances.items[at], op->instances);
        Record member = new_record(&instances);
        set_text(&member, "INSTANCE", format("%d", instances.count));
        describe_instance(&member, op, cases, stem);
        add_record(&instances, member);
        at += cases.count;
    }
    set_text(record, "INSTANCE_COUNT", format("%d", instances.count));
    describe_table_row(record, op, typed_instances(op));
    describe_doc(record, op);
}
