// Finds an input that is merely added to a MAP's one output, as a residual or what a bias is added
// to. Its gradient is that output's, which a framework can then hand on with no copy.
#include "parts.h"

#include "model/kind.h"
#include "text/code.h"

static int count_uses(Span code, const char *name) {
    int count = 0;
    for (const Token *token = code.begin; token < code.end; token++)
        count += is(token, name);
    return count;
}

static bool is_straight(Span body, const HeaderWords *taken) {
    FOR_EACH (definition, taken->definitions)
        if (is(definition->name, "operator"))
            return false;
    for (const Token *token = body.begin; token < body.end; token++)
        if (is_one_of(token->text, "return goto if for while do switch {") ||
            map_get(&taken->macros, token->text))
            return false;
    return true;
}

// After a cast, a plus would be a sign.
static bool is_an_operand(const Token *first) {
    return is_opener(first) ? !is(first, "(") || !names_a_type(first[1].text) || is(first + 2, "(")
                            : first->kind == TOKEN_WORD || first->kind == TOKEN_NUMBER;
}

static bool is_a_term_of(Span sum, const char *name) {
    bool is_found = false, follows_operand = false, starts_term = true;
    for (const Token *token = sum.begin; token < sum.end; token = skip_group(token)) {
        if (!is_an_operand(token) && !is_one_of(token->text, "+ - * / ( :"))
            return false;
        is_found |= is(token, name) && starts_term &&
                    (token + 1 == sum.end || is_one_of(token[1].text, "+ -"));
        starts_term = is(token, "+") && follows_operand;
        follows_operand = is_an_operand(token);
    }
    return is_found;
}

bool is_added_to_output(const Entry *primal, const Argument *input, const HeaderWords *taken) {
    Arguments outputs = arguments_with(primal, WRITTEN_ROLES);
    Spans statements = split(primal->body, ";");
    while (statements.count > 0 && length_of(statements.items[statements.count - 1]) == 0)
        statements.count--;
    unsigned traits = primal->kind->row->traits & (OPGEN_FOLDS_OUTPUTS | OPGEN_FOLDS_AXES);
    if (traits != OPGEN_FOLDS_OUTPUTS || outputs.count != 1 || statements.count == 0)
        return false;
    const Argument *output = outputs.items;
    Span last = statements.items[statements.count - 1];
    return !output->is_folded && output->type == input->type && input->role == ROLE_IN &&
           is_straight(primal->body, taken) && count_uses(primal->body, input->name) == 1 &&
           count_uses(primal->body, output->name) == 1 && length_of(last) > 2 &&
           is(last.begin, output->name) && is(last.begin + 1, "=") &&
           is_a_term_of((Span){last.begin + 2, last.end}, input->name);
}
