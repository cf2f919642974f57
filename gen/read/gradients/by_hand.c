// A backward operator of the list's own. Python finds each of its arguments by name.
#include "parts.h"

#include "base/diagnostic.h"
#include "model/kind.h"

static const Argument *find_among(Arguments arguments, const char *name) {
    FOR_EACH (argument, arguments)
        if (equal(argument->name, name))
            return argument;
    return NULL;
}

static bool folds(const Entry *entry) {
    return entry->kind->row->traits & OPGEN_FOLDS_AXES;
}

static bool is_walked(opgen_extent extent) {
    return extent == OPGEN_EXTENT_ELEMENT || extent == OPGEN_EXTENT_ROW ||
           extent == OPGEN_EXTENT_COLUMN;
}

// What has a value for each row or column can be seen as a whole, by broadcasting.
static bool can_stand_for(const Argument *argument, const Argument *forward) {
    return argument->extent == forward->extent ||
           (argument->extent == OPGEN_EXTENT_ELEMENT && is_walked(forward->extent)) ||
           (argument->extent == OPGEN_EXTENT_WHOLE && forward->extent == OPGEN_EXTENT_SEGMENT);
}

// The floating-point array of which this is the gradient, or NULL.
static const Argument *source_of(const Argument *own, const Operator *op) {
    Arguments forward = first_entry(op)->arguments;
    FOR_EACH (argument, forward)
        if (equal(own->name, gradient_name(argument->name)) && argument->role != ROLE_SCALAR &&
            may_be_real(op, (int)(argument - forward.items)))
            return argument;
    return NULL;
}

// Why Python could not fill it in, or NULL.
static const char *fault_of(const Argument *argument, const Operator *op) {
    const Entry *forward = first_entry(op);
    const Argument *same = find_among(passed_arguments(forward), argument->name);
    const Argument *source = same ? same : source_of(argument, op);
    if (!source && argument->role == ROLE_SCALAR &&
        (argument->fallback || (equal(argument->name, "n") && folds(forward))))
        return NULL;
    if (!source)
        return format("is no argument of '%s', nor the grad_ of a floating-point one", op->name);
    if (!equal(brackets_of(argument), brackets_of(source)))
        return format("must have the brackets that '%s' has", source->name);
    if (source->is_folded || is_updated_row(source))
        return argument->role == ROLE_IN ? NULL : "must be an 'in'";
    bool is_result = !same && !role_info[source->role].is_written;
    if (role_info[argument->role].is_written != is_result || argument->role == ROLE_INOUT)
        return is_result ? "must be an 'out' or a 'target'" : "must not be written";
    bool adds_up =
        is_result && source->extent == OPGEN_EXTENT_SINGLE && is_walked(argument->extent);
    return can_stand_for(argument, source) || adds_up
               ? NULL
               : format("cannot have the shape that '%s' has", source->name);
}

static bool takes_every_gradient(const Gradient *gradient, const Operator *op,
                                 const Entry *backward) {
    Arguments forward = first_entry(op)->arguments;
    FOR_EACH (output, forward)
        if (passes_gradient_back(op, (int)(output - forward.items)) &&
            !find_argument(backward, gradient_name(output->name)))
            return error_at(gradient->place, "'%s' must take '%s', or that gradient would be lost",
                            backward->name, gradient_name(output->name));
    return true;
}

bool check_backward(const Gradient *gradient, const Operator *op, const Operator *backward) {
    const Entry *entry = first_entry(backward);
    if (folds(entry) && !folds(first_entry(op)))
        return error_at(gradient->place, "'%s' is a %s, and '%s' has no axes to give it",
                        entry->name, kind_name(entry), op->name);
    Arguments arguments = passed_arguments(entry);
    FOR_EACH (argument, arguments)
        if (fault_of(argument, op))
            return error_at(gradient->place, "the argument '%s' of '%s' %s", argument->name,
                            entry->name, fault_of(argument, op));
    return takes_every_gradient(gradient, op, entry) &&
           (first_argument(entry, WRITTEN_ROLES) ||
            error_at(gradient->place, "'%s' gives no gradient", entry->name));
}
