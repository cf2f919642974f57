#include "token.h"

#include <string.h>

bool is(const Token *token, const char *text) {
    return equal(token->text, text);
}

bool is_opener(const Token *token) {
    return token->kind == TOKEN_PUNCTUATION && strchr("([{", token->text[0]);
}

bool is_closer(const Token *token) {
    return token->kind == TOKEN_PUNCTUATION && strchr(")]}", token->text[0]);
}

int length_of(Span span) {
    return (int)(span.end - span.begin);
}

const Token *skip_group(const Token *token) {
    int depth = 0;
    do {
        depth += is_opener(token) - is_closer(token);
        token++;
    } while (depth > 0);
    return token;
}

static bool opens_angle(Span within, const Token *token) {
    return is(token, "<") && token > within.begin && token[-1].kind == TOKEN_WORD &&
           (token[1].spaced || !is_one_of(token[1].text, "< ="));
}

const Token *skip_angled(Span within, const Token *token) {
    if (!opens_angle(within, token))
        return skip_group(token);
    int depth = 0;
    for (const Token *at = token; at < within.end; at = skip_group(at))
        if ((depth += opens_angle(within, at) - (is(at, ">") && !is(at - 1, "-"))) == 0)
            return at + 1;
    return token + 1;
}

bool is_call(Span span) {
    return length_of(span) > 0 && span.begin->kind == TOKEN_WORD &&
           is_parenthesised((Span){span.begin + 1, span.end});
}

bool is_parenthesised(Span span) {
    return length_of(span) > 0 && is(span.begin, "(") && skip_group(span.begin) == span.end;
}

Span inside(Span parenthesised) {
    return (Span){parenthesised.begin + 1, parenthesised.end - 1};
}

Spans split(Span span, const char *separator) {
    Spans parts = {0};
    const Token *start = span.begin;
    for (const Token *token = span.begin; token < span.end; token = skip_group(token))
        if (is(token, separator)) {
            PUSH(parts, ((Span){start, token}));
            start = token + 1;
        }
    if (length_of(span) > 0)
        PUSH(parts, ((Span){start, span.end}));
    return parts;
}

Spans split_list(Span span) {
    Spans parts = split(span, ",");
    parts.count -= parts.count > 1 && length_of(parts.items[parts.count - 1]) == 0;
    return parts;
}

Spans split_arguments(Span span) {
    Spans parts = {0};
    const Token *start = span.begin;
    for (const Token *token = start; token < span.end; token = skip_angled(span, token))
        if (is(token, ",")) {
            PUSH(parts, ((Span){start, token}));
            start = token + 1;
        }
    if (start < span.end)
        PUSH(parts, ((Span){start, span.end}));
    return parts;
}

const char *joined(Span words, const char *separator) {
    Strings texts = {0};
    for (const Token *word = words.begin; word < words.end; word++)
        PUSH(texts, word->text);
    return join(texts, separator);
}

Token *copy_of(Span span) {
    size_t bytes = (length_of(span) + 1) * sizeof(Token);
    return memcpy(allocate(bytes), span.begin, bytes);
}

Span without(Span span, const char *word) {
    Token *kept = copy_of(span), *end = kept;
    for (const Token *token = span.begin; token < span.end; token++)
        if (!is(token, word))
            *end++ = *token;
    *end = *span.end;
    return (Span){kept, end};
}

const char *unquoted(const Token *string) {
    const char *begin = string->text + 1;
    return substring(begin, begin + strlen(begin) - (*begin != '\0'));
}
