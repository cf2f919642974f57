#include "parse.h"

#include "arguments.h"
#include "base/diagnostic.h"
#include "clauses.h"
#include "instances.h"
#include "kinds/kinds.h"
#include "model/headers.h"
#include "model/names.h"
#include "structs.h"
#include "text/code.h"

#define OTHER_KEYWORDS "INCLUDE INSTANCES EXPAND GRADIENT TYPE"

static bool is_keyword(const Token *token) {
    return token->kind == TOKEN_WORD &&
           (find_kind(token->text) || is_one_of(token->text, OTHER_KEYWORDS));
}

const char *keywords(void) {
    return format("%s " OTHER_KEYWORDS, kind_names());
}

static bool starts_entry(const Token *token) {
    return is_keyword(token) && is(token + 1, "(");
}

// Within an entry, a later keyword may be the list's own name for something.
static bool surely_starts_entry(const Token *token) {
    return starts_entry(token) && is_one_of(token->text, PREDEFINED_KEYWORDS);
}

static const char *partner_of(const Token *opener) {
    return is(opener, "(") ? ")" : is(opener, "[") ? "]" : "}";
}

static const Token *unbalanced(const Token *opener) {
    error_at(opener->place, "this '%s' has no closing '%s'", opener->text, partner_of(opener));
    return NULL;
}

// The token after the entry's last parenthesis, or NULL after an error. The next entry also ends
// the search, so that one missing bracket does not swallow the rest of the list.
static const Token *end_of_entry(const Token *keyword) {
    const Token *open[MAX_BRACKET_DEPTH] = {keyword + 1};
    const Token *token = keyword + 2;
    for (int depth = 1; depth > 0; token++) {
        if (token->kind == TOKEN_END || surely_starts_entry(token))
            return unbalanced(open[depth - 1]);
        if (is_closer(token) && !is(token, partner_of(open[--depth])))
            return unbalanced(open[depth]);
        if (is_opener(token) && depth == MAX_BRACKET_DEPTH) {
            error_at(token->place, "brackets nest more than %d deep", MAX_BRACKET_DEPTH);
            return NULL;
        }
        if (is_opener(token))
            open[depth++] = token;
    }
    return token;
}

static bool operator_name(Span field, Entry *entry) {
    if (length_of(field) != 1)
        return error_at(field.begin->place, "expected the operator's name, a single word");
    entry->name = field.begin->text;
    return check_operator_name(field.begin);
}

static bool is_used(const Axis *axis, const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if ((argument->type == axis->type && !has_values(axis)) ||
            mentions(argument->spelt_type, axis->name))
            return true;
    return mentions(entry->body, axis->name) ||
           mentions(entry->body, format("%s_storage", axis->name)) ||
           (entry->kind->uses_axis && entry->kind->uses_axis(entry, axis));
}

static bool check_axes(const Entry *entry) {
    FOR_EACH (axis, entry->axes)
        if (!is_used(*axis, entry))
            return error_at((*axis)->place, "nothing uses the axis '%s'", (*axis)->name);
    return true;
}

static bool body(Entry *entry) {
    if (length_of(entry->body) == 0)
        return error_at(entry->place, "'%s' has an empty body", entry->name);
    if (!entry->kind->clauses)
        PUSH(entry->code, entry->body);
    else if (!parse_clauses(entry))
        return false;
    return entry->kind->check(entry) && check_axes(entry);
}

// KIND(name, types, (arguments), body)
static void operator_entry(const Token *keyword, Span contents, Syntax *syntax) {
    Entry entry = {.kind = find_kind(keyword->text), .place = keyword->place};
    Spans fields = split(contents, ",");
    if (fields.count < 4) {
        error_at(entry.place, "expected %s(name, types, (arguments), %s)", keyword->text,
                 entry.kind->clauses ? "clauses" : "body");
        return;
    }
    entry.body = (Span){fields.items[3].begin, contents.end};
    bool named = operator_name(fields.items[0], &entry);
    Types types = {0};
    bool typed = parse_type_set(fields.items[1], &types);
    entry.instances = instances_over_t(types);
    if (named && typed && parse_common_clauses(fields.items[2], &entry) &&
        parse_arguments(fields.items[2], &entry) && body(&entry))
        PUSH(syntax->entries, entry);
}

static void instances_entry(const Token *keyword, Span contents, Syntax *syntax) {
    Entry entry = {.place = keyword->place, .is_expand = is(keyword, "EXPAND")};
    Spans fields = split(contents, ",");
    if (fields.count < 2)
        error_at(entry.place, "expected %s(name, clauses, %s)", keyword->text,
                 entry.is_expand ? "text" : "declaration");
    else if (operator_name(fields.items[0], &entry) &&
             parse_instances((Span){fields.items[1].begin, contents.end}, &entry))
        PUSH(syntax->entries, entry);
}

// INCLUDE("file") or INCLUDE("file", global)
static void include_entry(const Token *keyword, Span contents, Syntax *syntax) {
    Spans fields = split_list(contents);
    Header header = {.place = keyword->place, .is_global = fields.count > 1};
    if (header.is_global && (fields.count > 2 || !equal(joined(fields.items[1], " "), "global")))
        error_at(keyword->place, "expected INCLUDE(\"file.h\") or INCLUDE(\"file.h\", global)");
    else if (parse_file_name(fields.count ? fields.items[0] : contents, "INCLUDE", &header.path))
        PUSH(syntax->headers, header);
}

static bool is_a_word(Span span) {
    return length_of(span) == 1 && span.begin->kind == TOKEN_WORD;
}

static bool read_way(Span field, Gradient *gradient) {
    if (is_a_word(field)) {
        gradient->by_hand = field.begin;
        return true;
    }
    if (!is_call(field) || !is(field.begin, "wrt"))
        return false;
    gradient->wanted = split_list(inside((Span){field.begin + 1, field.end}));
    FOR_EACH (name, gradient->wanted)
        if (!is_a_word(*name))
            return false;
    return gradient->wanted.count > 0;
}

static void gradient_entry(const Token *keyword, Span contents, Syntax *syntax) {
    Spans fields = split_list(contents);
    Gradient gradient = {.place = keyword->place, .name = contents.begin};
    if (fields.count == 0 || fields.count > 2 || !is_a_word(fields.items[0]) ||
        (fields.count == 2 && !read_way(fields.items[1], &gradient)))
        error_at(
            keyword->place,
            "expected GRADIENT(name), GRADIENT(name, wrt(inputs)) or GRADIENT(name, backward)");
    else
        PUSH(syntax->gradients, gradient);
}

static const Token *next_entry(const Token *token) {
    while (token->kind != TOKEN_END && !starts_entry(token))
        token++;
    return token;
}

static const Token *entry(const Token *keyword, Syntax *syntax) {
    const Token *end = end_of_entry(keyword);
    if (!end)
        return next_entry(keyword + 1);
    Span contents = inside((Span){keyword + 1, end});
    if (is(keyword, "INCLUDE"))
        include_entry(keyword, contents, syntax);
    else if (is_one_of(keyword->text, "INSTANCES EXPAND"))
        instances_entry(keyword, contents, syntax);
    else if (is(keyword, "TYPE"))
        parse_struct(keyword, contents, syntax);
    else if (is(keyword, "GRADIENT"))
        gradient_entry(keyword, contents, syntax);
    else
        operator_entry(keyword, contents, syntax);
    return end;
}

// Skips the token's line and whatever that line opens, which is most likely a misspelt entry.
static const Token *stray_text(const Token *token) {
    if (is_keyword(token))
        error_at(token->place, "expected '(' after %s", token->text);
    else
        error_at(token->place, "expected an entry such as MAP(...), found '%s'%s", token->text,
                 suggestion(token->text, keywords()));
    int depth = 0;
    do {
        depth += is_opener(token) - is_closer(token);
        token++;
    } while (token->kind != TOKEN_END && !starts_entry(token) &&
             (depth > 0 || token->place.line == token[-1].place.line));
    return token;
}

Syntax parse_list(Span tokens, const char *prefix) {
    Syntax syntax = {.prefix = prefix};
    forget_structs();
    for (const Token *token = tokens.begin; token < tokens.end;) {
        if (starts_entry(token))
            token = entry(token, &syntax);
        else if (is(token, ";") || is(token, ",") || token->kind == TOKEN_PRAGMA)
            token++;
        else
            token = stray_text(token);
    }
    return syntax;
}
