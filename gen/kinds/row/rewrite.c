// A ROW's body as its kernels want it: the same meaning, in words that know of passes and packs.
// Its brackets must still pair up.
#include "parts.h"

#include "text/code.h"
#include "text/directives.h"
#include "text/scopes.h"

#define PICK "opgen_row.opgen_is_at"

// row_sum(x) becomes OPGEN_COLLECTIVE(0, x), and row_fold(name, x) likewise.
static void number_collectives(const Entry *entry, Token *tokens) {
    FOR_EACH (collective, entry->collectives) {
        Token *name = tokens + (collective->call.begin - entry->body.begin);
        int number = (int)(collective - entry->collectives.items);
        name->text = "OPGEN_COLLECTIVE";
        if (collective->reduction)
            name[2].text = format("%d", number);
        else
            name[1].text = format("(%d, ", number);
    }
}

// Around the argument that is the same for a whole row, by the signs on each side of it.
static void mark_checks(const Entry *entry, Token *tokens) {
    FOR_EACH (collective, entry->collectives) {
        const Way *way = collective->way;
        if (!way->unmet)
            continue;
        Token *before = tokens + (collective->of_row.begin - 1 - entry->body.begin);
        Token *after = tokens + (collective->of_row.end - entry->body.begin);
        before->text = format("%s opgen::checked<opgen::%s%s>(opgen_row, " REQUIRE ", %d, ",
                              before->text, way->name, way->has_parts ? "_way" : "",
                              message_number(entry, c_string_literal(way->unmet)));
        after->text = format(")%s", after->text);
    }
}

static bool declares(Span condition) {
    for (const Token *token = condition.begin; token < condition.end; token = skip_group(token))
        if (token->kind == TOKEN_WORD &&
            (is(token + 1, "{") || (is(token + 1, "=") && !is(token + 2, "="))))
            return true;
    return false;
}

static bool is_in_parentheses(Span body, const Token *token) {
    const Token *opener = opener_around(body, token);
    return opener && is(opener, "(");
}

static bool has_collective(const Entry *entry, Steps steps, const Step *step) {
    FOR_EACH (collective, entry->collectives)
        if (step_with(steps, collective->call.begin) == step)
            return true;
    return false;
}

// For OPGEN_LEAVE_IF_DONE: after a statement, or between an `if` and its branches.
static Span with_exits(const Entry *entry, Token *tokens) {
    Span body = entry->body;
    Steps steps = read_steps(body);
    LIST(Token) all = {0};
    int copied = 0;
    FOR_EACH (step, steps) {
        const Token *first = step->code.begin, *end = step->code.end;
        if (end == body.end || !has_collective(entry, steps, step))
            continue;
        if (!is_in_parentheses(body, first) && is(end, ";")) {
            while (copied <= end - body.begin)
                PUSH(all, tokens[copied++]);
            PUSH(all, ((Token){TOKEN_WORD, "OPGEN_LEAVE_IF_DONE", end->place, true}));
            PUSH(all, *end);
        } else if (is(first - 1, "(") && is(first - 2, "if") && is(end, ")") &&
                   !declares(step->code)) {
            tokens[first - 1 - body.begin].text = "(const bool opgen_holds = bool(";
            tokens[end - body.begin].text =
                "); opgen_row.opgen_is_done()) return; else if (opgen_holds)";
        }
    }
    while (copied <= length_of(body))
        PUSH(all, tokens[copied++]);
    return (Span){all.items, all.items + all.count - 1};
}

// A lambda may not have captured `opgen_row`.
static bool sees_the_row(Steps steps, const Token *token) {
    const Step *step = step_with(steps, token);
    return step && !mentions((Span){step->code.begin, token}, "[");
}

// Such as the `i == label` of `(i == label ? x : 0)`, with one token on each side.
static bool is_plain_equality(Span body, const Token *left) {
    if (left < body.begin || body.end - left < 5)
        return false;
    bool starts =
        is_one_of(left[-1].text, "( , ?") || (is(left - 1, "=") && left[-2].kind == TOKEN_WORD);
    return starts && is(left + 1, "=") && is(left + 2, "=") && is_one_of(left[4].text, "? )");
}

// That is how a body picks an element, and a pack's lanes can share most of such a comparison.
static void mark_picks(const Entry *entry, Token *tokens) {
    Span body = entry->body;
    for (const Token *use = body.begin; use < body.end && !find_argument(entry, "i"); use++) {
        if (!is(use, "i") || !entry->is_argument[use - body.begin])
            continue;
        const Token *left = is_plain_equality(body, use) ? use : use - 3;
        const Token *other = left == use ? use + 3 : left;
        if (!is_plain_equality(body, left) || is(other, "i"))
            continue;
        Token *token = tokens + (left - body.begin);
        token[0].text = PICK;
        token[1] = (Token){token[1].kind, "(", token[1].place, false};
        token[3] = (Token){token[2].kind, ")", token[3].place, false};
        token[2] = (Token){other->kind, other->text, token[2].place, false};
    }
}

// A pack's lanes can share a random block too.
static void mark_draws(const Entry *entry, Token *tokens) {
    Span body = entry->body;
    Steps steps = read_steps(body);
    FOR_EACH (word, entry->draws)
        for (const Token *use = body.begin; (use = next_outer_use(body, use, *word)) < body.end;
             use++)
            if (is(use + 1, "(") && sees_the_row(steps, use))
                tokens[use + 1 - body.begin].text = "(opgen_row.opgen_lane(), ";
}

// Each learns in which pass it stands.
static void mark_requirements(const Entry *entry, Token *tokens) {
    for (const Token *token = entry->body.begin; token < entry->body.end; token++)
        if (is(token, REQUIRE))
            tokens[skip_group(token + 1) - 2 - entry->body.begin].text =
                format("%s, opgen_row", skip_group(token + 1)[-2].text);
}

Span rewritten_body(const Entry *entry) {
    Token *tokens = copy_of(entry->body);
    number_collectives(entry, tokens);
    mark_checks(entry, tokens);
    mark_picks(entry, tokens);
    mark_draws(entry, tokens);
    mark_requirements(entry, tokens);
    return with_exits(entry, tokens);
}

bool picks_elements(const Entry *entry) {
    Token *tokens = copy_of(entry->body);
    mark_picks(entry, tokens);
    return mentions((Span){tokens, tokens + length_of(entry->body)}, PICK);
}
