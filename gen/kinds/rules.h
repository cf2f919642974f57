// Checks that several kinds make. Those that return bool report their own errors.
#pragma once

#include "model/kind.h"

// The kinds that the backward of another may have.
extern const Kind map_kind, row_kind;

bool require_clause(const Entry *entry, Clause clause, const char *reason);
bool require_count(const Entry *entry, Role role, bool exactly_one);
bool refuse_compounds(const Entry *entry, RoleSet roles);

// Gives the entry a functor that runs `code`, unless that needs more than one element's values,
// or the entry has structs.
// `constants` are the arguments of CONSTANT_ROLES that it uses.
void offer_functor(Entry *entry, Signature signature, Span code, Arguments constants);
