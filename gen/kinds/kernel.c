// KERNEL: a template of the user's. If KERNEL(apply, ...) takes a functor, it is no operator
// itself: crossed with each that fits, it makes apply_add, apply_mul and so on.
#include "base/diagnostic.h"
#include "kernel/parts.h"
#include "model/headers.h"
#include "rules.h"

static bool check_launch(const Entry *entry) {
    if (!has_clause(entry, CLAUSE_GRID) && !has_clause(entry, CLAUSE_BLOCK) &&
        !has_clause(entry, CLAUSE_SHARED))
        return true;
    if (first_argument(entry, ONLY(ROLE_STREAM)))
        return error_at(entry->place,
                        "a stream is for a host function, which has no grid or block");
    const char *reason = " too, to launch a __global__ function";
    return require_clause(entry, CLAUSE_GRID, reason) &&
           require_clause(entry, CLAUSE_BLOCK, reason);
}

static bool check(Entry *entry) {
    int functors = count_arguments(entry, ONLY(ROLE_FUNCTOR));
    if (functors > 1)
        return error_at(entry->place, "a KERNEL has at most one functor");
    if (functors == 0 && has_clause(entry, CLAUSE_ONLY))
        return error_at(entry->place, "only(...) chooses functors, and '%s' takes none",
                        entry->name);
    if (functors == 1 && find_axis(entry->axes, "F"))
        return error_at(entry->place, "'F' cannot name an axis: it is the functor's type");
    FOR_EACH (instance, entry->instances)
        FOR_EACH (binding, *instance)
            if (binding->value->type && opgen_is_compound(binding->value->type->class))
                return error_at(entry->place,
                                "a KERNEL cannot list %s; pass it by 'void *' or opaque(...)",
                                binding->value->type->name);
    return refuse_compounds(entry, ~0U) &&
           require_clause(entry, CLAUSE_FROM, " to name the file of its template") &&
           parse_file_names(entry, CLAUSE_FROM, &entry->files) && check_launch(entry);
}

// Without calls(...), every axis is an argument of the template.
static bool uses_axis(const Entry *entry, const Axis *axis) {
    (void)axis;
    return !has_clause(entry, CLAUSE_CALLS);
}

const Kind kernel_kind = {
    .row = &opgen_kinds[OPGEN_KERNEL],
    .roles = ONLY(ROLE_SCALAR) | ONLY(ROLE_POINTER) | ONLY(ROLE_CONST_POINTER) | ONLY(ROLE_STREAM) |
             ONLY(ROLE_FUNCTOR) | ONLY(ROLE_OPAQUE),
    .clauses = ONLY(CLAUSE_FROM) | ONLY(CLAUSE_GRID) | ONLY(CLAUSE_BLOCK) | ONLY(CLAUSE_SHARED) |
               ONLY(CLAUSE_ONLY) | ONLY(CLAUSE_CALLS),
    .suffixes = "",
    .check = check,
    .describe_entry = describe_kernel_entry,
    .parse_argument = parse_kernel_parameter,
    .cross = cross_with_functors,
    .uses_axis = uses_axis,
    .warn = warn_of_unused_types,
    .describe_operator = describe_kernel,
    .describe_call = describe_cpp_call,
};
