#include "operators.h"

#include "base/diagnostic.h"
#include "model/kind.h"
#include "model/names.h"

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
        return error_at(entry->place, "'%s' is already a %s, at %s", op->name, kind_name(first),
                        where(first));
    FOR_EACH (instance, entry->instances)
        if (has_instance(op->instances, *instance))
            return error_at(entry->place, "'%s' already has an entry for %s, at %s", op->name,
                            instance_name(*instance, ", "), where(entry_for(op, *instance)));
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
        FOR_EACH (instance, entry->instances)
            add_instance(&op->instances, *instance);
        PUSH(op->entries, *entry);
    }
    return operators;
}

static const char *described(const Operator *op) {
    const Entry *entry = first_entry(op);
    return entry->origin ? format("'%s' with '%s'", entry->origin->name, entry->partner->name)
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

static Operators crossed(const Operator *op, Operators listed) {
    Entries pairs = {0};
    FOR_EACH (entry, op->entries)
        entry->kind->cross(entry, listed, &pairs);
    return group_by_name(pairs);
}

static bool add_operators(Operators *made, Operators pairs, Map *owners) {
    if (made->count + pairs.count > MAX_OPERATORS)
        return error_at(first_entry(pairs.items)->place,
                        "with this %s there are more than %d operators",
                        kind_name(first_entry(pairs.items)), MAX_OPERATORS);
    FOR_EACH (pair, pairs)
        if (claim_names(owners, pair))
            PUSH(*made, *pair);
    return true;
}

static bool check_counts(Entries entries) {
    if (entries.count > MAX_OPERATORS)
        return error_at(entries.items[MAX_OPERATORS].place, "a list has at most %d entries",
                        MAX_OPERATORS);
    int crossing = 0;
    FOR_EACH (entry, entries)
        if (entry->kind->cross && ++crossing > MAX_KERNELS)
            return error_at(entry->place, "a list has at most %d %s entries", MAX_KERNELS,
                            kind_name(entry));
    return true;
}

static bool check_instances(Operators operators) {
    int instances = 0;
    FOR_EACH (op, operators) {
        instances += op->instances.count;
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
        if (claim_names(&owners, op) && !first_entry(op)->kind->cross)
            PUSH(made, *op);
    FOR_EACH (op, listed)
        if (first_entry(op)->kind->cross && !add_operators(&made, crossed(op, listed), &owners))
            break;
    check_instances(made);
    return made;
}
