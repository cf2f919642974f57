// Finds a body's collectives, and checks that every element reaches each of them once.
#include "parts.h"

#include "base/diagnostic.h"
#include "model/expression.h"
#include "text/code.h"
#include "text/directives.h"
#include "text/scopes.h"

#include <stdlib.h>
#include <string.h>

const Step *step_with(Steps steps, const Token *token) {
    FOR_EACH (step, steps)
        if (step->code.begin <= token && token < step->code.end)
            return step;
    return NULL;
}

const Collective *collective_at(const Entry *entry, const Token *token) {
    FOR_EACH (collective, entry->collectives)
        if (collective->call.begin == token)
            return collective;
    return NULL;
}

const Token *skip_collective(const Entry *entry, const Token *token) {
    const Collective *collective = collective_at(entry, token);
    return collective ? collective->call.end : token;
}

// ---- Where one may stand ------------------------------------------------------------------------

static const char *described(const Token *obstacle) {
    const char *word = obstacle->text;
    if (is_one_of(word, "& |"))
        return format("after '%s%s'", word, word);
    if (is_one_of(word, "? and or return goto throw"))
        return format("after '%s'", word);
    return is(obstacle, "[")                 ? "in a lambda"
           : is_one_of(word, "for while do") ? "in a loop"
                                             : format("inside '%s'", word);
}

static const Token *obstacle_to(const Token *name, const Step *home, Steps steps) {
    if (home->guard)
        return home->guard->keyword;
    for (const Step *step = steps.items; step <= home; step++) {
        const Token *jump = jump_in(step);
        if (jump && jump < name && !is_one_of(jump->text, "break continue"))
            return jump;
    }
    return obstacle_before(home, name);
}

static bool check_reach(const Token *name, Steps steps) {
    const Step *step = step_with(steps, name);
    const Token *obstacle = step ? obstacle_to(name, step, steps) : NULL;
    if (step && !obstacle)
        return true;
    return error_at(name->place,
                    "every element must reach %s once, so it cannot stand %s; call it "
                    "beforehand, and mask its argument, as in row_sum(x > 0 ? x : 0)",
                    name->text, obstacle ? described(obstacle) : "in a label");
}

// ---- What one takes -----------------------------------------------------------------------------

static const Operator *find_reduction(const Token *name, Operators all) {
    Strings names = {0};
    FOR_EACH (op, all) {
        bool reduces = first_entry(op)->kind->row->of_out == OPGEN_EXTENT_ROW;
        if (is(name, op->name) && reduces)
            return op;
        if (is(name, op->name)) {
            error_at(name->place, "row_fold takes a REDUCE, and '%s' is a %s", op->name,
                     kind_name(first_entry(op)));
            return NULL;
        }
        if (reduces)
            PUSH(names, op->name);
    }
    error_at(name->place, "the list has no REDUCE named '%s'%s", name->text,
             suggestion(name->text, join(names, " ")));
    return NULL;
}

// Any but `require(n > 0, ...)`, which holds for every row.
static bool has_requirement_to_check(const Entry *reduction) {
    for (const Token *token = reduction->body.begin; token < reduction->body.end; token++)
        if (is(token, REQUIRE) && !equal(joined((Span){token + 2, token + 6}, " "), "n > 0 ,"))
            return true;
    return false;
}

// Why a row_fold in that entry cannot use the REDUCE, or NULL.
static const char *fault_of(const Entry *reduction, const Entry *entry) {
    if (count_arguments(reduction, CONSTANT_ROLES) > 0 || count_value_axes(reduction) > 0)
        return "takes a scalar, a lookup, a uniform or a value axis";
    if (count_arguments(reduction, WRITTEN_ROLES) > 1)
        return "has several outputs";
    if (has_requirement_to_check(reduction))
        return "has a require; move that to this body";
    return reduction->is_gpu_only && !entry->is_gpu_only ? "is gpu_only, and this entry is not"
                                                         : NULL;
}

static bool read_fold(Collective *collective, Spans given, Entry *entry, Operators all) {
    Place place = collective->call.begin->place;
    if (given.count == 0 || length_of(given.items[0]) != 1)
        return error_at(place, "expected row_fold(name, inputs...), with the name of a REDUCE");
    const Operator *op = collective->reduction = find_reduction(given.items[0].begin, all);
    if (!op)
        return false;
    FOR_EACH (own, op->entries) {
        if (fault_of(own, entry))
            return error_at(place, "row_fold cannot use '%s', which %s", op->name,
                            fault_of(own, entry));
        entry->folds_by_position |= needs_implicit(own, "i");
        entry->folds_in_order |= has_clause(own, CLAUSE_ORDERED);
    }
    int wanted = count_arguments(first_entry(op), READ_ROLES);
    // In `a < b, c > d` the comma looks like a template's.
    return given.count - 1 == wanted ||
           split(inside((Span){collective->call.begin + 1, collective->call.end}), ",").count - 1 ==
               wanted ||
           error_at(place, "'%s' takes %d input%s, and row_fold gives it %d", op->name, wanted,
                    wanted == 1 ? "" : "s", given.count - 1);
}

static bool read_parts(Collective *collective, const Entry *entry) {
    const Expression *count = parse_expression(collective->of_row, &entry->vocabulary);
    FOR_EACH (instance, entry->instances) {
        int64_t parts;
        if (!count || !evaluate(count, *instance, &parts))
            return false;
        if (parts < 1 || parts > MAX_BEST)
            return error_at(collective->call.begin->place,
                            "the K of %s is from 1 to %d, and here is %lld; a SORT with "
                            "first(count) can keep more",
                            collective->way->name, MAX_BEST, (long long)parts);
        collective->parts = parts > collective->parts ? (int)parts : collective->parts;
    }
    return true;
}

static bool takes_so_many(const Way *way, int count) {
    int most = split_words(way->parameters).count;
    return count == most || (count == most - 1 && strchr(way->parameters, '['));
}

static bool read_arguments(Collective *collective, Spans given, Entry *entry) {
    const Way *way = collective->way;
    // In `a < b, c > d` the comma looks like a template's.
    if (!takes_so_many(way, given.count) && way->unmet)
        given = split(inside((Span){collective->call.begin + 1, collective->call.end}), ",");
    Place place = collective->call.begin->place;
    if (!takes_so_many(way, given.count))
        return way->unmet
                   ? error_at(place, "expected %s(%s)", way->name, way->parameters)
                   : error_at(place, "%s takes one argument, not %d", way->name, given.count);
    entry->folds_by_position |= way->is_of_order && !way->has_ties;
    if (way->unmet) {
        collective->of_row = given.items[way->has_parts ? 0 : given.count - 1];
        message_number(entry, c_string_literal(way->unmet));
        entry->has_requirements = true;
    }
    return !way->has_parts || read_parts(collective, entry);
}

static bool add_collective(const Way *way, const Token *name, Entry *entry, Steps steps,
                           Operators all) {
    if (!is(name + 1, "("))
        return error_at(name->place, "%s can only be called, as in row_sum(x)", name->text);
    int stages = way->stages;
    FOR_EACH (earlier, entry->collectives)
        stages += earlier->way->stages;
    if (stages > MAX_COLLECTIVES)
        return error_at(name->place, "a body has at most %d collectives%s", MAX_COLLECTIVES,
                        way->is_of_order ? ", and one of order counts as up to three" : "");
    Collective collective = {.way = way, .call = {name, skip_group(name + 1)}, .parts = 1};
    Spans given = split_arguments(inside((Span){name + 1, collective.call.end}));
    if ((way->parameters && !read_arguments(&collective, given, entry)) ||
        !check_reach(name, steps) ||
        (!way->parameters && !read_fold(&collective, given, entry, all)))
        return false;
    PUSH(entry->collectives, collective);
    return true;
}

static int compare_ends(const void *a, const void *b) {
    return (int)(((const Collective *)a)->call.end - ((const Collective *)b)->call.end);
}

bool find_collectives(Entry *entry, Steps steps, Operators all, const HeaderWords *taken) {
    Span body = entry->body;
    for (const Way *way = ways; way->name; way++) {
        const Token *use = is_taken(way->name, entry, taken) ? body.end : body.begin;
        for (; (use = next_outer_use(body, use, way->name)) < body.end; use++)
            if (!add_collective(way, use, entry, steps, all))
                return false;
    }
    if (entry->collectives.count > 0)
        qsort(entry->collectives.items, entry->collectives.count, sizeof(Collective), compare_ends);
    return true;
}
