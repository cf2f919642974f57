// Which functors fit a KERNEL, and the entries that it makes with them.
#include "base/diagnostic.h"
#include "parts.h"

static bool fits(const Signature *offered, const Signature *wanted, Instance instance) {
    if (bound(offered->result, instance) != bound(wanted->result, instance) ||
        offered->parameters.count != wanted->parameters.count)
        return false;
    for (int at = 0; at < offered->parameters.count; at++) {
        const Argument *a = &offered->parameters.items[at], *b = &wanted->parameters.items[at];
        if (a->role != b->role || bound(a->type, instance) != bound(b->type, instance))
            return false;
    }
    return true;
}

static Instances fitting_instances(const Entry *kernel, const Entry *partner) {
    Instances fitting = {0};
    if (!partner->functor || partner->axes.count > 0)
        return fitting;
    FOR_EACH (instance, kernel->instances)
        if (has_instance(partner->instances, (Instance){instance->items, 1}) &&
            fits(&partner->functor->signature, &kernel->wanted, *instance))
            PUSH(fitting, *instance);
    return fitting;
}

// The functor's scalars take its place, as f_beta.
static void add_members(Entry *pair, const char *functor_name) {
    FOR_EACH (held, pair->partner->functor->members) {
        Argument member = *held;
        member.name = format("%s_%s", functor_name, member.name);
        while (find_argument(pair->origin, member.name) || find_axis(pair->axes, member.name) ||
               find_argument(pair, member.name))
            member.name = format("%s_", member.name);
        PUSH(pair->arguments, member);
    }
}

static bool add_pair(const Entry *kernel, const Entry *partner, Entries *pairs) {
    Entry pair = {.kind = kernel->kind,
                  .doc = kernel->doc,
                  .place = kernel->place,
                  .axes = kernel->axes,
                  .instances = fitting_instances(kernel, partner),
                  .files = kernel->files,
                  .origin = kernel,
                  .partner = partner};
    if (pair.instances.count == 0)
        return false;
    pair.name = format("%s_%s", kernel->name, partner->name);
    FOR_EACH (argument, kernel->arguments)
        if (argument->role == ROLE_FUNCTOR)
            add_members(&pair, argument->name);
        else if (argument->role != ROLE_STREAM)
            PUSH(pair.arguments, *argument);
    if (passed_arguments(&pair).count > MAX_ARGUMENTS)
        error_at(kernel->place, "'%s' would have more than %d arguments", pair.name, MAX_ARGUMENTS);
    PUSH(*pairs, pair);
    return true;
}

static bool add_pairs(const Entry *kernel, const Operator *op, Entries *pairs) {
    bool any = false;
    FOR_EACH (functor, op->entries)
        any |= add_pair(kernel, functor, pairs);
    return any;
}

static const char *wanted_functor(const Entry *kernel) {
    return first_argument(kernel, ONLY(ROLE_FUNCTOR))->name;
}

static bool add_named(const Entry *kernel, const Token *name, const Operator *op, Entries *pairs) {
    return add_pairs(kernel, op, pairs) ||
           error_at(name->place, "'%s' has no functor that fits '%s', for a type of '%s'", op->name,
                    wanted_functor(kernel), kernel->name);
}

static bool unknown_name(const Token *name, Operators listed) {
    Text names = {0};
    FOR_EACH (op, listed)
        append_format(&names, "%s ", op->name);
    return error_at(name->place, "only(...) names '%s', which is no valid entry's name%s",
                    name->text, suggestion(name->text, string_of(names)));
}

static bool add_only(const Entry *kernel, Operators listed, Entries *pairs) {
    Map by_name = {0}, added = {0};
    FOR_EACH (op, listed)
        map_put(&by_name, op->name, op);
    Spans names = split_list(kernel->clauses[CLAUSE_ONLY]);
    FOR_EACH (span, names) {
        const Token *name = span->begin;
        if (length_of(*span) != 1)
            return error_at(name->place, "only(...) takes names, with commas between them");
        Operator *op = map_get(&by_name, name->text);
        if (!op)
            return unknown_name(name, listed);
        if (!map_get(&added, op->name))
            add_named(kernel, name, op, pairs);
        map_put(&added, op->name, op);
    }
    return true;
}

void cross_with_functors(const Entry *kernel, Operators listed, Entries *pairs) {
    if (has_clause(kernel, CLAUSE_ONLY)) {
        add_only(kernel, listed, pairs);
        return;
    }
    bool any = false;
    FOR_EACH (op, listed)
        any |= add_pairs(kernel, op, pairs);
    if (!any)
        error_at(kernel->place, "no operator has a functor that fits '%s', for a type of '%s'",
                 wanted_functor(kernel), kernel->name);
}

static bool has_pair(const Entry *kernel, Instance instance, Operators all) {
    FOR_EACH (op, all)
        FOR_EACH (pair, op->entries)
            if (pair->origin && pair->origin->body.begin == kernel->body.begin &&
                has_instance(pair->instances, instance))
                return true;
    return false;
}

void warn_of_unused_types(const Entry *kernel, Operators all) {
    Strings unused = {0};
    FOR_EACH (instance, kernel->instances)
        if (is_crossed(kernel) && !has_pair(kernel, *instance, all))
            push_if_new(&unused, types_name(*instance, "_"));
    if (unused.count > 0)
        warning_at(kernel->place, "'%s' gets no operator for %s: no functor fits '%s' there",
                   kernel->name, join(unused, ", "), wanted_functor(kernel));
}
