// Picks the instance that a call means, from its tensors and its options. Nothing is converted.
#include "planner.h"

// A row of the table of types, as far as the call says: the type that it can name, then each
// argument. Zero is any.
typedef struct {
    const opgen_op *op;
    opgen_type types[1 + OPGEN_MAX_ARGS];
    const View *views;
} Wanted;

static opgen_type type_at(const opgen_op *op, int instance, int column) {
    bool is_named = column == 0 && op->named_types;
    return is_named ? op->named_types[instance] : opgen_type_row(op, instance)[column];
}

static bool holds_structs(const View *view, const opgen_struct *layout) {
    return layout && view->type == OPGEN_U8 && view->rank > 0 &&
           view->shape[view->rank - 1] == (int64_t)layout->size;
}

// How many columns, from the first, an instance agrees in. A void pointer takes any type.
static int agreement(const Wanted *wanted, int instance) {
    if (wanted->types[0] && wanted->types[0] != type_at(wanted->op, instance, 0))
        return 0;
    const opgen_type *row = opgen_type_row(wanted->op, instance);
    int column = 1;
    while (column <= wanted->op->arg_count &&
           (wanted->types[column] == row[column] || !wanted->types[column] || !row[column] ||
            holds_structs(&wanted->views[column - 1], opgen_struct_at(wanted->op, row + column))))
        column++;
    return column;
}

static void add_structs(Phrase *phrase, const Wanted *wanted, int column, int agreeing) {
    const opgen_struct *previous = NULL;
    for (int instance = 0; instance < wanted->op->type_count; instance++) {
        const opgen_struct *layout =
            opgen_struct_at(wanted->op, opgen_type_row(wanted->op, instance) + column);
        if (!layout || layout == previous || agreement(wanted, instance) < agreeing)
            continue;
        opgen_add_to_phrase(phrase, "%s%s (u8, with a last axis of %zu)", *phrase->text ? ", " : "",
                            layout->name, layout->size);
        previous = layout;
    }
}

// The types in a column, of the instances that agree in so many.
static Phrase types_phrase(const Wanted *wanted, int column, int agreeing) {
    bool is_there[OPGEN_COUNT_OF(opgen_types)] = {0};
    for (int instance = 0; instance < wanted->op->type_count; instance++)
        is_there[type_at(wanted->op, instance, column)] |= agreement(wanted, instance) >= agreeing;
    Phrase phrase = {""};
    for (int type = OPGEN_BOOL; type < OPGEN_COUNT_OF(opgen_types); type++)
        if (is_there[type] && (type != OPGEN_STRUCT || column == 0))
            opgen_add_to_phrase(&phrase, "%s%s", *phrase.text ? ", " : "", opgen_types[type].name);
    if (column > 0)
        add_structs(&phrase, wanted, column, agreeing);
    return phrase;
}

// No instance gets past this column, and `count` get to it.
static opgen_status refuse_column(const Wanted *wanted, int column, int count) {
    const opgen_op *op = wanted->op;
    const char *name = opgen_type_name(wanted->types[column]);
    Phrase possible = types_phrase(wanted, column, column);
    if (column == 0)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL,
                            "the call names %s, and its types are: %s",
                            name ? name : "an unknown type", possible.text);
    return opgen_refuse(OPGEN_ERROR_TYPE, op, column - 1, "is %s; %sit can be: %s", name,
                        count == op->type_count ? "" : "with the other arguments, ", possible.text);
}

opgen_status opgen_choose_instance(const opgen_op *op, const opgen_arg *args, const View *views,
                                   opgen_type named, int *instance) {
    Wanted wanted = {op, {named}, views};
    for (int arg = 0; arg < op->arg_count; arg++)
        wanted.types[1 + arg] =
            args[arg].kind == OPGEN_ARG_TENSOR ? views[arg].type : OPGEN_NO_TYPE;

    int best = 0, count = 0, first = 0;
    for (int at = 0; at < op->type_count; at++) {
        int own = agreement(&wanted, at);
        if (own > best)
            best = own, count = 0, first = at;
        if (own == best)
            count++, *instance = at;
    }
    if (best <= op->arg_count)
        return refuse_column(&wanted, best, count);
    if (op->widens && opgen_type_row(op, *instance)[0] == opgen_type_row(op, first)[0])
        return OPGEN_OK;
    if (count > 1 && named)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL,
                            "a call can name one type, and several are open; give it its outputs");
    if (count > 1)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, WHOLE_CALL,
                            "no tensor settles the type, so the call must name one of these: %s",
                            types_phrase(&wanted, 0, best).text);
    return OPGEN_OK;
}
