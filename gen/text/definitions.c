#include "definitions.h"

#include "code.h"

// read_code() gives every branch of an #if, so a bracket may have no partner.
static const Token *after_group(Span code, const Token *token) {
    int depth = 0;
    do
        depth += is_opener(token) - is_closer(token);
    while (++token < code.end && depth > 0);
    return token;
}

static const Token *after_template_head(Span head, const Token *token) {
    int depth = 0;
    do
        depth += is(token, "<") - is(token, ">");
    while ((token = after_group(head, token)) < head.end && depth > 0);
    return token;
}

// The last word, outside template arguments, before the parameters, the bases or the value.
static const Token *name_in(Span head) {
    const Token *name = NULL;
    for (const Token *token = head.begin; token < head.end;) {
        bool is_attribute = name && is_one_of(name->text, "__attribute__ alignas decltype");
        bool has_bases = is(token, ":") && !is(token + 1, ":") && !is(token - 1, ":");
        if (is(token, "operator"))
            return token;
        if ((is(token, "(") && !is_attribute) || is(token, "=") || has_bases)
            break;
        name = token->kind == TOKEN_WORD && !is(token, "final") ? token : name;
        token = is(token, "<") ? after_template_head(head, token) : after_group(head, token);
    }
    return name;
}

static void add_from(Span code, bool is_in_template, DefinitionList *all) {
    for (const Token *start = code.begin, *end; start < code.end; start = end) {
        const Token *brace = start;
        while (brace < code.end && !is_one_of(brace->text, "; {"))
            brace = after_group(code, brace);
        end = brace < code.end ? after_group(code, brace) : brace;
        Span head = {start, brace};
        bool has_body = brace < code.end && is(brace, "{");
        bool is_generic = is_in_template || mentions(head, "template") || mentions(head, "auto");
        const Token *name = name_in(head);
        bool is_namespace =
            mentions(head, "namespace") || (has_body && brace[-1].kind == TOKEN_STRING);
        if (name && !is_namespace && (has_body || mentions(head, "=") || !mentions(head, "(")))
            PUSH(*all, ((Definition){name, head, {start, end}, is_generic}));
        if (has_body && (is_namespace || !mentions(head, "(")))
            add_from((Span){brace + 1, end - 1}, is_generic, all);
    }
}

void add_definitions(const char *file, Directives directives, DefinitionList *all) {
    add_from(read_code(file), false, all);
    FOR_EACH (directive, directives) {
        Span words = directive->operands;
        if (equal(directive->name, "define") && length_of(words) > 1)
            PUSH(*all, ((Definition){words.begin, {words.begin, words.begin}, words, true}));
    }
}
