#include "functor.h"

#include "diagnostic.h"
#include "scopes.h"

bool combine_uses(const Entry *entry, const Argument *argument) {
    return !entry->builtin && (CONSTANT_ROLES & ONLY(argument->role)) &&
           !is_one_of(argument->name, "a b") &&
           uses_outer_name(entry->clauses[CLAUSE_COMBINE], argument->name);
}

// A functor sees one element's values, and nothing of the arrays around them.
bool has_functor(const Entry *entry) {
    if (entry->kind != KIND_MAP && entry->kind != KIND_SCATTER)
        return false;
    bool is_map = entry->kind == KIND_MAP;
    FOR_EACH (argument, entry->arguments)
        if ((argument->role == ROLE_LOOKUP || argument->role == ROLE_UNIFORM) &&
            (is_map || combine_uses(entry, argument)))
            return false;
    Span code = is_map ? entry->body : entry->clauses[CLAUSE_COMBINE];
    return !uses_implicit(entry, code, "i") && !uses_implicit(entry, code, "n");
}

Arguments functor_members(const Entry *entry) {
    Arguments members = {0};
    FOR_EACH (argument, entry->arguments)
        if (argument->role == ROLE_SCALAR &&
            (entry->kind == KIND_MAP || combine_uses(entry, argument)))
            PUSH(members, *argument);
    return members;
}

// A functor with several outputs returns a struct, which no KERNEL can name: TYPE_T stands for it.
static Signature signature_of(const Entry *entry, Type t) {
    const Argument *output = first_argument(entry, WRITTEN_ROLES);
    Signature signature = {.result = output ? with_t(output->type, t) : TYPE_VOID};
    if (entry->kind == KIND_SCATTER) {
        PUSH(signature.parameters, ((Argument){.role = ROLE_POINTER, .type = signature.result}));
        PUSH(signature.parameters, ((Argument){.role = ROLE_SCALAR, .type = signature.result}));
        return signature;
    }
    if (count_arguments(entry, WRITTEN_ROLES) > 1)
        signature.result = TYPE_T;
    FOR_EACH (argument, entry->arguments)
        if (READ_ROLES & ONLY(argument->role))
            PUSH(signature.parameters,
                 ((Argument){.role = ROLE_SCALAR, .type = with_t(argument->type, t)}));
    return signature;
}

static bool fits(const Entry *functor, const Signature *wanted, Type t) {
    Signature offered = signature_of(functor, t);
    if (offered.result != with_t(wanted->result, t) ||
        offered.parameters.count != wanted->parameters.count)
        return false;
    for (int at = 0; at < offered.parameters.count; at++) {
        const Argument *a = &offered.parameters.items[at], *b = &wanted->parameters.items[at];
        if (a->role != b->role || a->type != with_t(b->type, t))
            return false;
    }
    return true;
}

static TypeSet fitting_types(const Entry *kernel, const Entry *functor) {
    TypeSet shared = has_functor(functor) ? kernel->types & functor->types : 0, fitting = 0;
    for (Type t = 0; t < TYPE_COUNT; t++)
        if (has_type(shared, t) && fits(functor, &kernel->wanted, t))
            fitting |= ONLY(t);
    return fitting;
}

// The functor's scalars take its place, as f_beta.
static void add_members(Entry *pair, const char *functor_name) {
    Arguments members = functor_members(pair->functor);
    FOR_EACH (member, members) {
        member->name = format("%s_%s", functor_name, member->name);
        while (find_argument(pair->kernel, member->name) || find_argument(pair, member->name))
            member->name = format("%s_", member->name);
        PUSH(pair->arguments, *member);
    }
}

static bool add_pair(const Entry *kernel, const Entry *functor, Entries *pairs) {
    Entry pair = {.kind = KIND_KERNEL,
                  .doc = kernel->doc,
                  .place = kernel->place,
                  .types = fitting_types(kernel, functor),
                  .kernel = kernel,
                  .functor = functor};
    if (!pair.types)
        return false;
    pair.name = format("%s_%s", kernel->name, functor->name);
    FOR_EACH (argument, kernel->arguments)
        if (argument->role == ROLE_FUNCTOR)
            add_members(&pair, argument->name);
        else if (argument->role != ROLE_STREAM)
            PUSH(pair.arguments, *argument);
    if (pair.arguments.count > MAX_ARGUMENTS)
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
