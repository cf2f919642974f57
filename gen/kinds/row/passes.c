// A body runs over its row once for each pass. A collective shares the pass of the one before it
// only where it plainly needs none of that pass's results.
#include "parts.h"

#include "text/code.h"

// By these, a change to one name could reach another.
static bool may_have_aliases(const Entry *entry, const HeaderWords *taken) {
    Span body = entry->body;
    for (const Token *token = body.begin; token < body.end; token++)
        if (map_get(&taken->macros, token->text))
            return true;
    for (const Token *token = body.begin; token < body.end; token++) {
        token = skip_collective(entry, entry->collectives.count, token);
        if (token < body.end && is_one_of(token->text, "& ["))
            return true;
    }
    return false;
}

// Where the declarator or the expression starts that holds the token.
static const Token *start_of_part(Steps steps, const Token *token) {
    Span code = step_with(steps, token)->code;
    const Token *start = code.begin;
    while (end_of_operand(code, start) < token)
        start = end_of_operand(code, start) + 1;
    return start;
}

// From `since`, the results of the current pass may have gone into any name that is mentioned, or
// into a branch or a loop.
static bool may_need_the_pass(const Entry *entry, int number, const Token *since) {
    const Collective *own = &entry->collectives.items[number];
    Span given = {own->call.begin + 1, own->call.end};
    if (own[-1].call.begin > own->call.begin)
        return true;
    for (const Token *token = since; token < own->call.begin; token++) {
        token = skip_collective(entry, number, token);
        if (token < own->call.begin && token->kind == TOKEN_WORD &&
            (mentions(given, token->text) || is_one_of(token->text, "if switch for while do")))
            return true;
    }
    return false;
}

void assign_passes(Entry *entry, Steps steps, const HeaderWords *taken) {
    bool may_share = !may_have_aliases(entry, taken);
    const Token *since = NULL;
    for (int number = 0, pass = -1; number < entry->collectives.count; number++) {
        Collective *own = &entry->collectives.items[number];
        if (!since || !may_share || may_need_the_pass(entry, number, since)) {
            since = start_of_part(steps, own->call.begin);
            pass++;
        }
        own->pass = pass;
    }
}
