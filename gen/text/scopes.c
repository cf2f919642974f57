#include "scopes.h"

// x.name, x->name or x::name
static bool is_member(Span code, const Token *token) {
    if (token - code.begin < 2)
        return false;
    bool joined = !token[-1].spaced;
    return is(token - 1, ".") || (joined && is(token - 1, ">") && is(token - 2, "-")) ||
           (joined && is(token - 1, ":") && is(token - 2, ":"));
}

static bool may_be_type(const Token *token) {
    return token->kind == TOKEN_WORD &&
           !is_one_of(token->text, "return else do case sizeof throw and or not xor compl "
                                   "bitand bitor not_eq and_eq or_eq xor_eq");
}

// The token before this one or, if that closes a bracket, its partner.
static const Token *skip_back(const Token *token) {
    int depth = 0;
    do {
        token--;
        depth += is_closer(token) - is_opener(token);
    } while (depth > 0);
    return token;
}

const Token *opener_around(Span code, const Token *token) {
    while (token > code.begin && !is_opener(token - 1))
        token = skip_back(token);
    return token > code.begin ? token - 1 : NULL;
}

// A block ends a statement, and the braces of `T a{1}, b` do not.
static bool starts_statement(Span code, const Token *token) {
    return token == code.begin || is_opener(token - 1) || is(token - 1, ";") ||
           (is(token - 1, "}") && token->kind == TOKEN_WORD);
}

// Two words in a row are a type and a name. So is `T &name =`, since no product can be assigned.
static bool follows_type(Span code, const Token *name) {
    const Token *token = name;
    while (token > code.begin && is_one_of(token[-1].text, "& *"))
        token--;
    bool is_initialised = is(name + 1, "=") && !is(name + 2, "=");
    return name->kind == TOKEN_WORD && token > code.begin && may_be_type(token - 1) &&
           (token == name || is_initialised);
}

// T a = x, name
static bool continues_declaration(Span code, const Token *name) {
    while (name > code.begin && is_one_of(name[-1].text, "& *"))
        name--;
    if (name == code.begin || !is(name - 1, ","))
        return false;
    const Token *token = name;
    while (!starts_statement(code, token))
        token = skip_back(token);
    while (token < name && !follows_type(code, token) &&
           (token->kind == TOKEN_WORD || is_one_of(token->text, ": & *")))
        token++;
    return token < name && follows_type(code, token);
}

// The `[` of `auto [a, name] =`, or NULL.
static const Token *binding_of(Span code, const Token *name) {
    const Token *token = name;
    while (token - code.begin > 2 && is(token - 1, ",") && token[-2].kind == TOKEN_WORD)
        token -= 2;
    const Token *opener = token - 1;
    if (token - code.begin < 2 || !is(opener, "["))
        return NULL;
    for (token = opener - 1; token > code.begin && is(token, "&");)
        token--;
    return is(token, "auto") ? opener : NULL;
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

// Where the scope of a name's declaration is to be counted from, or NULL if it is a use.
static const Token *declaration_at(Span code, const Token *name) {
    bool is_declarator = follows_type(code, name) || continues_declaration(code, name);
    return is_declarator ? name : binding_of(code, name);
}

bool is_declared_at(Span code, const Token *name) {
    return declaration_at(code, name) != NULL;
}

const Token *next_unqualified(Span code, const Token *from, const char *name) {
    while (from < code.end && (!is(from, name) || is_member(code, from)))
        from++;
    return from;
}

const Token *next_outer_use(Span code, const Token *from, const char *name) {
    for (const Token *token = from; (token = next_unqualified(code, token, name)) < code.end;) {
        const Token *declaration = declaration_at(code, token);
        if (!declaration)
            return token;
        token = end_of_scope(code, declaration);
    }
    return code.end;
}

bool uses_outer_name(Span code, const char *name) {
    return next_outer_use(code, code.begin, name) != code.end;
}
