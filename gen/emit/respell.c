#include "respell.h"

#include "spelling.h"
#include "text/code.h"
#include "text/scopes.h"

#include <string.h>

static bool is_unsuffixed_literal(const Token *token) {
    if (token->kind != TOKEN_NUMBER)
        return false;
    const char *text = token->text;
    bool is_hexadecimal = starts_with(text, "0x") || starts_with(text, "0X");
    return strpbrk(text, is_hexadecimal ? "pP" : ".eE") &&
           !strpbrk(is_hexadecimal ? strpbrk(text, "pP") : text, "fFlL_");
}

static bool has_unsuffixed_literal(Span code) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is_unsuffixed_literal(token))
            return true;
    return false;
}

static bool names_double(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (argument->type == find_type("f64"))
            return true;
    return mentions(entry->body, "double") || mentions(entry->body, "f64");
}

bool narrows_literals(const Entry *entry) {
    FOR_EACH (instance, entry->instances)
        FOR_EACH (binding, *instance)
            if (binding->value->type && computes_as(binding->value->type) == find_type("f32"))
                return !names_double(entry) && has_unsuffixed_literal(entry->body);
    return false;
}

Span with_narrow_literals(Span code) {
    Token *tokens = copy_of(code), *end = tokens + length_of(code);
    for (Token *token = tokens; token < end; token++)
        if (is_unsuffixed_literal(token))
            token->text = format("literal_t(%s)", token->text);
    return (Span){tokens, end};
}

static bool may_be_narrow(const Entry *entry, const Argument *output) {
    FOR_EACH (instance, entry->instances)
        if (bound(output->type, *instance)->class == OPGEN_CLASS_NARROW)
            return true;
    return false;
}

const char *assigned_name(const Entry *entry, const Argument *output) {
    return may_be_narrow(entry, output)
               ? format("opgen::rounding<%s>(%s)", stored_type(output->type), output->name)
               : output->name;
}

// `name =` or `name +=`, but not the capture of a lambda, `[name = ...]`.
static bool is_assigned(Span code, const Token *name) {
    const Token *sign = name + 1 + (name + 2 < code.end && is_one_of(name[1].text, "+ - * /"));
    if (sign + 1 >= code.end || !is(sign, "=") || is(sign + 1, "="))
        return false;
    bool is_listed = name > code.begin && is_one_of(name[-1].text, "[ , &");
    const Token *opener = is_listed ? opener_around(code, name) : NULL;
    return !opener || !is(opener, "[");
}

Span with_rounded_outputs(const Entry *entry, Span code) {
    Token *tokens = copy_of(code);
    FOR_EACH (output, entry->arguments) {
        if (!role_info[output->role].is_written || !may_be_narrow(entry, output))
            continue;
        for (const Token *use = code.begin;
             (use = next_outer_use(code, use, output->name)) < code.end; use++)
            if (is_assigned(code, use))
                tokens[use - code.begin].text = assigned_name(entry, output);
    }
    return (Span){tokens, tokens + length_of(code)};
}
