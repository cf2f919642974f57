#include "survey.h"

#include "code.h"

static bool ends_statement(const Token *token) {
    return is_one_of(token->text, "; { }");
}

// From the start of its statement.
static Span words_before(Span code, const Token *token) {
    const Token *start = token;
    while (start > code.begin && !ends_statement(start - 1))
        start--;
    return (Span){start, token};
}

static const Token *after_parentheses(Span code, const Token *token) {
    for (int depth = 0; token < code.end; token++)
        if ((depth += is(token, "(") - is(token, ")")) == 0)
            return token + 1;
    return token;
}

// The last word before a declaration's `=`, `;`, `[` or `{`. A function has none.
static const Token *variable_declared(Span code, const Token *start) {
    const Token *token = start;
    int angles = 0;
    while (token < code.end && !ends_statement(token) &&
           (angles || !is_one_of(token->text, "= [ , ("))) {
        angles += is(token, "<") - is(token, ">");
        bool has_arguments = is_one_of(token->text, "alignas __align__ __attribute__ decltype");
        token = has_arguments ? after_parentheses(code, token + 1) : token + 1;
    }
    bool has_name = token - start >= 2 && token[-1].kind == TOKEN_WORD && !is(token, "(");
    return has_name && token < code.end ? token - 1 : NULL;
}

static bool is_changeable(Span declaration) {
    bool is_const = false;
    for (const Token *token = declaration.begin; token < declaration.end; token++) {
        is_const = is(token, "const") || (is_const && !is(token, "*"));
        if (is_one_of(token->text, "constexpr operator __shared__ using typedef namespace struct "
                                   "class union enum concept"))
            return false;
    }
    return !is_const;
}

static const Token *variable_at(Span code, const Token *start) {
    const Token *name = variable_declared(code, start);
    return name && is_changeable((Span){start, name + 1}) ? name : NULL;
}

const Token *first_device_variable(Span code) {
    for (const Token *token = code.begin; token < code.end; token++) {
        if (!is_one_of(token->text, "__constant__ __device__ __managed__"))
            continue;
        Span before = words_before(code, token);
        const Token *name = variable_at(code, before.begin);
        if (name && name > token && !mentions(before, "extern"))
            return name;
    }
    return NULL;
}

const Token *first_host_variable(Span code) {
    int blocks = 0; // that are open, and no namespace's
    for (const Token *token = code.begin; token < code.end; token++) {
        bool starts = token == code.begin || ends_statement(token - 1);
        bool lasts = blocks == 0 || is_one_of(token->text, "static inline");
        const Token *name = starts && lasts ? variable_at(code, token) : NULL;
        if (name)
            return name;
        if (is(token, "{"))
            blocks += blocks > 0 || !(mentions(words_before(code, token), "namespace") ||
                                      (token > code.begin && token[-1].kind == TOKEN_STRING));
        blocks -= is(token, "}") && blocks > 0;
    }
    return NULL;
}

Strings namespaces_of(Span code) {
    Strings names = {0};
    int depth = 0;
    for (const Token *token = code.begin; token + 2 < code.end; token++) {
        depth += is(token, "{") - is(token, "}");
        bool is_used = token > code.begin && is(token - 1, "using");
        if (depth == 0 && is(token, "namespace") && token[1].kind == TOKEN_WORD && !is_used &&
            is_one_of(token[2].text, "{ :"))
            push_if_new(&names, token[1].text);
    }
    return names;
}

Strings outermost_words(Span code) {
    Strings words = {0};
    int depth = 0;
    for (const Token *token = code.begin; token < code.end; token++) {
        depth += is_opener(token) - is_closer(token);
        bool stands_alone =
            depth == 1 && token > code.begin && is(token - 1, "(") && is(token + 1, ")");
        if (token->kind == TOKEN_WORD && (depth == 0 || stands_alone))
            PUSH(words, token->text);
    }
    return words;
}

bool has_device_code(Span code) {
    for (const Token *token = code.begin; token < code.end; token++) {
        bool is_for_both =
            is(token + 1, "__host__") || (token > code.begin && is(token - 1, "__host__"));
        if (is_one_of(token->text, "__global__ __constant__") ||
            (is(token, "__device__") && !is_for_both))
            return true;
    }
    return false;
}

bool has_plain_function(Span code, const char *name) {
    bool is_declared = false;
    for (const Token *token = code.begin + 1; token < code.end; token++) {
        if (!is(token, name) || !is(token + 1, "("))
            continue;
        if (mentions(words_before(code, token), "template"))
            return false;
        is_declared = true;
    }
    return is_declared;
}
