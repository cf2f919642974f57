// What a list says: entries as they are parsed, and the operators that they add up to.
#pragma once

#include "types.h"

typedef enum { KIND_MAP, KIND_REDUCE, KIND_SCAN, KIND_SCATTER, KIND_KERNEL, KIND_COUNT } Kind;

typedef enum {
    ROLE_IN,
    ROLE_OUT,
    ROLE_INOUT,
    ROLE_LOOKUP,
    ROLE_UNIFORM,
    ROLE_TARGET,
    ROLE_SCALAR,
    ROLE_COUNT,
} Role;

typedef unsigned RoleSet; // bit r is Role r

typedef struct {
    const char *name;
    const char *constant; // its opgen_role
    bool is_written;
    bool has_length; // a typed call passes one after the pointer
} RoleInfo;

typedef struct {
    const char *name; // in the list
    const char *word; // names its template, its kernel headers and its launchers
    RoleSet roles;    // those that its arguments may have
} KindInfo;

extern const RoleInfo role_info[ROLE_COUNT];
extern const KindInfo kind_info[KIND_COUNT];

enum { MAX_ARGUMENTS = 32 }; // OPGEN_MAX_ARGS in opgen.h

typedef struct {
    const char *name;
    Place place;
    Role role;
    Type type;
} Argument;

typedef LIST(Argument) Arguments;

typedef struct {
    Kind kind;
    const char *name;
    const char *doc; // or NULL
    Place place;
    TypeSet types;
    Arguments arguments;
    Span body; // all that follows the arguments
} Entry;

typedef LIST(Entry) Entries;

typedef struct {
    const char *path; // as written
    Place place;
} Header;

typedef struct {
    Entries entries;
    LIST(Header) headers;
} Syntax;

// The entries that share a name. They agree in kind and roles, so the first speaks for those.
typedef struct {
    const char *name;
    const char *cpp_name;
    TypeSet types;
    Entries entries;
} Operator;

typedef struct {
    const char *prefix;
    const char *list_path;
    LIST(Operator) operators; // in the order of the list
    Strings headers;          // those of INCLUDE, as generated files name them
    Strings system_headers;   // the <...> headers that those include
    Strings inputs;           // every file whose text went into the library
} Library;

const Entry *first_entry(const Operator *op);
const Entry *entry_for(const Operator *op, Type type);
const Argument *find_argument(const Entry *entry, const char *name);
int count_arguments(const Entry *entry, RoleSet roles);

// Whether `code` needs the `i` or `n` that opgen supplies.
bool uses_implicit(const Entry *entry, Span code, const char *name);

bool has_functor(const Entry *entry);
TypeSet functor_types(const Operator *op);
