// Which sums over its row a gradient needs. kernel/gradient/tape.hpp takes them, and uses them.
#include "parts.h"

#include "base/diagnostic.h"
#include "text/code.h"
#include "text/scopes.h"

enum { THE_OUTPUTS = -1, ITS_TIES = -1 }; // as in tape.hpp

static bool is_detached(const Collective *collective, const Entry *primal,
                        const HeaderWords *taken) {
    Span call = collective->call;
    return call.begin && call.begin - primal->body.begin >= 2 && is(call.begin - 1, "(") &&
           next_outer_use(primal->body, call.begin - 2, "detach") == call.begin - 2 &&
           is(call.end, ")") && !is_taken("detach", primal, taken);
}

static bool has_real_result(const Collective *collective) {
    const Operator *op = collective->reduction;
    Arguments arguments = op ? first_entry(op)->arguments : (Arguments){0};
    return op ? may_be_real(op,
                            (int)(first_argument(first_entry(op), WRITTEN_ROLES) - arguments.items))
              : collective->way->is_real;
}

static bool has_gradient_by_element(const Entry *backward) {
    FOR_EACH (output, backward->primal->arguments)
        if (role_info[output->role].is_written && output->extent != OPGEN_EXTENT_ROW &&
            find_argument(backward, gradient_name(output->name)))
            return true;
    return false;
}

static bool is_attached(const Entry *backward, int number) {
    return backward->attached >> number & 1;
}

// In straight code, a collective cannot depend on an input that is first named after it.
static bool may_depend(const Entry *backward, int of, const Argument *input,
                       const HeaderWords *taken) {
    const Entry *primal = backward->primal;
    if (of == THE_OUTPUTS || is_obscure(primal, taken))
        return true;
    Span before = {primal->body.begin, backward->collectives.items[of].call.end};
    return mentions(before, input->name) || mentions(before, "for") || mentions(before, "while") ||
           mentions(before, "do");
}

static void add_slopes_along(Entry *backward, int of, int direction, int count) {
    int first = of == THE_OUTPUTS ? of : count_parts(backward, of);
    int parts = of == THE_OUTPUTS ? 1 : backward->collectives.items[of].parts;
    for (int at = 0; at < parts * count; at++)
        PUSH(backward->row_slopes, ((RowSlope){first + at / count, direction + at % count}));
}

// In the directions that a whole row shares: those of its inputs, and of results before that pass.
static void add_slopes(Entry *backward, int of, int pass, const HeaderWords *taken) {
    const Entry *primal = backward->primal;
    FOR_EACH (input, primal->arguments)
        if (input->is_wanted &&
            (input->extent == OPGEN_EXTENT_ROW || input->role == ROLE_UNIFORM) &&
            may_depend(backward, of, input, taken))
            add_slopes_along(backward, of, direction_of(primal, input), most_items(input));
    for (int number = 0; number < backward->collectives.count; number++)
        if (is_attached(backward, number) && backward->collectives.items[number].pass < pass)
            add_slopes_along(backward, of,
                             direction_of(primal, NULL) + count_parts(backward, number),
                             backward->collectives.items[number].parts);
}

static bool find_attached(Entry *backward, const HeaderWords *taken) {
    FOR_EACH (collective, backward->collectives) {
        if (is_detached(collective, backward->primal, taken) || !has_real_result(collective))
            continue;
        backward->attached |= 1U << (collective - backward->collectives.items);
        if (collective->reduction)
            return error_at(collective->call.begin->place,
                            "the gradient of a row_fold cannot be derived, as %s asks: put it in "
                            "detach(...), or write the backward by hand",
                            spelt_place(backward->place));
    }
    return true;
}

bool reverse_row(Entry *backward, const HeaderWords *taken) {
    if (!find_attached(backward, taken))
        return false;
    int count = backward->collectives.count;
    int pass = count_passes(backward, count);
    backward->has_ties = searches(backward);
    if (has_gradient_by_element(backward))
        add_slopes(backward, THE_OUTPUTS, pass, taken);
    for (int number = 0; number < count; number++) {
        const Collective *collective = &backward->collectives.items[number];
        if (is_attached(backward, number))
            add_slopes(backward, number, collective->pass, taken);
        if (is_attached(backward, number) && collective->way->has_ties) {
            add_slopes_along(backward, number, ITS_TIES, 1);
            backward->has_ties = true;
        }
    }
    FOR_EACH (slope, backward->row_slopes)
        PUSH(backward->collectives, ((Collective){way_named("sum"), .pass = pass, .parts = 1}));
    return backward->collectives.count <= MAX_COLLECTIVES ||
           error_at(backward->place, "'%s' would need %d collectives, and a body has at most %d",
                    backward->name, backward->collectives.count, MAX_COLLECTIVES);
}
