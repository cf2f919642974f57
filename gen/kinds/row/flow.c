// Follows a ROW's body from its start to its end. Two collectives share a pass only where the
// second is proved to need nothing of the first. Where a rule of ROW is not proved, the entry is
// checked as it runs. variables.h has the method.
#include "parts.h"

#include "base/diagnostic.h"
#include "text/code.h"
#include "variables.h"

typedef struct {
    Entry *entry;
    Variables variables;
    bool *is_argument;
    int pass;       // of the latest collective
    bool may_share; // that pass with the next one
    Fact jumps;     // of all that has decided whether an element gets this far
    bool has_varying_requirement, has_failed;
} Flow;

// Until its pass has ended a result is a made-up number, which only simple code may meet.
static void end_pass_if_needed(Flow *flow, Fact met) {
    flow->may_share &= met.pass <= flow->pass;
}

static void mark_inputs(Flow *flow, Span simple) {
    for (const Token *token = simple.begin;
         (token = skip_collective(flow->entry, token)) < simple.end; token++) {
        const Variable *variable = find_variable(&flow->variables, token);
        flow->is_argument[token - flow->entry->body.begin] = variable && variable->is_input;
    }
}

static Fact evaluate(Flow *flow, Span code, Fact control) {
    if (!is_simple(&flow->variables, code))
        return alias(&flow->variables, code, control);
    mark_inputs(flow, code);
    return either(control, fact_of_expression(&flow->variables, code));
}

static void check_argument_of_row(Flow *flow, const Collective *collective) {
    const Token *source = fact_of_expression(&flow->variables, collective->of_row).source;
    if (source && is_simple(&flow->variables, collective->of_row) && !flow->has_failed)
        flow->has_failed = !error_at(source->place,
                                     "the last argument of %s is the same for a whole row, and "
                                     "here depends on '%s', which differs along it",
                                     collective->way->name, source->text);
}

static void assign_passes(Flow *flow, Span code, bool is_in_simple_code) {
    FOR_EACH (collective, flow->entry->collectives) {
        if (collective->call.begin < code.begin || collective->call.end > code.end)
            continue;
        Span given = {collective->call.begin + (collective->reduction ? 4 : 2),
                      collective->call.end - 1};
        end_pass_if_needed(flow, evaluate(flow, given, (Fact){0}));
        collective->pass = flow->pass += !(flow->may_share && is_in_simple_code);
        flow->pass += collective->way->stages - 1;
        flow->may_share = is_in_simple_code && collective->way->stages == 1;
        check_argument_of_row(flow, collective);
    }
}

// ---- Statements ---------------------------------------------------------------------------------

// The `=` of `name =` or of `name +=`, where that is a variable or is being declared. Or NULL.
static const Token *assignment_to(const Token *name, const Token *end) {
    const Token *sign = name + 1 + (end - name > 2 && is_one_of(name[1].text, "+ - * / % & | ^"));
    return name->kind == TOKEN_WORD && sign + 1 < end && is(sign, "=") && !is(sign + 1, "=") ? sign
                                                                                             : NULL;
}

static void assign(Variable *variable, const Token *name, Fact value, bool replaces) {
    Fact *fact = fact_of(variable);
    *fact = replaces && !variable->is_aliased ? value : either(*fact, value);
    fact->source = variable->is_aliased ? NULL : fact->source;
    variable->assigned = name;
}

static Fact follow_other(Flow *flow, Span code, Fact control) {
    assign_passes(flow, code, false);
    Fact fact = alias(&flow->variables, code, control);
    end_pass_if_needed(flow, fact);
    return fact;
}

// Such as `a = b += value`, or just the value.
static Fact follow_expression(Flow *flow, Span code, Fact control, bool is_certain) {
    const Token *sign = assignment_to(code.begin, code.end);
    Variable *variable = sign ? find_variable(&flow->variables, code.begin) : NULL;
    if (variable && variable->is_number) {
        Span value = {sign + 1, code.end};
        if (is_simple(&flow->variables, value) || assignment_to(value.begin, value.end)) {
            Fact fact = follow_expression(flow, value, control, is_certain);
            assign(variable, code.begin, fact, is_certain && sign == code.begin + 1);
            return fact;
        }
    }
    if (!is_simple(&flow->variables, code))
        return follow_other(flow, code, control);
    assign_passes(flow, code, true);
    return evaluate(flow, code, control);
}

// Any word that might be the name in a declarator hides an argument from there on.
static void declare_unknown(Flow *flow, Span code, bool is_typed) {
    for (const Token *token = code.begin; token < code.end;
         token = is_typed ? skip_group(token) : token + 1) {
        const Token *name = token;
        if (is_typed && token > code.begin && !is(token - 1, ","))
            continue;
        while (is_typed && is_one_of(name->text, "( & * const"))
            name++;
        if (find_variable(&flow->variables, name))
            declare(&flow->variables, name, false);
    }
}

// After the type. With `auto`, a name is a number only if its value is simple.
static Fact follow_declarators(Flow *flow, Span code, Fact control, bool is_auto) {
    Spans parts = split(code, ",");
    Fact all = control;
    FOR_EACH (part, parts) {
        bool is_plain =
            length_of(*part) == 1 || assignment_to(part->begin, part->end) == part->begin + 1;
        bool is_whole = is_plain && is_simple(&flow->variables, (Span){part->begin + 2, part->end});
        if (!is_whole && (is_auto || !is_plain || (mentions(*part, "<") && part->end < code.end))) {
            Span rest = {part->begin, code.end}; // whose commas may be a template's
            declare_unknown(flow, rest, true);
            return either(all, follow_other(flow, rest, control));
        }
        declare(&flow->variables, part->begin, true);
        all = either(all, follow_expression(flow, *part, control, false));
    }
    return all;
}

static Fact follow_statement(Flow *flow, Span code, Fact control, bool is_certain) {
    const Token *type = code.begin + is_one_of(code.begin->text, "const constexpr");
    if (type + 1 < code.end && type[1].kind == TOKEN_WORD &&
        (is(type, "auto") || is_number_type(&flow->variables, type)) &&
        !is_number_type(&flow->variables, type + 1))
        return follow_declarators(flow, (Span){type + 1, code.end}, control, is(type, "auto"));
    const Variable *first = find_variable(&flow->variables, code.begin);
    bool is_expression =
        (first && first->is_number) || is_one_of(code.begin->text, "return " REQUIRE);
    if (!is_expression && !is_simple(&flow->variables, code))
        declare_unknown(flow, code, false);
    if (split(code, ",").count > 1)
        return follow_other(flow, code, control);
    return follow_expression(flow, code, control, is_certain);
}

// ---- Branches, loops and jumps ------------------------------------------------------------------

static const Guard *outermost_loop(const Step *step) {
    const Guard *loop = NULL;
    for (const Guard *guard = step->guard; guard; guard = guard->outer)
        loop = is_one_of(guard->keyword->text, "if switch") ? loop : guard;
    return loop;
}

static Fact control_of(const Flow *flow, const Guard *guard) {
    Fact control = flow->jumps;
    for (; guard; guard = guard->outer)
        control = either(control, fact_of_expression(&flow->variables, guard->condition));
    return control;
}

// A loop can carry a value from any of its statements to any other, so it is taken as one.
static const Step *follow_step(Flow *flow, const Step *step, const Step *end) {
    const Guard *loop = outermost_loop(step);
    const Step *last = step;
    while (loop && last + 1 < end && outermost_loop(last + 1) == loop)
        last++;
    Span code = {step->code.begin, last->code.end};
    Fact control = control_of(flow, loop ? loop->outer : step->guard);
    end_pass_if_needed(flow, control);
    for (const Step *home = step; loop && home <= last; home++)
        follow_statement(flow, home->code, control, false);
    Fact fact = loop ? follow_other(flow, code, control)
                     : follow_statement(flow, code, control, !step->guard && !step->is_in_block);
    if (mentions(code, "return") ? loop || jump_in(step) : mentions(code, "break") && !loop)
        flow->jumps = either(
            flow->jumps, (Fact){0, fact.may_vary,
                                jump_in(step) && is(jump_in(step), "return") ? fact.source : NULL});
    flow->has_varying_requirement |= fact.may_vary && mentions(code, REQUIRE);
    return last + 1;
}

// ---- The verdict --------------------------------------------------------------------------------

bool is_obscure(const Entry *entry, const HeaderWords *taken) {
    for (const Token *token = entry->body.begin; token < entry->body.end; token++)
        if (map_get(&taken->macros, token->text) || is_one_of(token->text, "goto try static asm") ||
            (is(token, "(") && is(token + 1, "{")) || (is(token, "[") && is(token + 1, "[")))
            return true;
    return false;
}

// Where the generator's own test has met a template's commas, it may have lost its way.
static bool is_surely_reached(const Collective *collective, Steps steps) {
    const Step *step = step_with(steps, collective->call.begin);
    Span before = {step->code.begin, collective->call.begin};
    bool has_angle = false, has_template = false, has_obstacle = false;
    for (const Token *token = before.begin; token < before.end; token++) {
        has_angle |= is(token, "<");
        has_template |= has_angle && is(token, ",");
        has_obstacle |= is_one_of(token->text, "? and or { if else for while do") ||
                        (is_one_of(token->text, "& |") && is(token + 1, token->text));
    }
    return !(has_obstacle && (has_template || mentions(before, "{") || mentions(before, "else") ||
                              mentions(before, "if")));
}

static bool check_outputs(Flow *flow) {
    FOR_EACH (argument, flow->entry->arguments) {
        if (!role_info[argument->role].is_written || argument->extent != OPGEN_EXTENT_ROW)
            continue;
        Variable *output = map_get(&flow->variables.by_name, argument->name);
        const Fact *fact = fact_of(output);
        if (fact->source && !output->is_aliased)
            return error_at(output->assigned->place,
                            "'%s' is an '%s row', and here depends on '%s', which differs along "
                            "the row; fold that with a collective, such as row_sum",
                            argument->name, role_info[argument->role].name, fact->source->text);
        flow->entry->is_checked |= fact->may_vary;
    }
    return true;
}

// If not, its last pass visits one element of each row.
static bool writes_elements(const Entry *entry) {
    FOR_EACH (argument, entry->arguments)
        if (role_info[argument->role].is_written && argument->extent != OPGEN_EXTENT_ROW)
            return true;
    return false;
}

bool follow_body(Entry *entry, Steps steps, const HeaderWords *taken) {
    Flow flow = {entry, variables_of(entry, taken), allocate(length_of(entry->body) + 1),
                 .pass = -1};
    entry->is_argument = flow.is_argument;
    entry->is_checked = is_obscure(entry, taken);
    if (entry->is_checked) {
        declare_unknown(&flow, entry->body, false);
        follow_other(&flow, entry->body, (Fact){0});
    }
    const Step *end = steps.items ? steps.items + steps.count : NULL;
    for (const Step *step = steps.items; !entry->is_checked && step < end;)
        step = follow_step(&flow, step, end);
    FOR_EACH (collective, entry->collectives)
        entry->is_checked |= !is_surely_reached(collective, steps);
    entry->is_checked |= flow.has_varying_requirement && !writes_elements(entry);
    bool is_valid = !flow.has_failed && check_outputs(&flow);
    entry->has_requirements |= entry->is_checked;
    return is_valid;
}
