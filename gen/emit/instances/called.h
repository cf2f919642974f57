// as_called(...): the instances that the callers' objects want, from their undefined symbols.
#pragma once

#include "model/library.h"

typedef struct {
    const char *text;   // the C++ that instantiates it
    const char *caller; // an object that wants it
    Place place;        // of the entry
} Called;

typedef LIST(Called) Calls;

// In an order that the objects' own does not change. Reports its own errors.
Calls calls_into(const Unit *unit, const Library *library);
