#include "check.h"

#include "diagnostic.h"
#include "names.h"

static const char *where(const Entry *entry) {
    return format("%s:%d", entry->place.file, entry->place.line);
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

// `and` and `and_` are one name in C++, as are `lambda` and `lambda_` in Python.
static bool claim_name(Map *owners, const char *language, const char *name, const Operator *op) {
    const char *key = format("%s %s", language, name);
    const Operator *owner = map_get(owners, key);
    if (owner)
        return error_at(first_entry(op)->place, "'%s' and '%s', at %s, would both be '%s' in %s",
                        op->name, owner->name, where(first_entry(owner)), name, language);
    map_put(owners, key, (void *)op);
    return true;
}

void add_operators(Library *library, Entries entries) {
    Operator *operators = allocate(entries.count * sizeof *operators);
    int count = 0;
    Map by_name = {0};
    FOR_EACH (entry, entries) {
        Operator *op = map_get(&by_name, entry->name);
        if (op && !may_join(op, entry))
            continue;
        if (!op) {
            op = &operators[count++];
            *op = (Operator){.name = entry->name, .cpp_name = cpp_name(entry->name)};
            map_put(&by_name, entry->name, op);
        }
        op->types |= entry->types;
        PUSH(op->entries, *entry);
    }

    Map owners = {0};
    for (const Operator *op = operators; op < operators + count; op++) {
        if (claim_name(&owners, "C++", op->cpp_name, op) &&
            claim_name(&owners, "Python", python_name(op->name), op))
            PUSH(library->operators, *op);
    }
}
