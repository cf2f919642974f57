// A KERNEL with one functor: how to unpack a call's operands, and call the user's template.
#include "emit/spelling.h"
#include "model/headers.h"
#include "model/names.h"
#include "parts.h"
#include "text/code.h"

// The user's template gets CUDA's own types for the storage formats.
static Strings cuda_headers(const Operator *pair) {
    Types used = types_of(&axis_t, pair->instances);
    FOR_EACH (entry, pair->entries)
        FOR_EACH (argument, entry->arguments)
            if (*argument->type->header)
                add_type(&used, argument->type);
    Strings headers = {0};
    FOR_EACH (type, used)
        if (*(*type)->header)
            push_if_new(&headers, (*type)->header);
    return headers;
}

void describe_pair(Record *record, const Operator *pair, const Library *library) {
    Strings included = {0};
    FOR_EACH (entry, pair->entries)
        FOR_EACH (file, entry->files)
            push_if_new(&included, include_name(library, *file));
    set_strings(record, "CUDA_HEADERS", "HEADER", cuda_headers(pair));
    set_strings(record, "INCLUDED", "HEADER", included);
    set_text(record, "FUNCTOR", first_entry(pair)->partner->name);
    set_text(record, "KERNEL_CPP_NAME", cpp_name(first_entry(pair)->origin->name));
}

static void describe_operand(Record *record, const Argument *argument, int *operand) {
    set_text(record, "STORED", stored_type(argument->type));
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
    FOR_EACH (argument, pair->origin->arguments) {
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

void describe_pair_entry(Record *record, const Entry *pair) {
    set_text(record, "KERNEL_NAME", pair->origin->name);
    set_text(record, "AT_ENTRY", line_directive(pair->place));
    describe_parameters(record, pair);
    describe_launch(record, pair->origin);
}

// In C++ a KERNEL takes the functor itself, and hands its members to the typed call.
void describe_cpp_call(Record *record, TypedCall *call) {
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
    set_strings(record, "BEFORE_FUNCTOR", "PARAMETER", before);
    set_strings(record, "AFTER_FUNCTOR", "PARAMETER", after);
    set_strings(record, "PASSED", "PARAMETER", passed);
}
