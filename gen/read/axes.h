// `each` and `where`: an entry's further axes, and the combinations that it keeps.
#pragma once

#include "model/entry.h"

// What stands within the parentheses of each such clause.
typedef struct {
    Spans each, where;
} AxisClauses;

// Whether it is one of the two, which is then added.
bool take_axis_clause(Span clause, AxisClauses *clauses);

// Crosses the entry's instances with the axes. With `are_spelt` their types are any of C++'s, and
// otherwise opgen's, and then some combination must be kept. Reports its own errors.
bool cross_with_axes(Entry *entry, AxisClauses clauses, bool are_spelt);

// Drops those for which the condition is false. Reports its own errors.
bool keep_where(Instances *instances, Span condition, const Vocabulary *vocabulary);

// promote(U): adds an axis that is T and, where that is an integer, the 64-bit one of its sign.
bool promote_integers(Entry *entry, Span name);
