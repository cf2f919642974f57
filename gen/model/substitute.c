#include "substitute.h"

#include "base/diagnostic.h"
#include "text/code.h"
#include "text/directives.h"
#include "text/lex.h"
#include "text/scopes.h"

static Instance before(const Binding *binding, Instance instance) {
    return (Instance){instance.items, (int)(binding - instance.items)};
}

static const Binding *binding_of(const Token *word, Instance instance) {
    FOR_EACH (binding, instance)
        if (is(word, binding->axis->name))
            return binding;
    return NULL;
}

// ---- As they are spelt --------------------------------------------------------------------------

// An expression such as 2 + 2 goes in as its result, since what surrounds it may bind tighter.
static Span words_for(const Binding *binding, Instance instance) {
    const Value *value = binding->value;
    if (value->is_number && length_of(value->words) > 1)
        return tokens_of(value->key, value->words.begin->place);
    return with_spellings(value->words, before(binding, instance));
}

const char *spelling_for(const Binding *binding, Instance instance) {
    Span words = words_for(binding, instance);
    Token *tokens = copy_of(words);
    for (const Token *token = words.begin; token < words.end; token = skip_group(token))
        if (is(token, ","))
            tokens[token - words.begin].text = " " COMMA " ";
    return spelling_of((Span){tokens, tokens + length_of(words)});
}

static const char *text_of(const Token *word, Instance instance) {
    const Binding *binding = binding_of(word, instance);
    return binding ? spelling_of(words_for(binding, instance)) : word->text;
}

static bool is_paste(Span code, const Token *token) {
    return code.end - token > 2 && is(token, "#") && is(token + 1, "#") && !token[1].spaced;
}

// `fault` gets the first token that is not what `#` or `##` should have made.
static Span pasted(Span code, Instance instance, const Token **fault) {
    if (!mentions(code, "#"))
        return code;
    Token *tokens = copy_of(code), *end = tokens;
    for (const Token *token = code.begin; token < code.end; token++, end++) {
        *end = *token;
        bool is_sound = !is(token, "#");
        if (!is_sound && token + 1 < code.end && (is_sound = binding_of(token + 1, instance))) {
            end->text = c_string_literal(text_of(++token, instance));
            end->kind = TOKEN_STRING;
        } else if (is_paste(code, token + 1)) {
            for (end->text = text_of(token, instance); is_paste(code, token + 1); token += 3)
                end->text = format("%s%s", end->text, text_of(token + 3, instance));
            Span made = tokens_of(end->text, token->place);
            end->kind = made.begin->kind;
            is_sound =
                length_of(made) == 1 && (end->kind == TOKEN_WORD || end->kind == TOKEN_NUMBER);
        }
        *fault = *fault || is_sound ? *fault : end;
    }
    *end = *code.end;
    return (Span){tokens, end};
}

bool check_pastes(Span code, Instance instance) {
    const Token *fault = NULL;
    pasted(code, instance, &fault);
    if (fault && is(fault, "#"))
        return error_at(fault->place, "'##' stands between two words, and '#' before an axis");
    return !fault || error_at(fault->place, "'##' gives '%s', which is not one word", fault->text);
}

Span with_spellings(Span code, Instance instance) {
    code = pasted(code, instance, &(const Token *){NULL});
    Token *tokens = copy_of(code);
    for (Token *token = tokens; token < tokens + length_of(code); token++) {
        const Binding *binding = binding_of(token, instance);
        token->text = binding ? spelling_for(binding, instance) : token->text;
        token->spaced |= binding && *token->text == '-'; // or x-N could become x--1
    }
    return (Span){tokens, tokens + length_of(code)};
}

// ---- As C++ means them --------------------------------------------------------------------------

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
    Instance earlier = before(binding, instance);
    Value own = *binding->value, *value = &own;
    own.words = pasted(own.words, earlier, &(const Token *){NULL});
    const char *text = spelling_of(with_values(own.words, earlier));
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
    code = pasted(code, instance, &(const Token *){NULL});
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
