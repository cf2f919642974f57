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

Span with_values(Span code, Instance instance) {
    Token *tokens = copy_of(code);
    FOR_EACH (binding, instance) {
        const char *name = binding->axis->name, *text = NULL;
        for (const Token *use = code.begin; (use = next_unqualified(code, use, name)) < code.end;
             use++)
            tokens[use - code.begin].text = text = text ? text : substitute_for(binding, instance);
    }
    return (Span){tokens, tokens + length_of(code)};
}
