// What a list says: entries as they are parsed, and the operators that they add up to.
#pragma once

#include "bounds.h"
#include "directives.h"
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
    // The rest are a KERNEL's. The last two are not arguments of the operators that it makes.
    ROLE_POINTER,
    ROLE_CONST_POINTER,
    ROLE_STREAM,
    ROLE_FUNCTOR,
    ROLE_COUNT,
} Role;

typedef enum {
    CLAUSE_STATE,
    CLAUSE_LOAD,
    CLAUSE_COMBINE,
    CLAUSE_STORE,
    CLAUSE_ORDERED,
    CLAUSE_EXCLUSIVE,
    CLAUSE_AT,
    CLAUSE_FROM,
    CLAUSE_GRID,
    CLAUSE_BLOCK,
    CLAUSE_SHARED,
    CLAUSE_ONLY,
    CLAUSE_COUNT,
} Clause;

typedef unsigned RoleSet, ClauseSet; // made with ONLY()

#define READ_ROLES (ONLY(ROLE_IN) | ONLY(ROLE_INOUT))
#define WRITTEN_ROLES (ONLY(ROLE_OUT) | ONLY(ROLE_INOUT) | ONLY(ROLE_TARGET))
#define CONSTANT_ROLES (ONLY(ROLE_LOOKUP) | ONLY(ROLE_UNIFORM) | ONLY(ROLE_SCALAR))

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
    ClauseSet clauses;
} KindInfo;

extern const RoleInfo role_info[ROLE_COUNT];
extern const KindInfo kind_info[KIND_COUNT];

typedef struct {
    const char *name;
    Place place;
    Role role;
    Type type;
} Argument;

typedef LIST(Argument) Arguments;

// One of an accumulator's.
typedef struct {
    const char *name;
    Type type;
    Span identity;
} Field;

// As INCLUDE or `from` names it.
typedef struct {
    const char *path; // as written
    Place place;
    const char *file; // the real path
} Header;

typedef LIST(Header) Headers;

// One of those, or a header that they include from beside them or from a -I folder.
typedef struct {
    const char *file;
    Directives directives;
} OwnHeader;

typedef LIST(OwnHeader) OwnHeaders;

// What a functor takes and returns, as `T f(T *, T)` says it.
typedef struct {
    Type result;
    Arguments parameters; // scalars and pointers, unnamed
} Signature;

typedef struct Entry {
    Kind kind;
    const char *name;
    const char *doc; // or NULL
    Place place;
    TypeSet types;
    Arguments arguments;
    Span body;                  // all that follows the arguments
    Span clauses[CLAUSE_COUNT]; // within their parentheses; {0} where absent

    // REDUCE, SCAN and SCATTER
    LIST(Field) fields;  // of `state`, or the default one
    const char *builtin; // as in combine(add), or NULL

    // KERNEL
    Signature wanted;
    Header from;
    // Crossing a KERNEL with the functors makes new entries, which point to these two.
    const struct Entry *kernel, *functor;
} Entry;

typedef LIST(Entry) Entries;

typedef struct {
    Entries entries;
    Headers headers;
} Syntax;

// The entries that share a name. They agree in kind and roles, so the first speaks for those.
typedef struct {
    const char *name;
    const char *cpp_name;
    TypeSet types;
    Entries entries;
} Operator;

typedef LIST(Operator) Operators;

typedef struct {
    const char *prefix;
    const char *list_path;
    bool has_cuda;
    Strings include_folders, definitions; // from -I and -D
    Operators operators;                  // in the order of the list
    Headers headers;                      // those of INCLUDE
    OwnHeaders included;                  // those, and what they include
    Strings inputs;                       // every file whose text went into the library
} Library;

const Entry *first_entry(const Operator *op);
const Entry *entry_for(const Operator *op, Type type);
const Argument *find_argument(const Entry *entry, const char *name);
int count_arguments(const Entry *entry, RoleSet roles);

const Argument *first_argument(const Entry *entry, RoleSet roles);
bool has_clause(const Entry *entry, Clause clause);

// Whether `code`, or any of the entry's code, needs the `i` or `n` that opgen supplies.
bool uses_implicit(const Entry *entry, Span code, const char *name);
bool needs_implicit(const Entry *entry, const char *name);
