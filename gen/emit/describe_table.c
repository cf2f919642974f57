#include "describe_table.h"

#include "model/kind.h"
#include "spelling.h"

static Types row_of(const Entry *entry, Instance instance) {
    Types row = {0};
    Arguments arguments = passed_arguments(entry);
    PUSH(row, bound(&axis_t, instance));
    FOR_EACH (argument, arguments)
        PUSH(row, bound(argument->type, instance));
    return row;
}

const char *type_row(const Entry *entry, Instance instance) {
    Strings constants = {0};
    Types row = row_of(entry, instance);
    FOR_EACH (type, row)
        PUSH(constants, (*type)->constant);
    return join(constants, ", ");
}

// Each as an initialiser of its place among all the rows.
static Strings struct_places(const Operator *op, Instances typed) {
    Strings places = {0};
    FOR_EACH (instance, typed) {
        Types row = row_of(entry_for(op, *instance), *instance);
        for (int at = 0; at < row.count; at++)
            if (row.items[at]->class == OPGEN_CLASS_STRUCT)
                PUSH(places,
                     format("[%d] = &opgen_struct_%s",
                            (int)(instance - typed.items) * row.count + at, row.items[at]->c_type));
    }
    return places;
}

// Whether the types of the arrays that a call is given, which leaves out an `out`, tell this one.
static bool is_settled(const Type *axis, const Operator *op, Instances typed) {
    Map seen = {0};
    FOR_EACH (instance, typed) {
        Text given = {0};
        FOR_EACH (argument, entry_for(op, *instance)->arguments)
            if (argument->extent != OPGEN_EXTENT_NONE && argument->role != ROLE_OUT)
                append_format(&given, "%s ", bound(argument->type, *instance)->name);
        const Type *type = bound(axis, *instance), *earlier = map_get(&seen, string_of(given));
        if (earlier && earlier != type)
            return false;
        map_put(&seen, string_of(given), (void *)type);
    }
    return true;
}

// A call can name one type: the first that is open. Returns nothing if that is T, or if none is.
static Strings named_types(const Operator *op, Instances typed) {
    Strings constants = {0};
    Axes axes = first_entry(op)->axes;
    if (axes.count == 0 || !is_settled(&axis_t, op, typed))
        return constants;
    FOR_EACH (axis, axes)
        if (constants.count == 0 && !has_values(*axis) && !is_settled((*axis)->type, op, typed))
            FOR_EACH (instance, typed)
                PUSH(constants, bound((*axis)->type, *instance)->constant);
    return constants;
}

static void describe_defaults(Record *record, Arguments arguments) {
    RecordList defaults = set_list(record, "DEFAULTS");
    FOR_EACH (argument, arguments) {
        if (!argument->fallback)
            continue;
        Record item = new_record(&defaults);
        set_text(&item, "NUMBER", format("%d", (int)(argument - arguments.items)));
        set_flag(&item, "IS_INTEGER", argument->fallback->is_number);
        set_text(&item, "DEFAULT", default_in_c(argument->fallback));
        add_record(&defaults, item);
    }
}

#define NAMED(constant) [constant] = #constant
static const char *const extent_constants[] = {
    NAMED(OPGEN_EXTENT_NONE),   NAMED(OPGEN_EXTENT_ELEMENT), NAMED(OPGEN_EXTENT_ROW),
    NAMED(OPGEN_EXTENT_WHOLE),  NAMED(OPGEN_EXTENT_SINGLE),  NAMED(OPGEN_EXTENT_UNKNOWN),
    NAMED(OPGEN_EXTENT_COLUMN), NAMED(OPGEN_EXTENT_FRONT),   NAMED(OPGEN_EXTENT_SEGMENT),
    NAMED(OPGEN_EXTENT_SORTED),
};

static void describe_folds(Record *record, const Operator *op) {
    const Entry *first = first_entry(op);
    unsigned foldable = 0, folded = 0, gradients = 0, unchanged = ~0U;
    Strings likes = {0};
    FOR_EACH (argument, first->arguments) {
        int at = (int)(argument - first->arguments.items);
        const Argument *like = argument->like ? find_argument(first, argument->like) : NULL;
        PUSH(likes, like ? format("%d", (int)(like - first->arguments.items)) : "OPGEN_LIKE_NONE");
        foldable |= argument->fold ? ONLY(at) : 0;
        folded |= argument->is_folded ? ONLY(at) : 0;
        gradients |= argument->is_gradient ? ONLY(at) : 0;
        FOR_EACH (entry, op->entries)
            unchanged &= entry->arguments.items[at].is_unchanged ? ~0U : ~ONLY(at);
    }
    bool always_folds = folded || count_updated_rows(first) > 0;
    set_flag(record, "IS_FOLDABLE", foldable);
    set_flag(record, "ALWAYS_FOLDS", always_folds);
    set_flag(record, "IS_DERIVED", gradients);
    set_flag(record, "GOES_IN_CHUNKS", always_folds || gradients);
    set_flag(record, "HAS_TYPED_CALLS", !folded || gradients);
    set_text(record, "FOLDS",
             format(".foldable = %#x, .folded = %#x, .gradients = %#x, .unchanged = %#x", foldable,
                    folded, gradients, unchanged & gradients));
    set_text(record, "LIKES", join(likes, ", "));
}

// As an opgen_size.
static const char *size_in_table(Size size, Arguments passed) {
    FOR_EACH (argument, passed)
        if (size.scalar && equal(argument->name, size.scalar))
            return format("~%d", (int)(argument - passed.items));
    return size_spelling(size);
}

static void describe_sizes(Record *record, const Entry *entry, Arguments passed) {
    Strings shapes = {0};
    unsigned small = 0;
    FOR_EACH (argument, passed) {
        Strings extents = {0};
        for (int axis = 0; axis < argument->rank; axis++)
            PUSH(extents, size_in_table(argument->inner[axis], passed));
        int at = (int)(argument - passed.items);
        small |= argument->rank > 0 ? ONLY(at) : 0;
        if (argument->rank > 0)
            PUSH(shapes, format("[%d] = {%d, {%s}}", at, argument->rank, join(extents, ", ")));
    }
    set_strings(record, "INNER_SHAPES", "INNER_SHAPE", shapes);
    set_text(record, "SMALL_ARRAYS", format("%#x", small));
    set_flag(record, "HAS_FIRST", entry->has_first);
    set_text(record, "FIRST_COUNT", size_in_table(entry->first, passed));
}

void describe_table_row(Record *record, const Operator *op, Instances typed) {
    const Entry *first = first_entry(op);
    Arguments arguments = passed_arguments(first);
    Strings roles = {0}, extents = {0};
    FOR_EACH (argument, arguments) {
        PUSH(extents, extent_constants[argument->extent]);
        PUSH(roles, format("{\"%s\", %s}", argument->name, role_info[argument->role].constant));
    }
    set_strings(record, "EXTENTS", "EXTENT", extents);
    set_strings(record, "ROLES", "ROLE", roles);
    set_strings(record, "NAMED_TYPES", "TYPE", named_types(op, typed));
    set_strings(record, "STRUCT_PLACES", "PLACE", struct_places(op, typed));
    describe_defaults(record, arguments);
    describe_folds(record, op);
    describe_sizes(record, first, arguments);
    set_text(record, "ARGUMENT_COUNT", format("%d", roles.count));
    set_text(record, "CHOICE_COUNT", format("%d", count_value_axes(first)));
    set_flag(record, "HAS_CHOICES", count_value_axes(first) > 0);
    set_text(record, "KIND_CONSTANT", format("OPGEN_%s", kind_name(first)));
    bool uses_position = false, is_ordered = false, uses_row_index = false, uses_count = false;
    bool has_requirements = false, rounds = false;
    FOR_EACH (entry, op->entries) {
        has_requirements |= entry->has_requirements;
        rounds |= rounds_updates(entry);
        uses_position |= needs_implicit(entry, "i") || entry->folds_by_position;
        is_ordered |= has_clause(entry, CLAUSE_ORDERED) || entry->folds_in_order;
        uses_row_index |= entry->uses_row_index;
        uses_count |= needs_implicit(entry, "n");
    }
    set_flag(record, "USES_POSITION", uses_position);
    set_flag(record, "IS_ORDERED", is_ordered);
    set_flag(record, "USES_ROW_INDEX", uses_row_index);
    set_flag(record, "USES_COUNT", uses_count);
    set_strings(record, "REQUIREMENTS", "MESSAGE",
                has_requirements ? *first->messages : (Strings){0});
    set_flag(record, "ROUNDS_UPDATES", rounds);
    set_flag(record, "WIDENS", promoted_axis(first));
    set_flag(record, "IS_RAGGED", offsets_of(first) >= 0);
    set_text(record, "OFFSETS_ARGUMENT", format("%d", offsets_of(first)));
    set_flag(record, "HAS_BACKWARD", op->backward);
    if (op->backward)
        set_text(record, "BACKWARD", op->backward);
}
