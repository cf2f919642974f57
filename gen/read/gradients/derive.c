// The arguments and the instances of NAME_backward. NAME's kind does the rest.
#include "parts.h"

#include "base/diagnostic.h"
#include "model/kind.h"
#include "model/names.h"

#include <string.h>

#define GIVEN_ARRAYS (ONLY(ROLE_IN) | ONLY(ROLE_LOOKUP) | ONLY(ROLE_UNIFORM))

typedef unsigned ArgumentSet; // made with ONLY()

static bool is_real_input(const Operator *op, const Argument *argument) {
    return argument && GIVEN_ARRAYS & ONLY(argument->role) &&
           may_be_real(op, (int)(argument - first_entry(op)->arguments.items));
}

static bool find_wanted(const Gradient *gradient, const Operator *op, ArgumentSet *wanted) {
    const Entry *first = first_entry(op);
    FOR_EACH (name, gradient->wanted) {
        const Argument *argument = find_argument(first, name->begin->text);
        if (!is_real_input(op, argument))
            return error_at(name->begin->place, "'%s' is no floating-point input array of '%s'",
                            name->begin->text, op->name);
        *wanted |= ONLY(argument - first->arguments.items);
    }
    FOR_EACH (argument, first->arguments) {
        ArgumentSet own = ONLY(argument - first->arguments.items);
        *wanted |= gradient->wanted.count == 0 && is_real_input(op, argument) ? own : 0;
        if (*wanted & own && argument->role == ROLE_LOOKUP)
            return error_at(gradient->place,
                            "the gradient of the %s '%s' cannot be derived: name the other inputs "
                            "in wrt(...), or write the backward by hand",
                            role_info[argument->role].name, argument->name);
    }
    return *wanted || error_at(gradient->place, "'%s' has no floating-point input array", op->name);
}

bool passes_gradient_back(const Operator *op, int argument) {
    const Argument *own = &first_entry(op)->arguments.items[argument];
    return role_info[own->role].is_written && !is_updated_row(own) && may_be_real(op, argument);
}

static ArgumentSet real_outputs(const Operator *op) {
    ArgumentSet found = 0;
    for (int at = 0; at < first_entry(op)->arguments.count; at++)
        found |= passes_gradient_back(op, at) ? ONLY(at) : 0;
    return found;
}

static bool are_real(const Entry *entry, ArgumentSet set, Instance instance) {
    for (int at = 0; at < entry->arguments.count; at++)
        if (set & ONLY(at) &&
            !opgen_is_real(bound(entry->arguments.items[at].type, instance)->class))
            return false;
    return true;
}

// It keeps the instances in which all that carry a gradient are floating-point.
static Entry *primal_of(const Entry *forward, ArgumentSet wanted, ArgumentSet outputs) {
    Entry *primal = allocate(sizeof *primal);
    *primal = *forward;
    primal->is_primal = true;
    primal->is_checked = false; // the forward has seen to that
    primal->arguments = arguments_with(forward, ~0U);
    for (int at = 0; at < primal->arguments.count; at++)
        primal->arguments.items[at].is_wanted = wanted & ONLY(at);
    primal->instances = (Instances){0};
    FOR_EACH (instance, forward->instances)
        if (are_real(forward, wanted | outputs, *instance))
            PUSH(primal->instances, *instance);
    return primal;
}

static bool add_gradient(Argument added, const Argument *of, Entry *backward) {
    added.name = gradient_name(of->name);
    added.place = backward->place;
    added.type = of->type;
    added.rank = of->rank;
    memcpy(added.inner, of->inner, sizeof added.inner);
    added.is_gradient = added.role != ROLE_LOOKUP;
    if (find_argument(backward->primal, added.name) || find_axis(backward->axes, added.name))
        return error_at(backward->place, "'%s' has taken the name '%s', which its backward needs",
                        backward->primal->name, added.name);
    PUSH(backward->arguments, added);
    return true;
}

// That of a sum reaches each of its terms.
static bool add_given_gradient(const Argument *output, Entry *backward) {
    if (output->is_folded && !equal(output->fold, "add"))
        return error_at(backward->place,
                        "the gradient of '%s' cannot be derived, since it folds by %s; write the "
                        "backward by hand",
                        output->name, output->fold);
    const Argument *like = output->like ? find_argument(backward->primal, output->like) : NULL;
    return add_gradient(
        (Argument){.role = output->role == ROLE_TARGET ? ROLE_LOOKUP : ROLE_IN,
                   .extent = like && like->role == ROLE_IN ? like->extent : output->extent},
        output, backward);
}

// That of a `uniform` has a value for each row, where there are rows, and else for each element.
static bool add_wanted_gradient(const Argument *input, const HeaderWords *taken, Entry *backward) {
    const Entry *primal = backward->primal;
    const struct opgen_kind_info *kind = primal->kind->row;
    bool is_uniform = input->role == ROLE_UNIFORM;
    bool is_folded = is_uniform || (input->rank > 0 && input->extent == OPGEN_EXTENT_COLUMN);
    bool has_rows = (kind->traits & (OPGEN_MAPS_ROWS | OPGEN_SORTS)) == OPGEN_MAPS_ROWS ||
                    kind->of_out == OPGEN_EXTENT_ROW;
    return add_gradient((Argument){.role = ROLE_OUT,
                                   .extent = is_uniform && has_rows ? OPGEN_EXTENT_ROW
                                             : is_folded            ? OPGEN_EXTENT_ELEMENT
                                                                    : input->extent,
                                   .fold = "add",
                                   .like = input->name,
                                   .is_folded = is_folded,
                                   .is_unchanged = is_added_to_output(primal, input, taken)},
                        input, backward);
}

static bool add_arguments(Entry *backward, ArgumentSet outputs, const HeaderWords *taken) {
    Arguments own = backward->primal->arguments;
    FOR_EACH (argument, own)
        if (!role_info[argument->role].is_written || is_updated_row(argument)) {
            Argument given = *argument;
            given.role = is_updated_row(argument) ? ROLE_IN : argument->role;
            given.fold = NULL;
            given.is_wanted = false;
            PUSH(backward->arguments, given);
        }
    FOR_EACH (argument, own)
        if (outputs & ONLY(argument - own.items) && !add_given_gradient(argument, backward))
            return false;
    FOR_EACH (argument, own)
        if (argument->is_wanted && !add_wanted_gradient(argument, taken, backward))
            return false;
    return passed_arguments(backward).count <= MAX_ARGUMENTS ||
           error_at(backward->place, "'%s' would have more than %d arguments", backward->name,
                    MAX_ARGUMENTS);
}

static Entry backward_of(const Entry *primal, const Operator *op, Place place) {
    return (Entry){.name = op->backward,
                   .doc = format("The gradient of %s.", op->name),
                   .place = place,
                   .axes = primal->axes,
                   .instances = primal->instances,
                   .is_gpu_only = primal->is_gpu_only,
                   .body = primal->body,
                   .code = primal->code,
                   .has_requirements = primal->has_requirements,
                   .messages = primal->messages,
                   .primal = primal};
}

bool derive_backward(const Gradient *gradient, const Operator *op, const HeaderWords *taken,
                     Entries *derived) {
    ArgumentSet wanted = 0, outputs = real_outputs(op);
    if (!find_wanted(gradient, op, &wanted) ||
        !check_operator_name(&(Token){TOKEN_WORD, op->backward, gradient->place, false}))
        return false;
    int earlier = derived->count;
    FOR_EACH (forward, op->entries) {
        Entry backward = backward_of(primal_of(forward, wanted, outputs), op, gradient->place);
        if (backward.instances.count == 0)
            continue;
        if (!add_arguments(&backward, outputs, taken) || !forward->kind->derive(&backward, taken) ||
            !check_generic(backward.primal, gradient->place, taken))
            return false;
        PUSH(*derived, backward);
    }
    return derived->count > earlier || error_at(gradient->place,
                                                "'%s' has no instance in which its inputs and its "
                                                "outputs are floating-point at once",
                                                op->name);
}
