// The clauses that REDUCE, SCAN and SCATTER share: state, load, combine and store.
#pragma once

#include "emit/functions.h"
#include "rules.h"

#define UNSORTED_OFFSETS "the offsets of its segments are out of order"

#define FOLD_CLAUSES                                                                               \
    (ONLY(CLAUSE_STATE) | ONLY(CLAUSE_LOAD) | ONLY(CLAUSE_COMBINE) | ONLY(CLAUSE_STORE) |          \
     ONLY(CLAUSE_SEGMENTS) | ONLY(CLAUSE_PROMOTE))

// Each reports its own errors. The last makes all the checks of a kind that takes FOLD_CLAUSES.
bool read_state(Entry *entry);
bool check_values(const Entry *entry, Clause clause, int wanted);
bool check_combine(Entry *entry, bool needs_identity);
bool check_load(const Entry *entry);
bool check_fold(Entry *entry);

// That a backward can be derived, which takes one of these combines. Reports its own error.
bool require_builtin(const Entry *backward, const char *builtins, const char *spelt);

// The state, `load` and `combine`.
void describe_state(Record *record, const Entry *entry);

// Those, the identity, and a `store` that sees these groups.
void describe_fold(Record *record, const Entry *entry, Groups stored);

// copies.c
bool require_store_or_copies(const Entry *entry, int outputs);
void describe_copies(Record *record, const Entry *entry);

// segments.c. Both do what is needed for an entry that lacks the clause, too.
bool check_segments(Entry *entry);
void describe_segments(Record *record, const Entry *entry);
