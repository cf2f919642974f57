// KERNEL: a template of the user's. KERNEL(apply, ...) is no operator itself: crossed with each
// functor that fits, it makes apply_add, apply_mul and so on.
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
    if (count_arguments(entry, ONLY(ROLE_FUNCTOR)) != 1)
        return error_at(entry->place, "a KERNEL needs exactly one functor, such as 'T f(T, T)'");
    if (!require_clause(entry, CLAUSE_FROM, " to name the file of its template"))
        return false;
    Span from = entry->clauses[CLAUSE_FROM];
    PUSH(entry->files, ((Header){.place = from.begin->place}));
    return parse_file_name(from, "from", &entry->files.items[0].path) && check_launch(entry);
}

const Kind kernel_kind = {
    .row = &opgen_kinds[OPGEN_KERNEL],
    .roles = ONLY(ROLE_SCALAR) | ONLY(ROLE_POINTER) | ONLY(ROLE_CONST_POINTER) | ONLY(ROLE_STREAM) |
             ONLY(ROLE_FUNCTOR),
    .clauses = ONLY(CLAUSE_FROM) | ONLY(CLAUSE_GRID) | ONLY(CLAUSE_BLOCK) | ONLY(CLAUSE_SHARED) |
               ONLY(CLAUSE_ONLY),
    .suffixes = "cu",
    .check = check,
    .describe_entry = describe_pair_entry,
    .parse_argument = parse_kernel_parameter,
    .cross = cross_with_functors,
    .warn = warn_of_unused_types,
    .describe_operator = describe_pair,
    .describe_call = describe_cpp_call,
};
