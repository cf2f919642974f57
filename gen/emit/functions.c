#include "functions.h"

#include "model/kind.h"
#include "rewrite.h"
#include "spelling.h"
#include "text/scopes.h"

const Group all_arguments = {"arguments", ~0U, .has_position = true, .has_count = true};
const Group inputs = {"inputs", ONLY(ROLE_IN), .has_position = true};
const Group outputs = {"outputs", .roles = WRITTEN_ROLES};
const Group constants = {"constants", CONSTANT_ROLES, .has_count = true};
static const Group passed = {"passed", ~0U, .has_only_arguments = true};

// A group's member, or a function's parameter.
typedef struct {
    const char *name, *role;
    const Type *type; // NULL if it is no argument
    int index;
    bool is_written, is_wanted, is_widened;
    const char *argument;   // whose value it is given, if that is not `name`
    const Argument *source; // or NULL
} Member;

typedef LIST(Member) Members;

// Kernels take an `inout row` as two arguments: see src/plan/rewrite.c.
static int index_as_written(const Entry *entry, const Argument *argument) {
    int index = (int)(argument - entry->arguments.items), added = passed_arguments(entry).count;
    for (const Argument *earlier = entry->arguments.items; earlier < argument; earlier++)
        added += is_updated_row(earlier);
    return is_updated_row(argument) ? added : index;
}

static bool belongs(const Argument *argument, const Group *group) {
    return group->roles & ONLY(argument->role) &&
           (!group->extent || group->extent == argument->extent);
}

static void add_arguments(Members *members, const Entry *entry, const Group *group) {
    FOR_EACH (argument, entry->arguments) {
        const RoleInfo *role = &role_info[argument->role];
        int index = (int)(argument - entry->arguments.items);
        bool is_widened =
            argument->role == ROLE_TARGET && rounds_updates(entry) && !group->is_as_stored;
        if (belongs(argument, group) && is_updated_row(argument))
            PUSH(*members, ((Member){format("opgen_old_%s", argument->name), "in", argument->type,
                                     index, .argument = argument->name, .source = argument}));
        else if (belongs(argument, group))
            PUSH(*members,
                 ((Member){argument->name, role->name, argument->type, index, role->is_written,
                           argument->is_wanted, is_widened, NULL, argument}));
    }
    FOR_EACH (argument, entry->arguments)
        if (belongs(argument, group) && is_updated_row(argument))
            PUSH(*members,
                 ((Member){argument->name, "out", argument->type, index_as_written(entry, argument),
                           .is_written = true, .source = argument}));
}

static void add_members(Members *members, const Entry *entry, const Group *group) {
    add_arguments(members, entry, group);
    if (group->has_only_arguments)
        return;
    if (group->has_position && needs_implicit(entry, "i"))
        PUSH(*members, ((Member){.name = "i", .role = "position"}));
    if (group->has_count && needs_implicit(entry, "n"))
        PUSH(*members, ((Member){.name = "n", .role = "count"}));
    if (group->extent || !(group->roles & ONLY(ROLE_SCALAR)))
        return;
    if (sized_target(entry))
        PUSH(*members, ((Member){.name = sized_target(entry)->name, .role = "target_size"}));
    if (entry->has_requirements)
        PUSH(*members, ((Member){.name = REQUIRE, .role = "requirements"}));
}

void describe_extents(Record *record, const Argument *argument) {
    const char *extents = "";
    for (int axis = 0; argument && axis < argument->rank; axis++)
        extents = format("%s, %s", extents, size_spelling(argument->inner[axis]));
    set_flag(record, "IS_SMALL", *extents);
    if (*extents) {
        set_text(record, "SMALL_EXTENTS", extents);
        set_text(record, "BRACKETS", brackets_of(argument));
    }
}

static Record member_record(const RecordList *list, const Member *member) {
    Record record = new_record(list);
    set_word(&record, "ROLE", member->role);
    set_word(&record, "NUMBER", format("%d", member->index));
    set_flag(&record, "IS_ARGUMENT", member->type);
    describe_extents(&record, member->source);
    if (member->type)
        set_text(&record, "STORED",
                 (member->is_widened ? computed_type : stored_type)(member->type));
    return record;
}

static void describe_group(RecordList *groups, const Entry *entry, const Group *group) {
    Members members = {0};
    add_members(&members, entry, group);
    Record record = new_record(groups);
    set_word(&record, "GROUP", group->name);
    RecordList list = set_list(&record, "MEMBERS");
    FOR_EACH (member, members)
        add_record(&list, member_record(&list, member));
    add_record(groups, record);
}

void describe_groups(Record *record, const Entry *entry, Groups groups) {
    RecordList list = set_list(record, "GROUPS");
    for (const Group **group = groups.items; *group; group++)
        describe_group(&list, entry, *group);
    if (entry->kind->row->traits & OPGEN_SPECIALIZES)
        describe_group(&list, entry, &passed);
}

void describe_folded(Record *record, const Entry *entry) {
    RecordList list = set_list(record, "FOLDED");
    FOR_EACH (argument, entry->arguments) {
        if (!argument->fold)
            continue;
        Record item = new_record(&list);
        set_text(&item, "NUMBER", format("%d", index_as_written(entry, argument)));
        set_text(&item, "STORED", stored_type(argument->type));
        set_word(&item, "BUILTIN", argument->fold);
        add_record(&list, item);
    }
}

static Members parameters_of(const Entry *entry, Function function) {
    Members parameters = {0};
    Strings states = split_words(function.states);
    FOR_EACH (state, states)
        PUSH(parameters,
             ((Member){.name = *state, .role = equal(*state, "acc") ? "total" : "state"}));
    for (const Group **group = function.groups.items; *group; group++)
        add_members(&parameters, entry, *group);
    return parameters;
}

static void describe_type(Record *record, const Entry *entry, const Member *parameter) {
    bool has_slopes = parameter->is_wanted || parameter->is_written;
    set_text(record, "COMPUTED",
             has_slopes ? type_in_code(entry, parameter->type) : computed_type(parameter->type));
    if (parameter->is_wanted)
        set_text(record, "DIRECTION",
                 format("%d", direction_of(entry, &entry->arguments.items[parameter->index])));
}

static void describe_parameters(Record *record, const Entry *entry, Function function) {
    Members parameters = parameters_of(entry, function);
    RecordList list = set_list(record, "PARAMETERS");
    FOR_EACH (parameter, parameters) {
        bool is_hidden = parameter->type && is_one_of(parameter->name, function.states);
        Record item = member_record(&list, parameter);
        set_text(&item, "PARAMETER", is_hidden ? "" : parameter->name);
        set_text(&item, "ARGUMENT", parameter->argument ? parameter->argument : parameter->name);
        set_flag(&item, "IS_UNUSED",
                 !is_hidden && !uses_outer_name(function.code, parameter->name));
        set_flag(&item, "IS_WRITTEN", parameter->is_written);
        set_flag(&item, "IS_WANTED", parameter->is_wanted);
        if (parameter->type)
            describe_type(&item, entry, parameter);
        add_record(&list, item);
    }
}

static Code rewritten(const Entry *entry, Span code) {
    code = entry->is_primal ? with_plain_traits(entry, code) : code;
    return code_of(narrows_literals(entry) ? with_narrow_literals(code) : code);
}

void set_code(Record *record, const Entry *entry, Span code) {
    Code text = code.begin ? rewritten(entry, code) : (Code){implied_start(entry->place), ""};
    set_text(record, "AT", text.start);
    set_text(record, "CODE", text.text);
}

static void describe_function(Record *record, const Entry *entry, Function function,
                              Formula parts) {
    RecordList one = set_list(record, function.field);
    Record item = new_record(&one);
    describe_parameters(&item, entry, function);
    set_flag(&item, "IS_GIVEN", function.code.begin);
    Code before = length_of(parts.statements) ? rewritten(entry, parts.statements) : (Code){0};
    set_text(&item, "BEFORE", before.text ? format("%s%s\n", before.start, before.text) : "");
    set_code(&item, entry, parts.values);
    add_record(&one, item);
}

void describe_statements(Record *record, const Entry *entry, Function function) {
    Span code = function.code.begin ? with_rounded_outputs(entry, function.code) : function.code;
    describe_function(record, entry, function, (Formula){.values = code});
}

void describe_formula(Record *record, const Entry *entry, Function function) {
    describe_function(record, entry, function, split_formula(function.code));
}
