// A KERNEL with one functor: how to unpack a call's operands, and call the user's template.
#include "code.h"
#include "describe.h"
#include "functor.h"
#include "headers.h"
#include "names.h"

// The user's template gets CUDA's own types for the storage formats.
static const char *const cuda_headers[TYPE_COUNT] = {
    [TYPE_F16] = "cuda_fp16.h",
    [TYPE_BF16] = "cuda_bf16.h",
    [TYPE_F8E4M3] = "cuda_fp8.h",
    [TYPE_F8E5M2] = "cuda_fp8.h",
};

void describe_pair(Record *record, const Operator *pair, const Library *library) {
    TypeSet used = pair->types;
    Strings included = {0}, headers = {0};
    FOR_EACH (entry, pair->entries) {
        push_if_new(&included, include_name(library, entry->kernel->from));
        FOR_EACH (argument, entry->arguments)
            used |= ONLY(argument->type);
    }
    for (Type type = 0; type < TYPE_COUNT; type++)
        if (has_type(used, type) && cuda_headers[type])
            push_if_new(&headers, cuda_headers[type]);
    set_strings(record, "CUDA_HEADERS", "HEADER", headers);
    set_strings(record, "INCLUDED", "HEADER", included);
    set_text(record, "FUNCTOR", first_entry(pair)->functor->name);
    set_text(record, "KERNEL_CPP_NAME", cpp_name(first_entry(pair)->kernel->name));
}

static const char *functor_value(const Entry *pair, int *operand) {
    Arguments members = functor_members(pair->functor);
    Strings values = {0};
    FOR_EACH (member, members)
        PUSH(values, format("opgen_given.scalar<%s>(%d)", stored_type(member->type), (*operand)++));
    return format("opgen_functor{%s}", join(values, ", "));
}

static const char *argument_value(const Entry *pair, const Argument *argument, int *operand) {
    if (argument->role == ROLE_STREAM)
        return "opgen_given.stream()";
    if (argument->role == ROLE_FUNCTOR)
        return functor_value(pair, operand);
    return format("opgen_given.%s<%s%s>(%d)", argument->role == ROLE_SCALAR ? "stored" : "pointer",
                  argument->role == ROLE_CONST_POINTER ? "const " : "", stored_type(argument->type),
                  (*operand)++);
}

static const char *launch_clause(const Entry *kernel, Clause clause) {
    if (!has_clause(kernel, clause))
        return implied_text(kernel->place, "opgen::gpu::extent(0)");
    return format("%s)", code_text(kernel->clauses[clause], "opgen::gpu::extent("));
}

void describe_kernel(Record *record, const Entry *pair) {
    const Entry *kernel = pair->kernel;
    RecordList parameters = set_list(record, "KERNEL_PARAMETERS");
    int operand = 0;
    FOR_EACH (argument, kernel->arguments) {
        Record member = new_record(&parameters);
        set_text(&member, "ARGUMENT", argument->name);
        set_text(&member, "VALUE", argument_value(pair, argument, &operand));
        add_record(&parameters, member);
    }
    set_text(record, "KERNEL_NAME", kernel->name);
    set_text(record, "AT_ENTRY", line_directive(kernel->place));
    set_flag(record, "IS_GLOBAL", has_clause(kernel, CLAUSE_GRID));
    set_text(record, "GRID", launch_clause(kernel, CLAUSE_GRID));
    set_text(record, "BLOCK", launch_clause(kernel, CLAUSE_BLOCK));
    set_text(record, "SHARED", launch_clause(kernel, CLAUSE_SHARED));
}
