// Operators to the records that templates see. Every decision is made here: m4 only lays out text.
#pragma once

#include "model.h"
#include "record.h"

void describe_library(const Library *library, Definitions *definitions);

// Its parts: an operator as C sees it; the C++ of an entry, its functor, or a KERNEL's pair; and
// the user's headers.
void describe_interface(Record *record, const Operator *op, const char *stem);
void describe_entry(Record *record, const Entry *entry);
void describe_functor(Record *record, const Entry *entry);
void describe_kernel(Record *record, const Entry *pair);
void describe_pair(Record *record, const Operator *pair, const Library *library);
void describe_headers(Record *root, const Library *library);

// How generated C++ names types: from anywhere, and within an entry as stored and as computed.
const char *qualified_type(Type type);
const char *stored_type(Type type);
const char *computed_type(Type type);
