#include "declaration.h"

static bool takes_parentheses(const Token *token) {
    return is_one_of(token->text, "decltype noexcept throw alignas __attribute__ __launch_bounds__ "
                                  "__cluster_dims__ __maxnreg__");
}

// The token after a word's parentheses, or else after any brackets, angle ones too.
static const Token *skip_part(Span code, const Token *token) {
    bool has_more = token + 1 < code.end && is(token + 1, "(");
    return takes_parentheses(token) && has_more ? skip_group(token + 1) : skip_angled(code, token);
}

bool is_specifier(const Token *token) {
    return is_one_of(token->text, "__global__ __host__ __device__ __forceinline__ __noinline__ "
                                  "inline static extern constexpr [") ||
           (takes_parentheses(token) && !is(token, "decltype"));
}

static Span without_specifiers(Span words) {
    Token *kept = copy_of(words), *end = kept;
    for (const Token *token = words.begin, *next; token < words.end; token = next) {
        next = skip_part(words, token);
        for (const Token *word = token; word < next && !is_specifier(token); word++)
            *end++ = *word;
    }
    *end = *words.end;
    return (Span){kept, end};
}

// A word starts the name afresh, unless `::` joins it to what comes before.
static bool starts_name(Span head, const Token *token) {
    bool is_scope = is(token, ":") && is(token + 1, ":");
    if (token == head.begin)
        return true;
    if (is_scope)
        return token->spaced || is_one_of(token[-1].text, "* &");
    return token->kind == TOKEN_WORD && !is_one_of(token[-1].text, ": operator template");
}

static void find_function(Declaration *declaration) {
    Span head = declaration->head;
    const Token *name = head.begin, *token = head.begin;
    for (; token < head.end && (!is(token, "(") || (token > name && is(token - 1, "operator")));
         token = skip_part(head, token))
        name = starts_name(head, token) ? token : name;
    if (token == head.end)
        return;
    declaration->name = (Span){name, token};
    declaration->parameters = (Span){token, skip_group(token)};
    declaration->result = without_specifiers((Span){head.begin, name});
    for (token = declaration->parameters.end; token + 1 < head.end; token = skip_part(head, token))
        if (is(token, "-") && is(token + 1, ">"))
            declaration->result = (Span){token + 2, head.end};
}

Declaration read_declaration(Span code) {
    if (length_of(code) > 1 && is(code.begin, "template"))
        code.begin += is(code.begin + 1, "<") && is(code.begin + 2, ">") ? 3 : 1;
    code.end -= length_of(code) > 0 && is(code.end - 1, ";");
    const Token *brace = code.begin;
    while (brace < code.end && !is(brace, "{"))
        brace = skip_angled(code, brace);
    Declaration declaration = {.head = {code.begin, brace}, .body = {brace, code.end}};
    bool has_class_key = is_one_of(code.begin->text, "struct class union");
    find_function(&declaration);
    declaration.is_class = has_class_key && length_of(declaration.name) == 0;
    return declaration;
}
