#include "instances.h"

#include "axes.h"
#include "base/diagnostic.h"
#include "clauses.h"
#include "model/file_options.h"
#include "model/headers.h"
#include "model/kind.h"
#include "model/substitute.h"
#include "text/code.h"
#include "text/declaration.h"
#include "text/scopes.h"
#include "text/symbols.h"

#include <ctype.h>

static ClauseSet clauses_for(const Entry *entry) {
    const ClauseSet shared =
        ONLY(CLAUSE_FROM) | ONLY(CLAUSE_FILE) | ONLY(CLAUSE_ARCH) | ONLY(CLAUSE_FLAGS);
    return entry->is_expand
               ? shared
               : shared | ONLY(CLAUSE_DECLARED) | ONLY(CLAUSE_KEY) | ONLY(CLAUSE_AS_CALLED);
}

// The text may itself look like a clause, as the call of a macro does, but only if it comes last.
static bool starts_text(Span field, bool is_last) {
    if (!is_call(field))
        return !is(field.begin, "gpu_only");
    return is_last && !is_one_of(field.begin->text, "each where") &&
           find_clause(field.begin->text) == CLAUSE_COUNT;
}

// Returns what follows the clauses.
static Span read_clauses(Span rest, Entry *entry, AxisClauses *axes, bool *is_valid) {
    Spans fields = split_list(rest);
    FOR_EACH (field, fields) {
        const Span *last = fields.items + fields.count - 1;
        if (starts_text(*field, field == last))
            return (Span){field->begin, last->end};
        if (is_call(*field) && !take_axis_clause(*field, axes))
            *is_valid &= parse_clause(*field, kind_name(entry), clauses_for(entry), entry);
    }
    return (Span){rest.end, rest.end};
}

// ---- Axes ---------------------------------------------------------------------------------------

static bool uses(Span code, const Axis *axis, const Entry *entry) {
    return entry->is_expand ? mentions(code, axis->name)
                            : next_unqualified(code, code.begin, axis->name) < code.end;
}

static bool is_used(const Axis *axis, const Entry *entry) {
    if (uses(entry->body, axis, entry) || mentions(entry->clauses[CLAUSE_FILE], axis->name) ||
        mentions(entry->clauses[CLAUSE_KEY], axis->name))
        return true;
    FOR_EACH (value, entry->vocabulary.values)
        if (uses((*value)->words, axis, entry))
            return true;
    return false;
}

// It may only describe one that moves with it, for a condition's sake.
static bool is_a_label(const Axis *axis, const Entry *entry, Spans conditions) {
    FOR_EACH (other, entry->axes)
        FOR_EACH (condition, conditions)
            if ((*other)->each == axis->each && is_used(*other, entry) &&
                mentions(*condition, axis->name))
                return true;
    return false;
}

static bool check_axes(const Entry *entry, Spans conditions) {
    FOR_EACH (axis, entry->axes)
        if (!is_used(*axis, entry) && !is_a_label(*axis, entry, conditions))
            return error_at((*axis)->place, "nothing uses the axis '%s'", (*axis)->name);
    return true;
}

static bool check_combination(const Entry *entry, Instance instance) {
    FOR_EACH (binding, instance) {
        if (!check_pastes(binding->value->words,
                          (Instance){instance.items, (int)(binding - instance.items)}))
            return false;
        if (binding->value->is_number && !has_values(binding->axis) && !entry->is_expand)
            return error_at(binding->axis->place, "%s is no type; write each(int %s, ...)",
                            value_spelling(binding->value), binding->axis->name);
    }
    return check_pastes(entry->body, instance);
}

static bool check_combinations(const Entry *entry) {
    FOR_EACH (instance, entry->listed)
        if (!check_combination(entry, *instance))
            return false;
    return check_combination(entry, entry->sample);
}

static bool read_keys(Entry *entry) {
    Spans names = split_list(entry->clauses[CLAUSE_KEY]);
    FOR_EACH (name, names) {
        const Axis *key = named_axis(*name, entry, "key");
        if (!key)
            return false;
        FOR_EACH (axis, entry->axes)
            if ((*axis)->each == key->each && !mentions(entry->clauses[CLAUSE_KEY], (*axis)->name))
                ((Axis *)*axis)->follows_key = true;
    }
    return names.count == 0 || has_clause(entry, CLAUSE_DECLARED) ||
           error_at(entry->place, "key(...) is for find and visit, which need declared(...)");
}

void check_keys(const Operator *op) {
    Map seen = {0};
    FOR_EACH (instance, op->instances) {
        Strings keys = {0};
        FOR_EACH (binding, *instance)
            if (!binding->axis->follows_key)
                PUSH(keys, binding->value->key);
        const Instance *other = map_get(&seen, join(keys, ", "));
        if (other) {
            error_at(entry_for(op, *instance)->place, "key(...) cannot tell (%s) from (%s)",
                     instance_name(*other, ", "), instance_name(*instance, ", "));
            return;
        }
        map_put(&seen, join(keys, ", "), instance);
    }
}

// ---- The three forms ----------------------------------------------------------------------------

static bool is_qualified_name(Span name) {
    for (const Token *token = name.begin; token < name.end && !is(token, "operator"); token++)
        if (token->kind == TOKEN_WORD ? token > name.begin && !is(token - 1, ":") : !is(token, ":"))
            return false;
    return length_of(name) > 0 && !is(name.end - 1, ":");
}

static bool check_called(Entry *entry) {
    if (length_of(entry->body) > 0 || entry->axes.count > 0 || has_clause(entry, CLAUSE_DECLARED))
        return error_at(entry->place,
                        "with as_called(...), the callers choose the instances: '%s' "
                        "takes no axes, no declared(...) and no declaration",
                        entry->name);
    Spans names = split_list(entry->clauses[CLAUSE_AS_CALLED]);
    FOR_EACH (name, names)
        if (!is_qualified_name(*name))
            return error_at(name->begin->place, "expected a template's name, with its namespace "
                                                "and no arguments, such as lib::blend");
    entry->called = names;
    return true;
}

// In place of a declaration, it is a misspelt clause or else a macro.
static bool refuse_call(const Entry *entry) {
    const Token *word = entry->body.begin;
    if (is_call(entry->body) && islower((unsigned char)*word->text) &&
        nearest_word(word->text, clause_names(clauses_for(entry), " ")))
        return parse_clause(entry->body, "INSTANCES", clauses_for(entry), &(Entry){0});
    return error_at(word->place,
                    "'%s(...)' is no declaration that opgen can read; for a macro of your own, "
                    "write EXPAND in place of INSTANCES",
                    word->text);
}

static bool check_declaration(Entry *entry) {
    if (length_of(entry->body) == 0)
        return error_at(entry->place,
                        "'%s' needs a declaration after its clauses, such as "
                        "'void f<T>(T *)', or else as_called(...)",
                        entry->name);
    const Token *first = entry->body.begin;
    if (first->kind == TOKEN_WORD && is(first + 1, "(") && !is_specifier(first) &&
        !is(first, "decltype"))
        return refuse_call(entry);
    Declaration declaration = read_declaration(with_values(entry->body, entry->sample));
    entry->template = template_of(declaration);
    return declaration.is_class || length_of(declaration.name) > 0 ||
           error_at(first->place,
                    "expected a declaration such as 'void f<T>(T *)' or 'struct Tile<T>'");
}

static bool check_form(Entry *entry) {
    if (entry->is_expand)
        return length_of(entry->body) > 0 ||
               error_at(entry->place, "'%s' needs a text after its clauses", entry->name);
    if (!(has_clause(entry, CLAUSE_AS_CALLED) ? check_called(entry) : check_declaration(entry)))
        return false;
    return has_clause(entry, CLAUSE_FROM) ||
           error_at(entry->place, "'%s' needs from(...) to name the file of its template",
                    entry->name);
}

bool parse_instances(Span after_name, Entry *entry) {
    AxisClauses axes = {0};
    bool is_valid = true;
    entry->body = read_clauses(after_name, entry, &axes, &is_valid);
    PUSH(entry->instances, (Instance){0});
    return is_valid && cross_with_axes(entry, axes, true) && check_combinations(entry) &&
           check_form(entry) && read_keys(entry) && read_file_options(entry) &&
           check_axes(entry, axes.where) && parse_file_names(entry, CLAUSE_FROM, &entry->files) &&
           parse_file_names(entry, CLAUSE_DECLARED, &entry->declared);
}
