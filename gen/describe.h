// Operators to the records that templates see. Every decision is made here: m4 only lays out text.
#pragma once

#include "model.h"
#include "record.h"

void describe_library(const Library *library, Definitions *definitions);

// Its parts: what C callers see of an operator, and the C++ of one entry.
void describe_interface(Record *record, const Operator *op, const char *stem);
void describe_entry(Record *record, const Entry *entry);

// How generated C++ names a type from outside the bodies' namespace.
const char *qualified_type(Type type);
