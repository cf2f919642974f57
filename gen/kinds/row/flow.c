// Follows what differs between the elements of a row, through assignments, branches and loops.
#include "parts.h"

#include "base/diagnostic.h"
#include "text/code.h"
#include "text/scopes.h"

typedef struct {
    const Token *source; // the argument or the `i` that it has come from
    const Token *target; // the name, where it was assigned
} Difference;

typedef struct {
    const Entry *entry;
    const char **keys;        // of each token. A local's is not that of the argument which it hides
    Map differences;          // by key
    const Token *jump_source; // by which some elements have left, and skip the later steps
    bool has_spread;
} Flow;

static const char *key_of(const Flow *flow, const Token *token) {
    return flow->keys[token - flow->entry->body.begin];
}

static void add_outer_name(Flow *flow, const char *name, bool differs) {
    Span body = flow->entry->body;
    const char *key = format("::%s", name);
    for (const Token *use = body.begin; (use = next_outer_use(body, use, name)) < body.end; use++)
        flow->keys[use - body.begin] = key;
    if (differs)
        map_put(&flow->differences, key, allocate(sizeof(Difference)));
}

static Flow start_flow(const Entry *entry) {
    Flow flow = {.entry = entry, .keys = allocate(length_of(entry->body) * sizeof(char *))};
    for (int at = 0; at < length_of(entry->body); at++)
        flow.keys[at] = entry->body.begin[at].text;
    FOR_EACH (argument, entry->arguments)
        add_outer_name(&flow, argument->name,
                       ONLY(argument->role) & READ_ROLES && argument->extent != OPGEN_EXTENT_ROW);
    if (!find_argument(entry, "i"))
        add_outer_name(&flow, "i", true);
    return flow;
}

// What makes the code's value differ, or NULL.
static const Token *source_in(const Flow *flow, Span code) {
    for (const Token *token = code.begin; token < code.end; token++) {
        token = skip_collective(flow->entry, flow->entry->collectives.count, token);
        bool is_name = token < code.end && token->kind == TOKEN_WORD && !is(token - 1, ".");
        const Difference *own = is_name ? map_get(&flow->differences, key_of(flow, token)) : NULL;
        if (own)
            return own->source ? own->source : token;
    }
    return NULL;
}

// What makes the step run for some elements and not for others, or NULL.
static const Token *source_of_guards(const Flow *flow, const Step *step) {
    const Token *source = flow->jump_source;
    for (const Guard *guard = step->guard; guard && !source; guard = guard->outer)
        source = source_in(flow, guard->condition);
    return source;
}

// ---- Changes to a name --------------------------------------------------------------------------

typedef struct {
    Span from;    // the code that the new value comes from; {0} if there is no change
    bool forgets; // all of the old value
} Change;

// The `=` of an assignment whose operator starts here, or NULL.
static const Token *assignment_at(const Token *sign) {
    bool is_shift = is_one_of(sign->text, "< >") && is(sign + 1, sign->text);
    sign += is_shift ? 2 : is_one_of(sign->text, "+ - * / % & | ^");
    return is(sign, "=") && !is(sign + 1, "=") ? sign : NULL;
}

static bool is_increment(const Token *sign) {
    return is_one_of(sign->text, "+ -") && is(sign + 1, sign->text);
}

// As in `sincos(x, &s, &c)`, or in `swap(a, b);`, which can have no other purpose.
static bool is_handed_over(const Step *step, const Token *name) {
    bool is_address = is(name - 1, "&");
    if (!is_one_of(name[-1 - is_address].text, "( , =") || !is_one_of(name[1].text, ", ) ;"))
        return false;
    return is_address || (is_call(step->code) && !is(name - 1, "=") &&
                          opener_around(step->code, name) == step->code.begin + 1);
}

static Change change_to(const Step *step, const Token *name) {
    Span code = step->code;
    const Token *next = name + 1;
    while (next < code.end && (is(next, "[") || (is(next, ".") && next[1].kind == TOKEN_WORD)))
        next = is(next, "[") ? skip_group(next) : next + 2;
    const Token *equals = next < code.end ? assignment_at(next) : NULL;
    if (equals && obstacle_before(step, name))
        return (Change){code, false};
    if (equals)
        return (Change){{next == name + 1 ? equals : name, end_of_operand(code, equals)},
                        equals == name + 1};
    if (is_declared_at(code, name) && is_one_of(next->text, "( { , ] :"))
        return (Change){{name + 1, is(next, "(") || is(next, "{") ? skip_group(next)
                                   : is_one_of(next->text, ", ]") && mentions(code, "auto")
                                       ? code.end
                                       : next},
                        false};
    if (is_increment(next) || is_increment(name - 2))
        return (Change){obstacle_before(step, name) ? code : (Span){name, next}, false};
    return (Change){is_handed_over(step, name) ? code : (Span){0}, false};
}

static bool is_constant(const Flow *flow, const Token *name) {
    const Argument *argument = find_argument(flow->entry, name->text);
    return key_of(flow, name) != name->text && !(argument && role_info[argument->role].is_written);
}

static void follow_name(Flow *flow, const Step *step, const Token *name) {
    Change change = change_to(step, name);
    if (!change.from.begin || is_constant(flow, name))
        return;
    const char *key = key_of(flow, name);
    const Token *source = source_of_guards(flow, step);
    source = source ? source : source_in(flow, change.from);
    if (source && !map_get(&flow->differences, key)) {
        Difference *difference = allocate(sizeof *difference);
        *difference = (Difference){source, name};
        map_put(&flow->differences, key, difference);
        flow->has_spread = true;
    } else if (!source && change.forgets && !step->guard && !step->is_in_block) {
        map_put(&flow->differences, key, NULL);
    }
}

static void follow_step(Flow *flow, const Step *step) {
    for (const Token *token = step->code.begin; token < step->code.end; token++)
        if (token->kind == TOKEN_WORD && !is(token - 1, "."))
            follow_name(flow, step, token);
    if (jump_in(step) && !flow->jump_source) {
        flow->jump_source = source_of_guards(flow, step);
        flow->has_spread |= flow->jump_source != NULL;
    }
}

static const Guard *outermost_guard(const Step *step) {
    const Guard *guard = step->guard;
    while (guard && guard->outer)
        guard = guard->outer;
    return guard;
}

// Those under one guard, if the first has any. Returns the step after them.
static const Step *follow_steps(Flow *flow, const Step *first, const Step *end) {
    const Token *earlier_jump = flow->jump_source;
    const Step *last = first;
    while (first->guard && last + 1 < end && outermost_guard(last + 1) == outermost_guard(first))
        last++;
    Span all = {first->guard ? outermost_guard(first)->keyword : first->code.begin, last->code.end};
    bool loops = first->guard && (mentions(all, "for") || mentions(all, "while"));
    do {
        flow->has_spread = false;
        for (const Step *step = first; step <= last; step++)
            follow_step(flow, step);
    } while (loops && flow->has_spread);
    if (!mentions(all, "return") && !mentions(all, "goto"))
        flow->jump_source = earlier_jump;
    return last + 1;
}

// ---- The check ----------------------------------------------------------------------------------

// A lambda that sets it, or a reference to it, would get past all of the above.
static const Token *hidden_change(const Flow *flow, Steps steps, const char *key) {
    FOR_EACH (step, steps)
        for (const Token *use = step->code.begin; use < step->code.end; use++) {
            if (!equal(key_of(flow, use), key))
                continue;
            const Token *obstacle = obstacle_before(step, use);
            bool is_bound = is(use - 1, "=") && (is(use - 3, "&") && !is(use - 4, "&")) &&
                            is_declared_at(step->code, use - 2);
            if (is_bound || (is(use - 1, "&") && is(use - 2, "=")) ||
                (obstacle && is(obstacle, "[") && change_to(step, use).from.begin))
                return use;
        }
    return NULL;
}

static bool check_output(const Flow *flow, Steps steps, const char *name) {
    const char *key = format("::%s", name);
    const Token *hidden = hidden_change(flow, steps, key);
    if (hidden)
        return error_at(hidden->place,
                        "'%s' is an 'out row', so set it by name, and not in a lambda or through a "
                        "reference",
                        name);
    const Difference *own = map_get(&flow->differences, key);
    return !own || error_at(own->target->place,
                            "'%s' is an 'out row', and here depends on '%s', which differs along "
                            "the row; fold that with a collective, such as row_sum",
                            name, own->source->text);
}

bool check_row_outputs(const Entry *entry, Steps steps) {
    Flow flow = start_flow(entry);
    for (const Step *step = steps.items; step && step < steps.items + steps.count;)
        step = follow_steps(&flow, step, steps.items + steps.count);
    bool is_valid = true;
    FOR_EACH (argument, entry->arguments)
        if (argument->role == ROLE_OUT && argument->extent == OPGEN_EXTENT_ROW)
            is_valid &= check_output(&flow, steps, argument->name);
    return is_valid;
}
