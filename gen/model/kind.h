// All that the generator knows of a kind. Each has one of these, in its file in kinds/.
#pragma once

#include "library.h"

#include <opgen/jit.h>

struct HeaderWords;
struct Record;
struct TypedCall;

// The functions that return bool report their own errors.
typedef struct Kind {
    const struct opgen_kind_info *row; // of kinds.def
    RoleSet roles;                     // that its arguments may have
    ClauseSet clauses;                 // with none, its body is statements
    const char *suffixes;              // of the files that an operator gets, beside any Unit

    const char *checks[3]; // what its kernels require, as kernel/require.hpp numbers it

    bool (*check)(Entry *entry); // and complete
    void (*describe_entry)(struct Record *record, const Entry *entry);

    // The rest may be NULL.

    // Where arguments do not read like `in T x`.
    bool (*parse_argument)(Span words, Argument *argument, Entry *entry);
    // Where an entry that takes a functor is no operator itself: adds the entries that it makes.
    void (*cross)(const Entry *entry, Operators listed, Entries *made);
    bool (*uses_axis)(const Entry *entry, const Axis *axis); // other than by naming it
    // Checks and completes what depends on the rest of the list.
    bool (*link)(Entry *entry, Operators all, const struct HeaderWords *taken);
    // Gives a kind, and all that it needs, to the backward of one of its own entries.
    bool (*derive)(Entry *backward, const struct HeaderWords *taken);
    opgen_needs (*needs)(const Entry *entry);
    void (*warn)(const Entry *entry, Operators all);
    void (*describe_operator)(struct Record *record, const Operator *op);
    void (*describe_call)(struct Record *record, struct TypedCall *call);
} Kind;

static inline const char *kind_name(const Entry *entry) {
    return entry->kind ? entry->kind->row->name : entry->is_expand ? "EXPAND" : "INSTANCES";
}

static inline bool is_crossed(const Entry *entry) {
    return entry->kind && first_argument(entry, ONLY(ROLE_FUNCTOR));
}
