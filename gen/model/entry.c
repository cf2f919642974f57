#include "entry.h"

#include "base/diagnostic.h"
#include "text/scopes.h"

const RoleInfo role_info[] = {
    [ROLE_STREAM] = {.name = "stream"},
    [ROLE_FUNCTOR] = {.name = "functor"},
#define OPGEN_ROLE(constant, name, is_written, extent)                                             \
    [ROLE_##constant] = {name, "OPGEN_" #constant, is_written, OPGEN_EXTENT_##extent},
#include <opgen/roles.def>
};

const ClauseInfo clause_info[] = {
#define CLAUSE(constant, name, form) {name, FORM_##form},
#include "clauses.def"
};

bool find_role(const char *word, Role *role) {
    for (Role known = ROLE_IN; known < COUNT_OF(role_info); known++) {
        opgen_extent extent = role_info[known].extent;
        bool is_spelt = extent != OPGEN_EXTENT_NONE && extent != OPGEN_EXTENT_UNKNOWN;
        if (is_spelt && equal(word, role_info[known].name)) {
            *role = known;
            return true;
        }
    }
    return false;
}

const Axis *named_axis(Span words, const Entry *entry, const char *clause) {
    const Axis *found = length_of(words) == 1 ? find_axis(entry->axes, words.begin->text) : NULL;
    Strings names = {0};
    FOR_EACH (axis, entry->axes)
        PUSH(names, (*axis)->name);
    if (!found)
        error_at(words.begin->place, "in %s(...), '%s' is no axis%s", clause, joined(words, ""),
                 suggestion(words.begin->text, join(names, " ")));
    return found;
}

const Argument *find_argument(const Entry *entry, const char *name) {
    FOR_EACH (argument, entry->arguments)
        if (equal(argument->name, name))
            return argument;
    return NULL;
}

int count_arguments(const Entry *entry, RoleSet roles) {
    int count = 0;
    FOR_EACH (argument, entry->arguments)
        count += (roles & ONLY(argument->role)) != 0;
    return count;
}

const Argument *first_argument(const Entry *entry, RoleSet roles) {
    FOR_EACH (argument, entry->arguments)
        if (roles & ONLY(argument->role))
            return argument;
    return NULL;
}

Arguments arguments_with(const Entry *entry, RoleSet roles) {
    Arguments found = {0};
    FOR_EACH (argument, entry->arguments)
        if (roles & ONLY(argument->role))
            PUSH(found, *argument);
    return found;
}

const Argument *find_compound(const Entry *entry, RoleSet roles) {
    FOR_EACH (argument, entry->arguments)
        FOR_EACH (instance, entry->instances)
            if (roles & ONLY(argument->role) && argument->type &&
                opgen_is_compound(bound(argument->type, *instance)->class))
                return argument;
    return NULL;
}

bool is_updated_row(const Argument *argument) {
    return argument->role == ROLE_INOUT && argument->extent == OPGEN_EXTENT_ROW;
}

int count_updated_rows(const Entry *entry) {
    int count = 0;
    FOR_EACH (argument, entry->arguments)
        count += is_updated_row(argument);
    return count;
}

const Argument *find_folded(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->is_folded)
            return argument;
    return NULL;
}

bool has_small_arrays(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->rank > 0)
            return true;
    return false;
}

int most_items(const Argument *argument) {
    int items = 1;
    for (int axis = 0; axis < argument->rank; axis++)
        items *= (int)argument->inner[axis].most;
    return items;
}

const char *size_spelling(Size size) {
    return size.scalar ? size.scalar : format("%lld", (long long)size.most);
}

const char *brackets_of(const Argument *argument) {
    const char *text = "";
    for (int axis = 0; axis < argument->rank; axis++)
        text = format("%s[%s]", text, size_spelling(argument->inner[axis]));
    return text;
}

int count_value_axes(const Entry *entry) {
    int count = 0;
    FOR_EACH (axis, entry->axes)
        count += has_values(*axis);
    return count;
}

int offsets_of(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->has_offsets)
            return (int)(argument - entry->arguments.items);
    return -1;
}

bool rounds_updates(const Entry *entry) {
    return first_argument(entry, ONLY(ROLE_TARGET)) &&
           !(entry->builtin && is_one_of(entry->builtin, "min max"));
}

const Axis *promoted_axis(const Entry *entry) {
    FOR_EACH (axis, entry->axes)
        if ((*axis)->is_promoted)
            return *axis;
    return NULL;
}

Span own_body(const Entry *entry) {
    return entry->primal ? (Span){0} : entry->body;
}

int direction_of(const Entry *primal, const Argument *wanted) {
    int count = 0;
    FOR_EACH (argument, primal->arguments) {
        if (argument == wanted)
            break;
        count += argument->is_wanted * most_items(argument);
    }
    return count;
}

Arguments passed_arguments(const Entry *entry) {
    Arguments all = arguments_with(entry, ~ONLY(ROLE_STREAM));
    FOR_EACH (axis, entry->axes)
        if (has_values(*axis))
            PUSH(all,
                 ((Argument){(*axis)->name, (*axis)->place, ROLE_SCALAR, .type = (*axis)->type}));
    return all;
}

bool has_clause(const Entry *entry, Clause clause) {
    return entry->clauses[clause].begin != NULL;
}

bool uses_implicit(const Entry *entry, Span code, const char *name) {
    return !find_argument(entry, name) && uses_outer_name(code, name);
}

bool needs_implicit(const Entry *entry, const char *name) {
    FOR_EACH (piece, entry->code)
        if (uses_implicit(entry, *piece, name))
            return true;
    return false;
}

const Argument *sized_target(const Entry *entry) {
    const Argument *target = first_argument(entry, ONLY(ROLE_TARGET));
    if (!target || has_clause(entry, CLAUSE_UPDATE))
        return NULL;
    for (const Token *token = entry->body.begin; token < entry->body.end; token++)
        if (is(token, target->name) && is(token + 1, ".") && is(token + 2, "size"))
            return target;
    return NULL;
}

int message_number(const Entry *entry, const char *message) {
    push_if_new(entry->messages, message);
    int number = 0;
    while (!equal(entry->messages->items[number], message))
        number++;
    return number;
}
