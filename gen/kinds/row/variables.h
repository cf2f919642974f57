// What is known of the variables of a ROW's body, at one point in it.
//
// opgen follows a statement exactly only if it is simple: it declares or assigns numbers, with
// operators and pure functions. Any other may do anything to the variables that it names, now or
// later through a reference. So those become one alias class, which has one Fact, as in
// Steensgaard's analysis.
#pragma once

#include "model/headers.h"

typedef struct {
    int pass;            // the first in which the value is known
    bool may_vary;       // along the row
    const Token *source; // an input from which it surely varies, or NULL
} Fact;

typedef struct Variable {
    struct Variable *parent; // towards the one that has the class's Fact
    Fact fact;
    const Token *assigned;
    bool is_input;  // a constant argument, or `i`, that nothing can have hidden
    bool is_number; // and so no operator of it is overloaded
    bool is_lookup;
    bool is_aliased;
} Variable;

typedef struct {
    const Entry *entry;
    const HeaderWords *taken;
    Map by_name;
} Variables;

Variables variables_of(const Entry *entry, const HeaderWords *taken);
Variable *find_variable(const Variables *all, const Token *name);
Fact *fact_of(Variable *variable);
Fact either(Fact a, Fact b);

// A name that is known already may now be either variable.
Variable *declare(Variables *all, const Token *name, bool is_number);

// The rest take a collective for a constant, and leave its arguments alone.

bool is_number_type(const Variables *all, const Token *word);

// Whether it is an expression of numbers, with no side effects.
bool is_simple(const Variables *all, Span code);

Fact fact_of_expression(const Variables *all, Span code);

// For code that is not simple, and that runs where `control` holds. Returns the class's Fact.
Fact alias(Variables *all, Span code, Fact control);
