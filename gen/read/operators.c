#include "operators.h"

#include "base/diagnostic.h"
#include "emit/describe_interface.h"
#include "instances.h"
#include "model/kind.h"
#include "model/names.h"

#include <string.h>

static const char *where(const Entry *entry) {
    return spelt_place(entry->place);
}

static bool same_roles(const Entry *a, const Entry *b) {
    if (a->arguments.count != b->arguments.count)
        return false;
    for (int at = 0; at < a->arguments.count; at++)
        if (a->arguments.items[at].role != b->arguments.items[at].role ||
            a->arguments.items[at].extent != b->arguments.items[at].extent)
            return false;
    return true;
}

static bool same_axes(const Entry *a, const Entry *b) {
    bool same = a->axes.count == b->axes.count;
    for (int at = 0; same && at < a->axes.count; at++) {
        const Axis *x = a->axes.items[at], *y = b->axes.items[at];
        same = equal(x->name, y->name) && x->is_promoted == y->is_promoted &&
               x->follows_key == y->follows_key &&
               equal(joined(x->declared, " "), joined(y->declared, " "));
    }
    return same;
}

static const char *folding_of(const Entry *entry, const Argument *argument) {
    const Argument *like = argument->like ? find_argument(entry, argument->like) : NULL;
    return argument->is_folded ? format("%d", like ? (int)(like - entry->arguments.items) : -1)
                               : "";
}

static const char *default_of(const Argument *argument) {
    return argument->fallback ? argument->fallback->key : "";
}

// Entries that differ only in a value share a typed call, and Python has one function for all.
static const char *difference(const Entry *a, const Entry *b) {
    if (!same_roles(a, b))
        return "roles";
    if (offsets_of(a) != offsets_of(b))
        return "segments";
    if (a->has_first != b->has_first || !equal(size_spelling(a->first), size_spelling(b->first)))
        return "counts";
    bool has_value_axes = count_value_axes(a) > 0;
    for (int at = 0; at < a->arguments.count; at++) {
        const Argument *x = &a->arguments.items[at], *y = &b->arguments.items[at];
        if (!equal(folding_of(a, x), folding_of(b, y)))
            return "folded shapes";
        if (!equal(brackets_of(x), brackets_of(y)))
            return "extents";
        if (!equal(default_of(x), default_of(y)))
            return "defaults";
        if (has_value_axes && !equal(x->type->name, y->type->name))
            return "types";
    }
    return NULL;
}

static bool may_join(const Operator *op, const Entry *entry) {
    const Entry *first = first_entry(op);
    if (!equal(kind_name(entry), kind_name(first)) || entry->called.count || first->called.count)
        return error_at(entry->place, "'%s' is already %s, at %s", op->name,
                        with_article(kind_name(first)), where(first));
    if (!same_axes(entry, first))
        return error_at(entry->place, "'%s' has other axes%s at %s", op->name,
                        entry->kind ? "" : " or keys", where(first));
    if (entry->is_gpu_only != first->is_gpu_only)
        return error_at(entry->place,
                        "either all entries of '%s' are gpu_only or none, unlike at %s", op->name,
                        where(first));
    FOR_EACH (instance, entry->instances)
        if (has_instance(op->instances, *instance))
            return error_at(entry->place, "'%s' already has an entry for %s, at %s", op->name,
                            instance->count ? instance_name(*instance, ", ") : "that",
                            where(entry_for(op, *instance)));
    if (difference(entry, first))
        return error_at(entry->place, "the arguments of '%s' have other %s at %s", op->name,
                        difference(entry, first), where(first));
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

// cast of (f32, u8) and cast_f32 of u8 would both be cast_f32_u8.
static bool claim_typed_calls(Map *owners, const Operator *op) {
    const char *last_word = strrchr(op->name, '_');
    bool may_clash = first_entry(op)->axes.count > 0 || (last_word && find_type(last_word + 1));
    if (!may_clash || !first_entry(op)->kind || is_crossed(first_entry(op)))
        return true;
    Instances typed = typed_instances(op);
    FOR_EACH (instance, typed)
        if (!claim_name(owners, "typed calls",
                        format("%s_%s", op->name, types_name(*instance, "_")), op))
            return false;
    return true;
}

// `and` and `and_` are one name in C++, as are `lambda` and `lambda_` in Python.
static bool claim_names(Map *owners, const Operator *op) {
    return claim_name(owners, "C", op->name, op) && claim_typed_calls(owners, op) &&
           claim_name(owners, "C++", op->cpp_name, op) &&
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
        if (is_crossed(entry) && ++crossing > MAX_KERNELS)
            return error_at(entry->place, "a list has at most %d %s entries", MAX_KERNELS,
                            kind_name(entry));
    return true;
}

static bool check_instances(Operators operators, int *count) {
    FOR_EACH (op, operators) {
        *count += op->instances.count;
        if (*count > MAX_INSTANCES)
            return error_at(first_entry(op)->place,
                            "the entries have more than %d types and combinations between them",
                            MAX_INSTANCES);
    }
    return true;
}

static void check_all_instances(const Library *library) {
    int count = 0;
    if (check_instances(library->operators, &count))
        check_instances(library->templates, &count);
}

void make_operators(Entries entries, Library *library) {
    if (!check_counts(entries))
        return;
    Operators listed = group_by_name(entries), *made = &library->operators;
    Map owners = {0};
    FOR_EACH (op, listed)
        if (claim_names(&owners, op) && !is_crossed(first_entry(op)))
            PUSH(*(first_entry(op)->kind ? made : &library->templates), *op);
    FOR_EACH (op, listed)
        if (is_crossed(first_entry(op)) && !add_operators(made, crossed(op, listed), &owners))
            break;
    FOR_EACH (op, library->templates)
        check_keys(op);
    check_all_instances(library);
}

void add_derived_operators(Entries entries, Library *library) {
    Operators made = {0}, derived = group_by_name(entries); // a row_fold points into the old list
    Map owners = {0};
    FOR_EACH (op, library->templates)
        claim_names(&owners, op);
    if (add_operators(&made, library->operators, &owners) && add_operators(&made, derived, &owners))
        library->operators = made;
    check_all_instances(library);
}
