#include "statements.h"

#include "base/bounds.h"

typedef struct {
    const Guard *guard;
    bool is_in_block;
    int depth;
} Nesting;

static const Token *statement(Span rest, Nesting nesting, Steps *steps);

static void statements(Span code, Nesting nesting, Steps *steps) {
    while (code.begin < code.end)
        code.begin = statement(code, nesting, steps);
}

static const Token *plain_statement(Span rest, Nesting nesting, Steps *steps) {
    const Token *end = rest.begin;
    while (end < rest.end && !is(end, ";"))
        end = skip_group(end);
    if (end > rest.begin)
        PUSH(*steps, ((Step){{rest.begin, end}, nesting.guard, nesting.is_in_block}));
    return end + (end < rest.end);
}

static Guard *guard_with(const Token *keyword, Nesting *nesting) {
    Guard *guard = allocate(sizeof *guard);
    *guard = (Guard){keyword, {keyword, keyword}, nesting->guard};
    nesting->guard = guard;
    return guard;
}

// A loop's condition runs any number of times, and another's once.
static const Token *guarded_statement(Span rest, const Token *opener, Nesting outer, Steps *steps) {
    Nesting inner = outer;
    Guard *guard = guard_with(rest.begin, &inner);
    guard->condition = inside((Span){opener, skip_group(opener)});
    outer.is_in_block = true;
    statements(guard->condition, is_one_of(rest.begin->text, "if switch") ? outer : inner, steps);
    const Token *end = statement((Span){skip_group(opener), rest.end}, inner, steps);
    bool has_else = end < rest.end && is(rest.begin, "if") && is(end, "else");
    return has_else ? statement((Span){end + 1, rest.end}, inner, steps) : end;
}

static const Token *do_statement(Span rest, Nesting nesting, Steps *steps) {
    Guard *guard = guard_with(rest.begin, &nesting);
    guard->condition.begin = statement((Span){rest.begin + 1, rest.end}, nesting, steps);
    guard->condition.end =
        plain_statement((Span){guard->condition.begin, rest.end}, nesting, steps);
    return guard->condition.end;
}

static const Token *after_label(Span rest) {
    const Token *token = rest.begin;
    while (token < rest.end && !(is(token, ":") && !is(token + 1, ":") && !is(token - 1, ":")))
        token = skip_group(token);
    return token + (token < rest.end);
}

// Returns the token after it.
static const Token *statement(Span rest, Nesting nesting, Steps *steps) {
    while (rest.begin < rest.end && rest.begin->kind == TOKEN_PRAGMA)
        rest.begin++;
    const Token *first = rest.begin;
    if (length_of(rest) < 2 || ++nesting.depth > MAX_BRACKET_DEPTH)
        return plain_statement(rest, nesting, steps);
    const Token *opener = first + 1 + is(first + 1, "constexpr");
    if (is_one_of(first->text, "if switch for while") && opener < rest.end && is(opener, "("))
        return guarded_statement(rest, opener, nesting, steps);
    if (is(first, "do"))
        return do_statement(rest, nesting, steps);
    if (is_one_of(first->text, "case default"))
        return after_label(rest);
    if (!is(first, "{"))
        return plain_statement(rest, nesting, steps);
    nesting.is_in_block = true;
    statements(inside((Span){first, skip_group(first)}), nesting, steps);
    return skip_group(first);
}

Steps read_steps(Span body) {
    Steps steps = {0};
    statements(body, (Nesting){0}, &steps);
    return steps;
}

// ---- Within a step ------------------------------------------------------------------------------

// Only what is plainly the `<A, B>` of a template, since a comparison's operands must be seen.
static const Token *skip_part(Span code, const Token *token) {
    if (!is(token, "<"))
        return skip_group(token);
    const Token *end = token + 1;
    while (end < code.end && (end->kind != TOKEN_PUNCTUATION || is_one_of(end->text, ", :")))
        end++;
    return end + 1 < code.end && is(end, ">") && is_one_of(end[1].text, "( {") ? end + 1
                                                                               : token + 1;
}

const Token *end_of_operand(Span code, const Token *from) {
    while (from < code.end && !is_closer(from) && !is_one_of(from->text, ", ;"))
        from = skip_part(code, from);
    return from;
}

static bool starts_lambda(Span code, const Token *token) {
    return is(token, "[") &&
           (token == code.begin || (token[-1].kind == TOKEN_PUNCTUATION && !is_closer(token - 1)));
}

static bool short_circuits(Span code, const Token *token) {
    bool is_doubled =
        is_one_of(token->text, "& |") && is(token + 1, token->text) && !token[1].spaced;
    bool is_reference = token > code.begin && is_one_of(token[-1].text, "auto T");
    return is_one_of(token->text, "? and or") || (is_doubled && !is_reference);
}

const Token *obstacle_before(const Step *step, const Token *token) {
    Span code = step->code;
    const Token *found = NULL, *lambda = NULL;
    for (const Token *at = code.begin; at < token;) {
        const Token *next = skip_part(code, at);
        if (is_one_of(at->text, ", ;"))
            found = lambda = NULL;
        else if (!found && short_circuits(code, at))
            found = at;
        else if (starts_lambda(code, at))
            lambda = at;
        if (next <= token) {
            lambda = is(at, "{") ? NULL : lambda;
            at = next;
        } else if (found || lambda) {
            return found ? found : lambda;
        } else if (at > code.begin && is_one_of(at[-1].text, "sizeof decltype noexcept")) {
            return at - 1;
        } else {
            at++;
        }
    }
    return found;
}

const Token *jump_in(const Step *step) {
    for (const Token *token = step->code.begin; token < step->code.end; token = skip_group(token))
        if (is_one_of(token->text, "return goto break continue throw"))
            return token;
    return NULL;
}
