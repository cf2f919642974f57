// An entry as its kernels see it: groups of arguments, and the user's code as functions.
#include "code.h"
#include "describe.h"
#include "respell.h"
#include "scopes.h"

// Arguments that a kernel hands to the user's code together. The implicit `i` and `n` come last.
typedef struct {
    const char *name;
    RoleSet roles;
    bool has_position, has_count;
} Group;

static const Group everything = {"arguments", ~0U, true, true};
static const Group inputs = {"inputs", ONLY(ROLE_IN), true, false};
static const Group outputs = {"outputs", WRITTEN_ROLES, false, false};
static const Group constants = {"constants", CONSTANT_ROLES, false, true};

typedef struct {
    const Entry *entry;
    RecordList groups, functions;
    bool narrows_literals;
} Writer;

// The types are those of src/include/opgen/kernel/arguments.hpp.
static void add_group(Writer *writer, Group group) {
    const Entry *entry = writer->entry;
    Strings members = {0};
    FOR_EACH (argument, entry->arguments)
        if (group.roles & ONLY(argument->role))
            PUSH(members,
                 format("opgen::%s<%d, %s>", role_info[argument->role].name,
                        (int)(argument - entry->arguments.items), stored_type(argument->type)));
    if (group.has_position && needs_implicit(entry, "i"))
        PUSH(members, "opgen::position");
    if (group.has_count && needs_implicit(entry, "n"))
        PUSH(members, "opgen::count");
    Record record = new_record(&writer->groups);
    set_text(&record, "GROUP", group.name);
    set_text(&record, "MEMBERS", join(members, ", "));
    add_record(&writer->groups, record);
}

typedef struct {
    const char *result, *name;
    Span code;          // to tell which parameters are used
    const char *hidden; // names that the function's own parameters have taken, or NULL
    Strings parameters;
} Function;

static void add_parameter(Function *function, const char *type, const char *name) {
    const char *attribute = uses_outer_name(function->code, name) ? "" : "[[maybe_unused]] ";
    bool is_hidden = function->hidden && is_one_of(name, function->hidden);
    PUSH(function->parameters, is_hidden ? type : format("%s%s%s", attribute, type, name));
}

static const char *parameter_type(const Argument *argument) {
    if (argument->role == ROLE_LOOKUP)
        return format("const opgen::table<%s> ", stored_type(argument->type));
    return format(role_info[argument->role].is_written ? "%s &" : "const %s ",
                  computed_type(argument->type));
}

static void add_parameters(Function *function, const Entry *entry, Group group) {
    FOR_EACH (argument, entry->arguments)
        if (group.roles & ONLY(argument->role))
            add_parameter(function, parameter_type(argument), argument->name);
    if (group.has_position && needs_implicit(entry, "i"))
        add_parameter(function, "const i64 ", "i");
    if (group.has_count && needs_implicit(entry, "n"))
        add_parameter(function, "const i64 ", "n");
}

static void add_function(Writer *writer, const Function *function, const char *text) {
    Record record = new_record(&writer->functions);
    set_text(&record, "RESULT", function->result);
    set_text(&record, "FUNCTION", function->name);
    set_text(&record, "PARAMETERS", join(function->parameters, ", "));
    set_text(&record, "CODE", text);
    add_record(&writer->functions, record);
}

static const char *text_of(const Writer *writer, Span code, const char *opening) {
    return code_text(writer->narrows_literals ? with_narrow_literals(code) : code, opening);
}

static const char *statements(const Writer *writer, Span code) {
    return format("%s;", text_of(writer, with_rounded_outputs(writer->entry, code), ""));
}

static const char *formula(const Writer *writer, Span clause, const char *maker) {
    Formula parts = split_formula(clause);
    const char *before = text_of(writer, parts.statements, "");
    const char *values = text_of(writer, parts.values, format("return %s(", maker));
    return format("%s%s%s);", before, *before ? "\n" : "", values);
}

static const char *implied(const Writer *writer, const char *text) {
    return implied_text(writer->entry->place, text);
}

static void describe_body(Writer *writer) {
    Function body = {"void", "body", writer->entry->body, NULL, {0}};
    add_group(writer, everything);
    add_parameters(&body, writer->entry, everything);
    add_function(writer, &body, statements(writer, body.code));
}

static const char *identity_text(const Writer *writer) {
    const Entry *entry = writer->entry;
    if (!has_clause(entry, CLAUSE_STATE))
        return implied(writer, "return opgen_builtin::identity<opgen_state>();");
    Strings values = {0};
    FOR_EACH (field, entry->fields) {
        const char *opening = field == entry->fields.items ? "return opgen_make(" : "";
        PUSH(values, text_of(writer, field->identity, opening));
    }
    return format("%s);", join(values, ",\n"));
}

static void describe_identity(Writer *writer) {
    Function identity = {"opgen_state", "identity", {0}, NULL, {0}};
    add_parameters(&identity, writer->entry, constants);
    add_function(writer, &identity, identity_text(writer));
}

// `load` and `at` both see one element.
static void describe_of_element(Writer *writer, Clause clause) {
    const Entry *entry = writer->entry;
    bool is_load = clause == CLAUSE_LOAD;
    Function function = {is_load ? "opgen_state" : "i64",
                         is_load ? "load" : "at",
                         entry->clauses[clause],
                         NULL,
                         {0}};
    add_parameters(&function, entry, inputs);
    add_parameters(&function, entry, constants);
    const char *text =
        has_clause(entry, clause)
            ? formula(writer, function.code, is_load ? "opgen_make" : "opgen::to_index")
            : implied(writer, format("return %s;", first_argument(entry, ONLY(ROLE_IN))->name));
    add_function(writer, &function, text);
}

static void describe_combine(Writer *writer) {
    const Entry *entry = writer->entry;
    Function combine = {"opgen_state", "combine", {0}, NULL, {0}};
    combine.code = entry->builtin ? combine.code : entry->clauses[CLAUSE_COMBINE];
    add_parameter(&combine, "const opgen_state ", "a");
    add_parameter(&combine, "const opgen_state ", "b");
    combine.hidden = "a b";
    add_parameters(&combine, entry, constants);
    add_function(writer, &combine,
                 entry->builtin ? implied(writer, "return opgen_builtin::combine(a, b);")
                                : formula(writer, combine.code, "opgen_make"));
}

static void describe_store(Writer *writer) {
    const Entry *entry = writer->entry;
    Function store = {"void", "store", entry->clauses[CLAUSE_STORE], NULL, {0}};
    add_parameter(&store, "const opgen_state ", "acc");
    if (entry->kind == KIND_SCAN)
        add_parameters(&store, entry, inputs);
    add_parameters(&store, entry, outputs);
    add_parameters(&store, entry, constants);
    const char *output = assigned_name(entry, first_argument(entry, WRITTEN_ROLES));
    add_function(writer, &store,
                 has_clause(entry, CLAUSE_STORE) ? statements(writer, store.code)
                                                 : implied(writer, format("%s = acc;", output)));
}

static void describe_state(Record *record, const Entry *entry) {
    RecordList fields = set_list(record, "FIELDS");
    FOR_EACH (field, entry->fields) {
        Record member = new_record(&fields);
        set_text(&member, "FIELD", field->name);
        set_text(&member, "COMPUTED", computed_type(field->type));
        add_record(&fields, member);
    }
    set_flag(record, "HAS_ONE_FIELD", entry->fields.count == 1);
    set_text(record, "BUILTIN", entry->builtin ? entry->builtin : "none");
    set_flag(record, "IS_ORDERED", has_clause(entry, CLAUSE_ORDERED));
    set_flag(record, "IS_EXCLUSIVE", has_clause(entry, CLAUSE_EXCLUSIVE));
}

static void describe_clauses(Writer *writer) {
    bool is_scatter = writer->entry->kind == KIND_SCATTER;
    add_group(writer, inputs);
    add_group(writer, outputs);
    add_group(writer, constants);
    if (is_scatter)
        describe_of_element(writer, CLAUSE_AT);
    else
        describe_identity(writer);
    describe_of_element(writer, CLAUSE_LOAD);
    describe_combine(writer);
    if (!is_scatter)
        describe_store(writer);
}

void describe_entry(Record *record, const Entry *entry) {
    Writer writer = {entry, set_list(record, "GROUPS"), set_list(record, "FUNCTIONS"),
                     narrows_literals(entry)};
    set_flag(record, "NARROWS_LITERALS", writer.narrows_literals);
    if (entry->kind == KIND_MAP) {
        describe_body(&writer);
    } else {
        describe_state(record, entry);
        describe_clauses(&writer);
    }
}
