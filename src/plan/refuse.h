// How the planner words an error: the operator, the argument, then the cause.
#pragma once

#include <opgen/plan.h>

enum { WHOLE_CALL = -1 };

__attribute__((cold, format(printf, 4, 5))) opgen_status
opgen_refuse(opgen_status status, const opgen_op *op, int arg, const char *pattern, ...);

// Leaves the function if a step fails.
#define TRY(step)                                                                                  \
    do {                                                                                           \
        opgen_status step_status = (step);                                                         \
        if (step_status != OPGEN_OK)                                                               \
            return step_status;                                                                    \
    } while (0)

// A piece of a message. What does not fit is cut off.
typedef struct {
    char text[400];
} Phrase;

__attribute__((format(printf, 2, 3))) void opgen_add_to_phrase(Phrase *phrase, const char *pattern,
                                                               ...);

// Such as (2, 3).
Phrase opgen_tuple_phrase(const int64_t *numbers, int count);

// The kinds that have a trait of tables.h, such as "MAP or SCAN", with `between` for the " or ".
Phrase opgen_kinds_phrase(unsigned trait, const char *between);
