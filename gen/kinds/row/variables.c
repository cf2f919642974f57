#include "variables.h"

#include "model/vocabulary.h"
#include "parts.h"

#define KEYWORDS                                                                                   \
    "auto const constexpr if else for while do switch case default break continue return struct "  \
    "using sizeof decltype static_cast true false NAN INFINITY std opgen " REQUIRE

static void add_outer(Variables *all, const char *name, Variable known) {
    Variable *variable = allocate(sizeof *variable);
    *variable = known;
    map_put(&all->by_name, name, variable);
}

static bool is_ever_compound(const Entry *entry, const Argument *argument) {
    Entry alone = {.instances = entry->instances, .arguments = {(Argument *)argument, 1}};
    return find_compound(&alone, ~0U);
}

Variables variables_of(const Entry *entry, const HeaderWords *taken) {
    Variables all = {.entry = entry, .taken = taken};
    const Variable constant = {.is_input = true, .is_number = true};
    add_outer(&all, "i", (Variable){.fact.may_vary = true, .is_input = true, .is_number = true});
    add_outer(&all, "n", constant);
    if (!is_taken("row_index", entry, taken))
        add_outer(&all, "row_index", constant);
    FOR_EACH (axis, entry->axes)
        if (has_values(*axis))
            add_outer(&all, (*axis)->name, constant);
    FOR_EACH (argument, entry->arguments) {
        bool is_read = ONLY(argument->role) & READ_ROLES;
        add_outer(
            &all, argument->name,
            (Variable){.fact.may_vary = is_read && argument->extent != OPGEN_EXTENT_ROW,
                       .is_input = !role_info[argument->role].is_written,
                       .is_number = !is_ever_compound(entry, argument) &&
                                    !(argument->rank > 0 && role_info[argument->role].is_written),
                       .is_lookup = argument->role == ROLE_LOOKUP || argument->rank == 1});
    }
    return all;
}

static bool is_member(const Token *name) {
    return is(name - 1, ".") || (is(name - 1, ":") && is(name - 2, ":"));
}

Variable *find_variable(const Variables *all, const Token *name) {
    return name->kind == TOKEN_WORD && !is_member(name) ? map_get(&all->by_name, name->text) : NULL;
}

static Variable *root_of(Variable *variable) {
    while (variable->parent)
        variable = variable->parent;
    return variable;
}

Fact *fact_of(Variable *variable) {
    return &root_of(variable)->fact;
}

Fact either(Fact a, Fact b) {
    return (Fact){a.pass > b.pass ? a.pass : b.pass, a.may_vary || b.may_vary,
                  a.source ? a.source : b.source};
}

Variable *declare(Variables *all, const Token *name, bool is_number) {
    Variable *known = map_get(&all->by_name, name->text);
    if (!known) {
        add_outer(all, name->text, (Variable){.is_number = is_number});
        return map_get(&all->by_name, name->text);
    }
    known->is_number &= is_number && !known->is_lookup;
    known->is_input = false;
    known->is_aliased = true;
    fact_of(known)->source = NULL;
    return known;
}

// ---- Simple expressions -------------------------------------------------------------------------

bool is_number_type(const Variables *all, const Token *word) {
    const Axis *axis = find_axis(all->entry->axes, word->text);
    const Type *type = find_type(word->text);
    bool is_type =
        axis ? !has_values(axis)
             : is_one_of(word->text, "T storage_t") || (type && !opgen_is_compound(type->class));
    return is_type && !map_get(&all->by_name, word->text);
}

// The `at` of `best.at[k]`. No other number has members.
static bool is_part_of_best(const Token *word) {
    return is_one_of(word->text, "at value") && is(word - 1, ".") && is(word + 1, "[");
}

static bool is_simple_word(const Variables *all, const Token *word) {
    const Variable *variable = find_variable(all, word);
    if (variable)
        return variable->is_number;
    if (is(word - 1, "."))
        return is(word, "size") || is_part_of_best(word);
    return is_number_type(all, word) ||
           is_one_of(word->text, "true false NAN INFINITY std opgen " REQUIRE) ||
           (is_pure_function(word->text) && !map_get(&all->taken->declared, word->text));
}

static bool ends_operand(const Variables *all, const Token *token) {
    return is_closer(token) ? !is_number_type(all, token - 1)
                            : token->kind == TOKEN_NUMBER || find_variable(all, token) ||
                                  is_one_of(token->text, "size true false NAN INFINITY");
}

static bool is_doubled(const Token *second) {
    return is(second - 1, second->text) && !second->spaced;
}

static bool is_simple_sign(const Variables *all, const Token *sign) {
    const Variable *before = find_variable(all, sign - 1);
    if (is_one_of(sign->text, "[ ."))
        return (before && before->is_lookup) || is_part_of_best(sign + (is(sign, ".") ? 1 : -1));
    if (is_one_of(sign->text, "& *"))
        return ends_operand(all, sign - 1) || (is(sign, "&") && is_doubled(sign));
    if (is_one_of(sign->text, "+ -"))
        return !is_doubled(sign);
    if (is(sign, "="))
        return (is(sign + 1, "=") && is_doubled(sign + 1)) ||
               (is_one_of(sign[-1].text, "= ! < >") && !is_doubled(sign - 1));
    return !is_one_of(sign->text, "{ } ;");
}

bool is_simple(const Variables *all, Span code) {
    for (const Token *token = code.begin; (token = skip_collective(all->entry, token)) < code.end;
         token++)
        if (token->kind == TOKEN_WORD
                ? !is_simple_word(all, token)
                : token->kind == TOKEN_PUNCTUATION && !is_simple_sign(all, token))
            return false;
    return true;
}

Fact fact_of_expression(const Variables *all, Span code) {
    Fact fact = {0};
    for (const Token *token = code.begin; token < code.end; token++) {
        const Collective *collective = collective_at(all->entry, token);
        Variable *variable = find_variable(all, token);
        if (collective) {
            const Way *way = collective->way;
            fact = either(fact, (Fact){collective->pass + way->stages, way->varies,
                                       way->varies ? token : NULL});
            token = collective->call.end - 1;
        } else if (variable) {
            Fact own = *fact_of(variable);
            own.source = own.source || !own.may_vary || variable->is_aliased ? own.source : token;
            fact = either(fact, own);
        }
    }
    return fact;
}

// ---- All other code -----------------------------------------------------------------------------

// A body has no side effects, so a function passes nothing on from one call to the next.
static bool may_be_variable(const Variables *all, const Token *word) {
    if (word->kind != TOKEN_WORD || is_member(word))
        return false;
    if (find_variable(all, word))
        return true;
    bool is_function = is_pure_function(word->text) || map_get(&all->taken->declared, word->text);
    bool may_follow_type = word[-1].kind == TOKEN_WORD || is_one_of(word[-1].text, "> & *");
    return !is_one_of(word->text, KEYWORDS) && !is_number_type(all, word) &&
           !(is_function && is_one_of(word[1].text, "( <") && !may_follow_type);
}

static void join_class(Variable *class, Variable *member) {
    member->is_aliased = true;
    Variable *root = root_of(member);
    if (root == class)
        return;
    class->fact = either(class->fact, root->fact);
    root->parent = class;
}

Fact alias(Variables *all, Span code, Fact control) {
    Variable *class = allocate(sizeof *class);
    class->fact = either(control, fact_of_expression(all, code));
    for (const Token *token = code.begin; (token = skip_collective(all->entry, token)) < code.end;
         token++) {
        if (!may_be_variable(all, token))
            continue;
        Variable *known = find_variable(all, token);
        if (!known || !known->is_input)
            join_class(class, known ? known : declare(all, token, false));
    }
    class->fact.source = NULL;
    return class->fact;
}
