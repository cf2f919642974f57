#include "gradients.h"

#include "base/diagnostic.h"
#include "gradients/parts.h"
#include "model/kind.h"
#include "operators.h"

static Operator *named(const Token *name, const Map *by_name, Operators all) {
    Operator *found = map_get(by_name, name->text);
    if (found)
        return found;
    Strings names = {0};
    FOR_EACH (op, all)
        PUSH(names, op->name);
    error_at(name->place, "the list defines no operator '%s'%s", name->text,
             suggestion(name->text, join(names, " ")));
    return NULL;
}

static bool names_arguments_alike(const Operator *op) {
    FOR_EACH (entry, op->entries)
        for (int at = 0; at < entry->arguments.count; at++)
            if (!equal(entry->arguments.items[at].name, first_entry(op)->arguments.items[at].name))
                return false;
    return true;
}

static bool has_real_output(const Operator *op) {
    Arguments arguments = first_entry(op)->arguments;
    for (int at = 0; at < arguments.count; at++)
        if (passes_gradient_back(op, at))
            return true;
    return false;
}

// The gradient of what a target held before is that of what it holds afterwards only then.
static bool only_adds_to_targets(const Operator *op) {
    FOR_EACH (entry, op->entries)
        if (first_argument(entry, ONLY(ROLE_TARGET)) &&
            !(entry->builtin && equal(entry->builtin, "add")))
            return false;
    return true;
}

// One that is real in some instances has a gradient in those.
static bool has_only_compounds_somewhere(const Operator *op) {
    FOR_EACH (entry, op->entries)
        FOR_EACH (argument, entry->arguments)
            FOR_EACH (instance, entry->instances)
                if (opgen_is_compound(bound(argument->type, *instance)->class) &&
                    !may_be_real(op, (int)(argument - entry->arguments.items)))
                    return true;
    return false;
}

// A framework can keep a copy of an `inout row`, which is small.
static const Argument *find_overwritten(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->role == ROLE_INOUT && !is_updated_row(argument))
            return argument;
    return NULL;
}

// Why it can have no backward of either sort, or NULL.
static const char *fault_of(const Operator *op) {
    const Entry *first = first_entry(op);
    const Argument *updated = find_overwritten(first);
    if (op->backward)
        return "has a GRADIENT already";
    if (!first->kind->derive)
        return format("is a %s, which has no gradient", kind_name(first));
    if (updated)
        return format("overwrites '%s', which a backward pass would need", updated->name);
    if (has_only_compounds_somewhere(op))
        return "has complex numbers or structs, through which no gradient passes";
    if (!has_real_output(op))
        return "has no floating-point output";
    if (!only_adds_to_targets(op))
        return "has a gradient only with combine(add)";
    return names_arguments_alike(op) ? NULL : "must name its arguments alike in all its entries";
}

static void add_gradient(const Gradient *gradient, const Map *by_name, const HeaderWords *taken,
                         Operators all, Entries *derived) {
    Operator *op = named(gradient->name, by_name, all);
    if (!op || (fault_of(op) && !error_at(gradient->place, "'%s' %s", op->name, fault_of(op))))
        return;
    op->backward = gradient->by_hand ? gradient->by_hand->text : format("%s_backward", op->name);
    if (gradient->by_hand) {
        const Operator *backward = named(gradient->by_hand, by_name, all);
        if (backward)
            check_backward(gradient, op, backward);
    } else if (map_get(by_name, op->backward)) {
        error_at(gradient->place, "the list has its own '%s'; to use that, write GRADIENT(%s, %s)",
                 op->backward, op->name, op->backward);
    } else {
        derive_backward(gradient, op, taken, derived);
    }
}

void add_gradients(Gradients gradients, const HeaderWords *taken, Library *library) {
    Map by_name = {0};
    FOR_EACH (op, library->operators)
        map_put(&by_name, op->name, op);
    Entries derived = {0};
    FOR_EACH (gradient, gradients)
        add_gradient(gradient, &by_name, taken, library->operators, &derived);
    if (derived.count > 0)
        add_derived_operators(derived, library);
}
