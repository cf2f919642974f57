// An operator as C sees it: its documentation and its typed calls.
#pragma once

#include "model/library.h"
#include "record.h"

void describe_interface(Record *record, const Operator *op, const char *stem);
void describe_doc(Record *record, const Operator *op);

// One for each typed call.
Instances typed_instances(const Operator *op);

typedef struct TypedCall {
    const Entry *entry;
    Map added_names;
    Strings parameters, names, operands; // one for each argument
} TypedCall;

// A name for a parameter that opgen adds or must respell, different from all the others.
const char *free_name(TypedCall *call, const char *name);

// Those that differ from it only in their values. They share a typed call, which chooses.
Instances with_the_types_of(const Instance *first, Instances all);
