// What follows an entry's arguments: clauses, or a body.
#pragma once

#include "model/entry.h"

// Takes those that any kind may have out of entry->body. It comes before the arguments are read,
// since their types may be axes. All report their own errors.
bool parse_common_clauses(Span arguments, Entry *entry);

// The rest, of a kind whose body is clauses.
bool parse_clauses(Entry *entry);

// One of `allowed`, for an entry that starts with `keyword`.
bool parse_clause(Span span, const char *keyword, ClauseSet allowed, Entry *entry);

// CLAUSE_COUNT if it is none. The second has those that any kind may have too.
Clause find_clause(const char *word);
const char *clause_names(ClauseSet allowed, const char *separator);
