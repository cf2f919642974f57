#include "code.h"

bool mentions(Span code, const char *word) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (is(token, word))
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

const char *implied_start(Place place) {
    return format("%s\n%*s", line_directive(place), INDENT, "");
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

Code code_of(Span code) {
    Text start = {0}, text = {0};
    int depth = 0;
    for (const Token *token = code.begin; token < code.end; token++) {
        const Token *previous = token > code.begin ? token - 1 : NULL;
        depth -= is_closer(token);
        if (!previous || !shares_line(previous, token))
            start_line(previous ? &text : &start, token, previous, INDENT + 4 * depth);
        else if (token->spaced)
            append(&text, " ");
        append(&text, token->text);
        depth += is_opener(token);
    }
    return (Code){string_of(start), string_of(text)};
}
