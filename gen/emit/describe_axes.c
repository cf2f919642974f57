#include "describe_axes.h"

#include "spelling.h"
#include "text/directives.h"

static void describe_axis(Record *record, const Axis *axis) {
    set_text(record, "AXIS", axis->name);
    set_flag(record, "HAS_VALUES", has_values(axis));
    if (has_values(axis))
        set_text(record, "DECLARED", from_global_scope(axis->declared));
}

void describe_axes(Record *record, const Entry *entry) {
    RecordList axes = set_list(record, "AXES");
    FOR_EACH (axis, entry->axes) {
        Record item = new_record(&axes);
        describe_axis(&item, *axis);
        add_record(&axes, item);
    }
}

const char *argument_for(const Value *value) {
    if (value->type)
        return qualified_type(value->type);
    return format(length_of(value->words) > 1 && value->is_number ? "(%s)" : "%s",
                  from_global_scope(value->words));
}

const char *template_arguments(Instance instance) {
    Strings arguments = {0};
    FOR_EACH (binding, instance)
        PUSH(arguments, argument_for(binding->value));
    return join(arguments, ", ");
}

static void describe_bindings(Record *record, Instance instance) {
    RecordList bindings = set_list(record, "BINDINGS");
    FOR_EACH (binding, instance) {
        Record item = new_record(&bindings);
        describe_axis(&item, binding->axis);
        set_text(&item, "VALUE", argument_for(binding->value));
        set_text(&item, "SPELLING", c_string_literal(value_spelling(binding->value)));
        add_record(&bindings, item);
    }
}

void describe_cases(Record *record, const char *field, Instances instances) {
    RecordList cases = set_list(record, field);
    FOR_EACH (instance, instances) {
        Record item = new_record(&cases);
        set_text(&item, "TYPE", template_arguments(*instance));
        describe_bindings(&item, *instance);
        add_record(&cases, item);
    }
}
