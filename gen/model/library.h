// What a list adds up to: operators, and the files that they need.
#pragma once

#include "entry.h"
#include "text/directives.h"

// The entries that share a name. They agree in kind, axes and roles, so the first speaks for those.
typedef struct Operator {
    const char *name;
    const char *cpp_name;
    Instances instances;
    Entries entries;
    const char *backward; // the operator that gives its gradient, or NULL
} Operator;

typedef LIST(Operator) Operators;

const Entry *first_entry(const Operator *op);
const Entry *entry_for(const Operator *op, Instance instance);

// Whether the argument in that place has a floating-point type in some instance.
bool may_be_real(const Operator *op, int argument);

// As in grad_x.
const char *gradient_name(const char *name);

// A header that the list names, or one that those include from beside them or from a -I folder.
typedef struct {
    const char *file;
    Directives directives;
} OwnHeader;

typedef LIST(OwnHeader) OwnHeaders;

// TYPE(name, spelling, from("file"))
typedef struct {
    const Type *type;
    Span spelling;
    Place place;
} Struct;

typedef LIST(Struct) Structs;

// One combination of an INSTANCES or an EXPAND.
typedef struct {
    const Entry *entry;
    Instance instance;
} Instantiation;

typedef LIST(Instantiation) Instantiations;

// A generated .cu file that includes the user's own. With no operator, it is for PREFIX_instances.
typedef struct {
    const char *name;
    const char *source; // a file of those that is compiled only here, or NULL if all are headers
    Headers files;
    Operators operators;
    LIST(const Entry *) entries; // the INSTANCES and EXPANDs that it is for
    Instantiations instantiations;
    const Entry *namer; // the entry whose file(...) names it, or NULL
    bool is_called;     // an entry has as_called(...), so it takes the callers' objects to write
} Unit;

typedef LIST(Unit *) Units;

// Those of arch(...) and flags(...), in which its entries agree.
Strings options_of(const Unit *unit);

typedef struct {
    // From the command line.
    const char *prefix;
    const char *list_path;
    bool has_cuda;
    bool is_on_demand;                    // NVRTC compiles the operators' GPU kernels
    bool is_lazy;                         // each instance is compiled by itself, when it is called
    bool is_standalone;                   // it has instances alone, in files to be checked in
    Strings include_folders, definitions; // from -I and -D
    Strings subsets;                      // from --only
    const char *output_folder;
    const struct Symbols *symbols; // of --objects, or NULL

    // From the list.
    Operators operators; // in its order
    Operators templates; // its INSTANCES and EXPANDs
    Structs structs;
    Units units;
    Headers headers;     // those of INCLUDE
    OwnHeaders included; // those that are not global, and what they include
    Strings inputs;      // every file whose text went into the library
} Library;
