// The parts of ROW. Those that return bool report their own errors.
#pragma once

#include "emit/record.h"
#include "model/headers.h"
#include "model/kind.h"
#include "text/statements.h"

// ways.c

typedef struct Way {
    const char *name, *parameters;
    int stages;        // the passes that it takes, of which a later collective can share only one
    bool is_of_order;  // and so needs kernel/searches.hpp, and positions in the row's own order
    bool is_real;      // it may pass a gradient back
    bool has_ties;     // among which that is shared
    bool has_parts;    // as many as its first argument says
    bool varies;       // its result differs along the row
    bool locates;      // it may search for the position at which a running weight reaches a target
    const char *unmet; // what is wrong, if it does not allow its argument for the whole row
} Way;

extern const Way ways[];                // up to one with no name
const Way *way_named(const char *word); // such as "sum"

// Of so many of the entry's first collectives.
int count_passes(const Entry *entry, int collectives);
int count_parts(const Entry *entry, int collectives);
bool searches(const Entry *entry);

// collectives.c
bool find_collectives(Entry *entry, Steps steps, Operators all, const HeaderWords *taken);
const Step *step_with(Steps steps, const Token *token);

// The one whose call starts at the token, or NULL.
const Collective *collective_at(const Entry *entry, const Token *token);
// The token itself or, if a collective starts there, the one after that.
const Token *skip_collective(const Entry *entry, const Token *token);

// flow.c: gives each collective its pass, and sees whether the entry must be checked as it runs.
bool follow_body(Entry *entry, Steps steps, const HeaderWords *taken);
// Whether it has control flow that Steps do not show.
bool is_obscure(const Entry *entry, const HeaderWords *taken);

// reverse.c: to a backward that has the collectives of its primal, adds its own.
bool reverse_row(Entry *backward, const HeaderWords *taken);

// rewrite.c
Span rewritten_body(const Entry *entry);
bool picks_elements(const Entry *entry);

// describe.c
void describe_row_entry(Record *record, const Entry *entry);
void describe_row_operator(Record *record, const Operator *op);
