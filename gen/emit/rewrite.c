#include "rewrite.h"

#include "spelling.h"
#include "text/code.h"
#include "text/scopes.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static bool is_unsuffixed_literal(const Token *token) {
    if (token->kind != TOKEN_NUMBER)
        return false;
    const char *text = token->text;
    bool is_hexadecimal = starts_with(text, "0x") || starts_with(text, "0X");
    return strpbrk(text, is_hexadecimal ? "pP" : ".eE") &&
           !strpbrk(is_hexadecimal ? strpbrk(text, "pP") : text, "fFlL_");
}

static double value_of(const Token *literal) {
    return strtod(default_in_c(&(Value){.words = {literal, literal + 1}}), NULL);
}

static bool is_beyond_float(double value) {
    return value > FLT_MAX || (value < FLT_MIN && (float)value != value);
}

// Below 2^24 a float is off by a fraction at most. Above, it may be off by whole seconds or bytes.
static bool fits_float(const Token *literal) {
    double value = value_of(literal);
    return !is_beyond_float(value) && (value < 0x1p24 || (float)value == value);
}

bool has_literal_beyond_float(Span code) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is_unsuffixed_literal(token) && is_beyond_float(value_of(token)))
            return true;
    return false;
}

static bool has_unsuffixed_literal(Span code) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is_unsuffixed_literal(token))
            return true;
    return false;
}

static bool names_double(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (is_one_of(argument->type->name, "f64 c128") && !argument->type->is_axis)
            return true;
    return mentions(entry->body, "double") || mentions(entry->body, "f64") ||
           (mentions(entry->body, "c128") && find_compound(entry, ~0U));
}

bool narrows_literals(const Entry *entry) {
    FOR_EACH (instance, entry->instances)
        FOR_EACH (binding, *instance)
            if (binding->value->type &&
                is_one_of(computes_as(binding->value->type)->name, "f32 c64"))
                return !names_double(entry) && has_unsuffixed_literal(entry->body);
    return false;
}

Span with_narrow_literals(Span code) {
    Token *tokens = copy_of(code), *end = tokens + length_of(code);
    for (Token *token = tokens; token < end; token++)
        if (is_unsuffixed_literal(token) && fits_float(token))
            token->text = format("literal_t(%s)", token->text);
    return (Span){tokens, end};
}

static bool is_assigned_by_proxy(const Entry *entry, const Argument *output) {
    FOR_EACH (instance, entry->instances) {
        opgen_class class = bound(output->type, *instance)->class;
        if (entry->is_primal ? !opgen_is_real(class) : class == OPGEN_CLASS_NARROW)
            return true;
    }
    return false;
}

static const char *proxy_of(const Entry *entry, const Argument *output) {
    return entry->is_primal ? "opgen::duals::assigned"
                            : format("opgen::rounding<%s>", stored_type(output->type));
}

const char *assigned_name(const Entry *entry, const Argument *output) {
    return is_assigned_by_proxy(entry, output)
               ? format("%s(%s)", proxy_of(entry, output), output->name)
               : output->name;
}

static const Token *after_indices(Span code, const Token *name, int rank) {
    const Token *end = name + 1;
    for (; rank > 0 && end < code.end && is(end, "["); rank--)
        end = skip_group(end);
    return end;
}

// `name =` or `name[k] +=`, but not the capture of a lambda, `[name = ...]`.
static bool is_assigned(Span code, const Token *name, const Token *end) {
    const Token *sign = end + (end + 1 < code.end && is_one_of(end->text, "+ - * /"));
    if (sign + 1 >= code.end || !is(sign, "=") || is(sign + 1, "="))
        return false;
    bool is_listed = name > code.begin && is_one_of(name[-1].text, "[ , &");
    const Token *opener = is_listed ? opener_around(code, name) : NULL;
    return !opener || !is(opener, "[");
}

Span with_rounded_outputs(const Entry *entry, Span code) {
    Token *tokens = copy_of(code);
    FOR_EACH (output, entry->arguments) {
        if (!role_info[output->role].is_written || !is_assigned_by_proxy(entry, output))
            continue;
        for (const Token *use = code.begin;
             (use = next_outer_use(code, use, output->name)) < code.end; use++) {
            const Token *end = after_indices(code, use, output->rank);
            if (!is_assigned(code, use, end))
                continue;
            Token *first = tokens + (use - code.begin), *last = tokens + (end - 1 - code.begin);
            first->text = format("%s(%s", proxy_of(entry, output), first->text);
            last->text = format("%s)", last->text);
        }
    }
    return (Span){tokens, tokens + length_of(code)};
}

const char *type_in_code(const Entry *entry, const Type *type) {
    return entry->is_primal && opgen_is_real(type->class) ? "opgen_dual" : computed_type(type);
}

// The end of the brackets that follow `sizeof` or a trait's name, or else the token itself.
static const Token *end_of_question(Span code, const Token *word) {
    if (is(word, "sizeof"))
        return word + 1 < code.end ? skip_group(word + 1) : word;
    return starts_with(word->text, "is_") && is(word + 1, "<") ? skip_angled(code, word + 1) : word;
}

static const Axis *type_axis(const Entry *entry, const Token *word) {
    const Axis *axis = is(word, "T") ? &t_axis : find_axis(entry->axes, word->text);
    return axis && !has_values(axis) ? axis : NULL;
}

bool asks_of_axes(const Entry *primal, Span code, const Token *word) {
    const Token *end = end_of_question(code, word);
    for (const Token *token = word + 1; token < end; token++) {
        bool is_stored = is(token, "storage_t") || strstr(token->text, "_storage");
        if (token->kind == TOKEN_WORD && !type_axis(primal, token) && !find_type(token->text) &&
            !is_stored && !is(token, "opgen"))
            return false;
    }
    return end > word;
}

bool has_one_precision(const Entry *primal) {
    FOR_EACH (instance, primal->instances) {
        Types reals = {0};
        add_type(&reals, computes_as(bound(&axis_t, *instance)));
        FOR_EACH (argument, primal->arguments)
            if (opgen_is_real(bound(argument->type, *instance)->class))
                add_type(&reals, computes_as(bound(argument->type, *instance)));
        if (reals.count > 1)
            return false;
    }
    return !has_literal_beyond_float(primal->body);
}

Span with_plain_traits(const Entry *primal, Span code) {
    Token *tokens = copy_of(code);
    for (const Token *word = code.begin; word < code.end; word++)
        for (const Token *token = word, *end = end_of_question(code, word); token < end; token++) {
            const Axis *axis = type_axis(primal, token);
            if (axis)
                tokens[token - code.begin].text =
                    format("opgen::compute_t<%s>", stored_type(axis->type));
        }
    return (Span){tokens, tokens + length_of(code)};
}
