// Picks the kernels that a call's value axes ask for. C++ fills in the values, since only it knows
// those of enumerators.
#include "planner.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const opgen_plan *plan;
    const opgen_choice *choices;
    int rows, axes;
} Table;

static int arg_of(const Table *table, int axis) {
    return table->plan->op->arg_count - table->axes + axis;
}

static const opgen_choice *choice_at(const Table *table, int row, int axis) {
    return table->choices + (ptrdiff_t)row * table->axes + axis;
}

// In how many axes, from the first, a row has the call's values.
static int agreement(const Table *table, int row) {
    int axis = 0;
    while (axis < table->axes &&
           choice_at(table, row, axis)->value == table->plan->operands[arg_of(table, axis)].integer)
        axis++;
    return axis;
}

// Rows are in order, so those that agree up to an axis lie together, and so do equal values of it.
static opgen_status refuse_axis(const Table *table, int axis) {
    Phrase possible = {""};
    const opgen_choice *previous = NULL;
    for (int row = 0; row < table->rows; row++) {
        const opgen_choice *choice = choice_at(table, row, axis);
        if (agreement(table, row) < axis || (previous && previous->value == choice->value))
            continue;
        opgen_add_to_phrase(&possible, "%s%s", previous ? ", " : "", choice->spelling);
        Phrase number = {""};
        opgen_add_to_phrase(&number, "%" PRId64, choice->value);
        if (strcmp(number.text, choice->spelling) != 0)
            opgen_add_to_phrase(&possible, " (%s)", number.text);
        previous = choice;
    }
    int arg = arg_of(table, axis);
    return opgen_refuse(OPGEN_ERROR_VALUE, table->plan->op, arg,
                        "is %" PRId64 "; with the other arguments, it can be: %s",
                        table->plan->operands[arg].integer, possible.text);
}

opgen_status opgen_choose(const opgen_plan *plan, const opgen_choice *choices, int count,
                          int *row) {
    Table table = {plan, choices, count, plan->op->choice_count};
    int best = 0;
    for (*row = 0; *row < count; ++*row) {
        int own = agreement(&table, *row);
        if (own == table.axes)
            return OPGEN_OK;
        best = own > best ? own : best;
    }
    return refuse_axis(&table, best);
}

opgen_status opgen_run_chosen(const opgen_plan *plan, const opgen_choice *choices,
                              const opgen_launcher *launchers, int count) {
    opgen_plan chosen = *plan;
    TRY(opgen_choose(plan, choices, count, &chosen.choice));
    // The plans of a batch must stay where they are, and their kernels do not ask for the choice.
    return plan->count > 0 ? launchers[chosen.choice](plan->count > 1 ? plan : &chosen) : OPGEN_OK;
}
