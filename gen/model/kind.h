// All that the generator knows of a kind. Each has one of these, in its file in kinds/.
#pragma once

#include "library.h"

struct Record;
struct TypedCall;

// The functions that return bool report their own errors.
typedef struct Kind {
    const struct opgen_kind_info *row; // of kinds.def
    RoleSet roles;                     // that its arguments may have
    ClauseSet clauses;                 // with none, its body is statements
    const char *suffixes;              // of the files that an operator gets

    bool (*check)(Entry *entry); // and complete
    void (*describe_entry)(struct Record *record, const Entry *entry);

    // The rest may be NULL.

    // Where arguments do not read like `in T x`.
    bool (*parse_argument)(Span words, Argument *argument, Entry *entry);
    // Where an entry is no operator itself: adds the entries that it makes with the listed ones.
    void (*cross)(const Entry *entry, Operators listed, Entries *made);
    void (*warn)(const Entry *entry, Operators all);
    void (*describe_operator)(struct Record *record, const Operator *op, const Library *library);
    void (*describe_call)(struct Record *record, struct TypedCall *call);
} Kind;

static inline const char *kind_name(const Entry *entry) {
    return entry->kind->row->name;
}
