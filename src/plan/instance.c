// Picks the type that T stands for, from the tensors and the options. Nothing is converted.
#include "planner.h"

typedef unsigned Instances; // bit k is the operator's instance k

// Column 0 of the type table is T, and column 1 + a is argument a.
static Instances those_with(const opgen_op *op, Instances among, int column, opgen_type type) {
    for (Instances left = among; left; left &= left - 1)
        if (opgen_type_row(op, __builtin_ctz(left))[column] != type)
            among &= ~(left & -left);
    return among;
}

static Instances all_of(const opgen_op *op) {
    return (1U << op->type_count) - 1;
}

static Phrase types_phrase(const opgen_op *op, int column, Instances instances) {
    Phrase phrase = {""};
    for (opgen_type type = OPGEN_BOOL; opgen_type_name(type); type++)
        if (those_with(op, instances, column, type))
            opgen_add_to_phrase(&phrase, "%s%s", *phrase.text ? ", " : "", opgen_type_name(type));
    return phrase;
}

static opgen_status refuse_named(const opgen_op *op, opgen_type named) {
    const char *name = opgen_type_name(named);
    return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL,
                        "the call names %s, and its types are: %s", name ? name : "an unknown type",
                        types_phrase(op, 0, all_of(op)).text);
}

opgen_status opgen_choose_instance(const opgen_op *op, const opgen_arg *args, const View *views,
                                   opgen_type named, int *instance) {
    Instances all = all_of(op);
    Instances possible = named ? those_with(op, all, 0, named) : all;
    if (!possible)
        return refuse_named(op, named);
    for (int arg = 0; arg < op->arg_count; arg++) {
        if (args[arg].kind != OPGEN_ARG_TENSOR)
            continue;
        opgen_type type = views[arg].type;
        bool takes_any = opgen_type_row(op, 0)[1 + arg] == OPGEN_NO_TYPE; // a void pointer
        Instances fitting = takes_any ? possible : those_with(op, possible, 1 + arg, type);
        if (!fitting)
            return opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "is %s; %sit can be: %s",
                                opgen_type_name(type),
                                possible == all ? "" : "with the other arguments, ",
                                types_phrase(op, 1 + arg, possible).text);
        possible = fitting;
    }
    if (possible & (possible - 1))
        return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL,
                            "no tensor settles the type, so the call must name one of these: %s",
                            types_phrase(op, 0, possible).text);
    *instance = __builtin_ctz(possible);
    return OPGEN_OK;
}
