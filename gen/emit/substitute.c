#include "substitute.h"

#include "text/directives.h"
#include "text/scopes.h"

// Such as lib::Tile<int, 4>, which means the same wherever it stands. `float *` does not.
static bool is_name(Span words) {
    const Token *previous = NULL;
    for (const Token *token = words.begin; token < words.end; token = skip_angled(words, token)) {
        bool is_word = token->kind == TOKEN_WORD;
        if (is_word ? previous && !is(previous, ":") : !is_one_of(token->text, ": <"))
            return false;
        previous = token;
    }
    return true;
}

static bool has_its_type_already(const Value *value, const char *declared) {
    const Token *first = value->words.begin;
    if (!value->is_number)
        return is_name(value->words) && !find_type(declared);
    return length_of(value->words) == 1 &&
           (first->kind == TOKEN_WORD ? equal(declared, "bool")
                                      : equal(declared, "int") && equal(first->text, value->key));
}

const char *substitute_for(const Binding *binding, Instance instance) {
    Instance earlier = {instance.items, (int)(binding - instance.items)};
    const Value *value = binding->value;
    const char *text = spelling_of(with_values(value->words, earlier));
    if (!has_values(binding->axis))
        return is_name(value->words) ? text : format("opgen_as<%s>", text);
    const char *declared = spelling_of(with_values(binding->axis->declared, earlier));
    if (equal(declared, "auto"))
        return is_name(value->words) || length_of(value->words) == 1 ? text : format("(%s)", text);
    // The braces refuse a value that its type cannot hold.
    return has_its_type_already(value, declared) ? text
                                                 : format("opgen_as<%s>{%s}", declared, text);
}

// As in `auto f() -> T`, where it only looks like a member.
static bool is_trailing_type(Span code, const Token *use, const Axis *axis) {
    return !has_values(axis) && use - code.begin > 2 && is(use - 1, ">") && is(use - 2, "-") &&
           is_one_of(use[-3].text, ") const noexcept mutable");
}

static bool names_axis(Span code, const Token *token, const Axis *axis) {
    return is(token, axis->name) && (next_unqualified(code, token, axis->name) == token ||
                                     is_trailing_type(code, token, axis));
}

Span with_values(Span code, Instance instance) {
    Token *tokens = copy_of(code);
    FOR_EACH (binding, instance) {
        const char *text = NULL;
        for (const Token *use = code.begin; use < code.end; use++)
            if (names_axis(code, use, binding->axis))
                tokens[use - code.begin].text = text =
                    text ? text : substitute_for(binding, instance);
    }
    return (Span){tokens, tokens + length_of(code)};
}
