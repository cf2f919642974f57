// The parts of ROW. Those that return bool, but the first, report their own errors.
#pragma once

#include "emit/record.h"
#include "model/headers.h"
#include "model/kind.h"
#include "text/statements.h"

// collectives.c
bool is_taken(const char *word, const Entry *entry, const HeaderWords *taken);
bool find_collectives(Entry *entry, Steps steps, Operators all, const HeaderWords *taken);
const Step *step_with(Steps steps, const Token *token);

// The token itself or, if one of the first `count` collectives starts there, the one after that.
const Token *skip_collective(const Entry *entry, int count, const Token *token);

// passes.c
void assign_passes(Entry *entry, Steps steps, const HeaderWords *taken);

// flow.c: that each `out row` is the same for all the elements of a row.
bool check_row_outputs(const Entry *entry, Steps steps);

// reverse.c: to a backward that has the collectives of its primal, adds its own.
bool reverse_row(Entry *backward, const HeaderWords *taken);

// respell.c
Span respelt_body(const Entry *entry);
int short_length(Span respelt);

// describe.c
void describe_row_entry(Record *record, const Entry *entry);
void describe_row_operator(Record *record, const Operator *op);
