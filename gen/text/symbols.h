// The symbols of object files and archives, as nm and c++filt give them.
#pragma once

#include "declaration.h"

typedef struct {
    const char *name;
    long bytes; // of all its code and data, GPU code included
} Object;

typedef struct {
    const char *text;                    // void lib::blend<Add>(float, Add)
    const char *name;                    // lib::blend<Add>
    enum { WANTED, WEAK, STRONG } state; // an instance is weak, and a specialisation is strong
    long bytes;
    const Object *object;
} Symbol;

typedef struct Symbols {
    Symbol *items;
    int count;
} Symbols;

// Exits if it cannot read them.
Symbols read_symbols(Strings files);

// lib::Buffer::size, from lib::Buffer<float>::size.
const char *without_arguments(const char *name);
const char *template_of(Declaration declaration);

// Whether it is an instance of that template, or a member of one. That is spelt as by the above.
bool belongs_to(const Symbol *symbol, const char *template);
bool belongs_to_any(const Symbol *symbol, Strings templates);

// Where the last part of a qualified name starts.
const char *last_part(const char *name);
