// What a list adds up to: operators, and the files that they need.
#pragma once

#include "entry.h"
#include "text/directives.h"

// The entries that share a name. They agree in kind and roles, so the first speaks for those.
typedef struct {
    const char *name;
    const char *cpp_name;
    Instances instances;
    Entries entries;
} Operator;

typedef LIST(Operator) Operators;

const Entry *first_entry(const Operator *op);
const Entry *entry_for(const Operator *op, Instance instance);

// A header that the list names, or one that those include from beside them or from a -I folder.
typedef struct {
    const char *file;
    Directives directives;
} OwnHeader;

typedef LIST(OwnHeader) OwnHeaders;

typedef struct {
    // From the command line.
    const char *prefix;
    const char *list_path;
    bool has_cuda;
    bool is_lazy;                         // each instance is compiled by itself, when it is called
    Strings include_folders, definitions; // from -I and -D

    // From the list.
    Operators operators; // in its order
    Headers headers;     // those of INCLUDE
    OwnHeaders included; // those, and what they include
    Strings inputs;      // every file whose text went into the library
} Library;
