// An entry as its kernels see it: groups of arguments, and the user's code as functions of them.
// templates/operator/functions.m4 lays them out.
#pragma once

#include "model/entry.h"
#include "record.h"
#include "text/code.h"

// Arguments that a kernel hands to the user's code together. The implicit `i` and `n` come last.
typedef struct {
    const char *name;
    RoleSet roles;
    bool has_position, has_count;
    opgen_extent extent; // if only those of one belong
    bool has_only_arguments;
    bool is_as_stored; // where kernels would update a target in its compute type
} Group;

extern const Group all_arguments, inputs, outputs, constants;

typedef struct {
    const Group *items[7]; // up to a NULL
} Groups;

void describe_groups(Record *record, const Entry *entry, Groups groups);
// Whether it is a small array, and its shape. It may be NULL.
void describe_extents(Record *record, const Argument *argument);
// The outputs that some call can fold.
void describe_folded(Record *record, const Entry *entry);

typedef struct {
    const char *field;  // of the entry's record
    Span code;          // {0} where the template supplies it
    const char *states; // the names of its first parameters, which hide arguments of those names
    Groups groups;      // the other parameters
} Function;

// Its code may assign to outputs; or it is statements, if any, and then expressions.
void describe_statements(Record *record, const Entry *entry, Function function);
void describe_formula(Record *record, const Entry *entry, Function function);

// Sets AT and CODE.
void set_code(Record *record, const Entry *entry, Span code);
