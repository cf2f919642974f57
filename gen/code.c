#include "code.h"

#include <string.h>

// x.name, x->name or x::name
static bool is_member(Span code, const Token *token) {
    if (token - code.begin < 2)
        return false;
    bool joined = !token[-1].spaced;
    return is(token - 1, ".") || (joined && is(token - 1, ">") && is(token - 2, "-")) ||
           (joined && is(token - 1, ":") && is(token - 2, ":"));
}

// Two words in a row are a type and a name, unless the first is one of these.
static bool is_declared_here(Span code, const Token *token) {
    return token > code.begin && token[-1].kind == TOKEN_WORD &&
           !is_one_of(token[-1].text, "return else do case sizeof throw and or not xor compl "
                                      "bitand bitor not_eq and_eq or_eq xor_eq");
}

static const Token *end_of_statement(Span code, const Token *token) {
    while (token < code.end && !is_closer(token) && !is(token, ";") && !is(token, "{"))
        token = skip_group(token);
    return token < code.end && is(token, "{") ? skip_group(token) : token;
}

// A name declared in parentheses, as by `for`, lives on through the statement after them.
static const Token *end_of_scope(Span code, const Token *token) {
    while (token < code.end && !is_closer(token))
        token = skip_group(token);
    return token < code.end && is(token, ")") ? end_of_statement(code, token + 1) : token;
}

bool uses_outer_name(Span code, const char *name) {
    for (const Token *token = code.begin; token < code.end;) {
        if (!is(token, name) || is_member(code, token))
            token++;
        else if (is_declared_here(code, token))
            token = end_of_scope(code, token);
        else
            return true;
    }
    return false;
}

bool mentions(Span code, const char *word) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is(token, word))
            return true;
    return false;
}

static bool is_unsuffixed_literal(const Token *token) {
    if (token->kind != TOKEN_NUMBER)
        return false;
    const char *text = token->text;
    bool is_hexadecimal = starts_with(text, "0x") || starts_with(text, "0X");
    return strpbrk(text, is_hexadecimal ? "pP" : ".eE") &&
           !strpbrk(is_hexadecimal ? strpbrk(text, "pP") : text, "fFlL_");
}

bool has_unsuffixed_literal(Span code) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is_unsuffixed_literal(token))
            return true;
    return false;
}

static bool starts_block_statement(const Token *token) {
    return is_one_of(token->text, "if else for while switch {");
}

Formula split_formula(Span clause) {
    const Token *start = clause.begin;
    for (const Token *token = start; token < clause.end; token = skip_group(token))
        if (is(token, ";") || (is(token, "{") && starts_block_statement(start)))
            start = skip_group(token);
    return (Formula){{clause.begin, start}, {start, clause.end}};
}

enum { INDENT = 12 }; // of a body in the templates

const char *line_directive(Place place) {
    return format("#line %d %s", place.line, c_string_literal(place.file));
}

const char *implied_text(Place place, const char *text) {
    return format("%s\n%*s%s", line_directive(place), INDENT, "", text);
}

static void start_line(Text *text, const Token *token, const Token *previous, int indent) {
    Place place = token->place;
    if (previous)
        append(text, "\n");
    if (!previous || place.line != previous->place.line + 1 ||
        !equal(place.file, previous->place.file))
        append_format(text, "%s\n", line_directive(place));
    append_format(text, "%*s", token->kind == TOKEN_PRAGMA ? 0 : indent, "");
}

static bool shares_line(const Token *a, const Token *b) {
    return a->place.line == b->place.line && equal(a->place.file, b->place.file) &&
           a->kind != TOKEN_PRAGMA && b->kind != TOKEN_PRAGMA;
}

const char *code_text(Span code, const char *opening, bool wrap_literals) {
    Text text = {0};
    int depth = 0;
    for (const Token *token = code.begin; token < code.end; token++) {
        const Token *previous = token > code.begin ? token - 1 : NULL;
        depth -= is_closer(token);
        if (!previous || !shares_line(previous, token))
            start_line(&text, token, previous, INDENT + 4 * depth);
        else if (token->spaced)
            append(&text, " ");
        append(&text, previous ? "" : opening);
        bool wrap = wrap_literals && is_unsuffixed_literal(token);
        append(&text, wrap ? format("literal_t(%s)", token->text) : token->text);
        depth += is_opener(token);
    }
    return string_of(text);
}
