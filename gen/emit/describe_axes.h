// An operator's further axes, as the parameters and arguments of its C++ templates.
#pragma once

#include "model/entry.h"
#include "record.h"

// AXES, with a record for each.
void describe_axes(Record *record, const Entry *entry);

// A list with a record for each instance, which has its BINDINGS and its template arguments, TYPE.
void describe_cases(Record *record, const char *field, Instances instances);

const char *template_arguments(Instance instance);
const char *argument_for(const Value *value);
