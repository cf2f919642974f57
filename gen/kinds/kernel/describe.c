// A KERNEL, with its functor if it takes one: how to unpack a call's operands, and call the
// template.
#include "emit/spelling.h"
#include "model/names.h"
#include "parts.h"
#include "text/code.h"
#include "text/survey.h"

// The entry as it stands in the list.
static const Entry *listed(const Entry *entry) {
    return entry->origin ? entry->origin : entry;
}

static void add_header_of(Strings *headers, const Type *type) {
    if (type && *type->header)
        push_if_new(headers, type->header);
}

// The user's template gets CUDA's own types for the storage formats.
static Strings cuda_headers(const Operator *op) {
    Strings headers = {0};
    FOR_EACH (instance, op->instances)
        FOR_EACH (binding, *instance)
            add_header_of(&headers, binding->value->type);
    FOR_EACH (entry, op->entries)
        FOR_EACH (argument, entry->arguments)
            add_header_of(&headers, argument->type);
    return headers;
}

void describe_kernel(Record *record, const Operator *op) {
    const Entry *first = first_entry(op);
    set_strings(record, "CUDA_HEADERS", "HEADER", cuda_headers(op));
    set_flag(record, "TAKES_FUNCTOR", first->partner);
    set_text(record, "FUNCTOR", first->partner ? first->partner->name : "");
    set_text(record, "KERNEL_CPP_NAME", cpp_name(listed(first)->name));
}

static void describe_operand(Record *record, const Argument *argument, int *operand) {
    set_text(record, "STORED", stored_type(argument->type));
    set_text(record, "SPELT_TYPE", from_global_scope(argument->spelt_type));
    set_text(record, "OPERAND", format("%d", (*operand)++));
}

static void describe_members(Record *record, const Functor *functor, int *operand) {
    RecordList members = set_list(record, "MEMBERS");
    FOR_EACH (held, functor->members) {
        Record member = new_record(&members);
        describe_operand(&member, held, operand);
        add_record(&members, member);
    }
}

static void describe_parameters(Record *record, const Entry *pair) {
    RecordList parameters = set_list(record, "KERNEL_PARAMETERS");
    int operand = 0;
    FOR_EACH (argument, listed(pair)->arguments) {
        Record parameter = new_record(&parameters);
        set_text(&parameter, "ARGUMENT", argument->name);
        set_word(&parameter, "ROLE", role_info[argument->role].name);
        if (argument->role == ROLE_FUNCTOR)
            describe_members(&parameter, pair->partner->functor, &operand);
        else if (argument->role != ROLE_STREAM)
            describe_operand(&parameter, argument, &operand);
        add_record(&parameters, parameter);
    }
}

static void describe_launch(Record *record, const Entry *kernel) {
    RecordList sizes = set_list(record, "LAUNCH_SIZES");
    for (Clause clause = CLAUSE_GRID; has_clause(kernel, CLAUSE_GRID) && clause <= CLAUSE_SHARED;
         clause++) {
        Code code = has_clause(kernel, clause) ? code_of(kernel->clauses[clause])
                                               : (Code){implied_start(kernel->place), "0"};
        Record size = new_record(&sizes);
        set_text(&size, "AT", code.start);
        set_text(&size, "CODE", code.text);
        add_record(&sizes, size);
    }
}

// With no functor and no axis, it may be no template at all.
static bool is_plain_function(const Entry *entry) {
    FOR_EACH (file, entry->files)
        if (!entry->partner && entry->axes.count == 0 &&
            has_plain_function(read_code(file->file), entry->name))
            return true;
    return false;
}

void describe_kernel_entry(Record *record, const Entry *entry) {
    const Entry *kernel = listed(entry);
    const char *called = has_clause(kernel, CLAUSE_CALLS)
                             ? spelling_of(kernel->clauses[CLAUSE_CALLS])
                             : kernel->name;
    set_text(record, "CALLED", format("%s%s", *called == ':' ? "" : "::", called));
    set_flag(record, "IS_SPELT_OUT", has_clause(kernel, CLAUSE_CALLS) || is_plain_function(entry));
    describe_parameters(record, entry);
    describe_launch(record, kernel);
}

// In C++ a KERNEL takes the functor itself, and hands its members to the typed call.
void describe_cpp_call(Record *record, TypedCall *call) {
    if (!call->entry->origin)
        return;
    Strings before = {0}, after = {0}, passed = {0}, *parameters = &before;
    const char *functor = free_name(call, "f");
    int at = 0;
    FOR_EACH (argument, call->entry->origin->arguments) {
        if (argument->role == ROLE_FUNCTOR) {
            Arguments members = call->entry->partner->functor->members;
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
    for (; at < call->names.count; at++) { // the value axes
        PUSH(after, call->parameters.items[at]);
        PUSH(passed, call->names.items[at]);
    }
    set_strings(record, "BEFORE_FUNCTOR", "PARAMETER", before);
    set_strings(record, "AFTER_FUNCTOR", "PARAMETER", after);
    set_strings(record, "PASSED", "PARAMETER", passed);
}
