// The symbols that a list's instances have. Only a compiler knows what an alias, an enumerator or a
// macro becomes there, so nvcc compiles a file that refers to each instance and defines none.
#pragma once

#include "model/library.h"
#include "text/symbols.h"

typedef struct {
    Strings templates; // without their arguments
    Strings functions; // as the text of their symbols
    Strings classes;   // as the start of their members' names
} Listing;

// Exits if nvcc refuses the entry's files.
void add_to_listing(Listing *listing, const Entry *entry, const Library *library);
