#include "check.h"

#include "diagnostic.h"
#include "functor.h"
#include "names.h"

static const char *where(const Entry *entry) {
    return spelt_place(entry->place);
}

static bool same_roles(const Entry *a, const Entry *b) {
    if (a->arguments.count != b->arguments.count)
        return false;
    for (int at = 0; at < a->arguments.count; at++)
        if (a->arguments.items[at].role != b->arguments.items[at].role)
            return false;
    return true;
}

static bool may_join(const Operator *op, const Entry *entry) {
    const Entry *first = first_entry(op);
    if (entry->kind != first->kind)
        return error_at(entry->place, "'%s' is already a %s, at %s", op->name,
                        kind_info[first->kind].name, where(first));
    if (entry->types & op->types) {
        Type shared = first_type(entry->types & op->types);
        return error_at(entry->place, "'%s' already has an entry for %s, at %s", op->name,
                        type_info[shared].name, where(entry_for(op, shared)));
    }
    if (!same_roles(entry, first))
        return error_at(entry->place, "the arguments of '%s' have other roles at %s", op->name,
                        where(first));
    return true;
}

static Operators group_by_name(Entries entries) {
    Operators operators = {allocate(entries.count * sizeof(Operator)), 0};
    Map by_name = {0};
    FOR_EACH (entry, entries) {
        Operator *op = map_get(&by_name, entry->name);
        if (op && !may_join(op, entry))
            continue;
        if (!op) {
            op = &operators.items[operators.count++];
            *op = (Operator){.name = entry->name, .cpp_name = cpp_name(entry->name)};
            map_put(&by_name, entry->name, op);
        }
        op->types |= entry->types;
        PUSH(op->entries, *entry);
    }
    return operators;
}

static const char *described(const Operator *op) {
    const Entry *entry = first_entry(op);
    return entry->kernel ? format("'%s' with '%s'", entry->kernel->name, entry->functor->name)
                         : format("'%s'", op->name);
}

static bool claim_name(Map *owners, const char *language, const char *name, const Operator *op) {
    const char *key = format("%s %s", language, name);
    const Operator *owner = map_get(owners, key);
    if (owner)
        return error_at(first_entry(op)->place, "%s and %s, at %s, would both be '%s' in %s",
                        described(op), described(owner), where(first_entry(owner)), name, language);
    map_put(owners, key, (void *)op);
    return true;
}

// `and` and `and_` are one name in C++, as are `lambda` and `lambda_` in Python.
static bool claim_names(Map *owners, const Operator *op) {
    return claim_name(owners, "C", op->name, op) && claim_name(owners, "C++", op->cpp_name, op) &&
           claim_name(owners, "Python", python_name(op->name), op);
}

// KERNEL(apply, ...) is no operator itself. Its operators are apply_add, apply_mul and so on.
static Operators instantiate(const Operator *kernel, Operators listed) {
    Entries pairs = {0};
    FOR_EACH (entry, kernel->entries)
        cross_with_functors(entry, listed, &pairs);
    return group_by_name(pairs);
}

static bool add_operators(Operators *made, Operators pairs, Map *owners) {
    if (made->count + pairs.count > MAX_OPERATORS)
        return error_at(first_entry(pairs.items)->place,
                        "with this KERNEL there are more than %d operators", MAX_OPERATORS);
    FOR_EACH (pair, pairs)
        if (claim_names(owners, pair))
            PUSH(*made, *pair);
    return true;
}

static bool check_counts(Entries entries) {
    if (entries.count > MAX_OPERATORS)
        return error_at(entries.items[MAX_OPERATORS].place, "a list has at most %d entries",
                        MAX_OPERATORS);
    int kernels = 0;
    FOR_EACH (entry, entries)
        if (entry->kind == KIND_KERNEL && ++kernels > MAX_KERNELS)
            return error_at(entry->place, "a list has at most %d KERNEL entries", MAX_KERNELS);
    return true;
}

static bool check_instances(Operators operators) {
    int instances = 0;
    FOR_EACH (op, operators) {
        instances += __builtin_popcount(op->types);
        if (instances > MAX_INSTANCES)
            return error_at(first_entry(op)->place,
                            "the operators have more than %d types between them", MAX_INSTANCES);
    }
    return true;
}

Operators make_operators(Entries entries) {
    Operators made = {0};
    if (!check_counts(entries))
        return made;
    Operators listed = group_by_name(entries);
    Map owners = {0};
    FOR_EACH (op, listed)
        if (claim_names(&owners, op) && first_entry(op)->kind != KIND_KERNEL)
            PUSH(made, *op);
    FOR_EACH (op, listed)
        if (first_entry(op)->kind == KIND_KERNEL &&
            !add_operators(&made, instantiate(op, listed), &owners))
            break;
    check_instances(made);
    return made;
}
