// One entry of a list.
#pragma once

#include "base/bounds.h"
#include "instance.h"

typedef enum {
#define OPGEN_ROLE(constant, ...) ROLE_##constant = OPGEN_##constant,
#include <opgen/roles.def>
    // A KERNEL has these, and the operators that it makes do not.
    ROLE_STREAM,
    ROLE_FUNCTOR,
} Role;

typedef enum {
#define CLAUSE(constant, ...) CLAUSE_##constant,
#include "clauses.def"
    CLAUSE_COUNT,
} Clause;

// What `require` is called once it has been read.
#define REQUIRE "opgen_require"

#define ONLY(member) (1U << (member))
typedef unsigned RoleSet, ClauseSet; // made with ONLY()

#define READ_ROLES (ONLY(ROLE_IN) | ONLY(ROLE_INOUT))
#define WRITTEN_ROLES (ONLY(ROLE_OUT) | ONLY(ROLE_INOUT) | ONLY(ROLE_TARGET))
#define CONSTANT_ROLES (ONLY(ROLE_LOOKUP) | ONLY(ROLE_UNIFORM) | ONLY(ROLE_SCALAR))

typedef struct {
    const char *name;
    const char *constant; // its opgen_role
    bool is_written;
    opgen_extent extent; // unless the kind or the argument says otherwise
} RoleInfo;

typedef struct {
    const char *name;
    enum { FORM_CODE, FORM_OTHER, FORM_FLAG } form;
} ClauseInfo;

extern const RoleInfo role_info[ROLE_FUNCTOR + 1];
extern const ClauseInfo clause_info[CLAUSE_COUNT];

// Whether the word is a role that a list writes before a type, such as `in`.
bool find_role(const char *word, Role *role);

// An extent that an entry gives.
typedef struct {
    int64_t most;       // in any instance
    const char *scalar; // or value axis that has it; or NULL, for a constant
} Size;

typedef struct {
    const char *name;
    Place place;
    Role role;
    opgen_extent extent;
    const Type *type;
    Span spelt_type;       // of an opaque one
    const Value *fallback; // a scalar's default, or NULL
    bool is_wanted;        // by a GRADIENT
    bool has_offsets;      // of the segments

    int rank; // of a small array
    Size inner[OPGEN_INNER_RANK];

    const char *fold;  // add, min or max, if some call can fold it
    const char *like;  // the input whose shape it then has, or NULL
    bool is_folded;    // in every call
    bool is_gradient;  // of a derived backward, and so may be NULL
    bool is_unchanged; // such an output, which equals the given gradient unless it folds
} Argument;

typedef LIST(Argument) Arguments;

// One of an accumulator's.
typedef struct {
    const char *name;
    const Type *type;
    Span identity;
} Field;

// As INCLUDE or `from` names it.
typedef struct {
    const char *path; // as written
    Place place;
    const char *file; // the real path
    bool is_global;   // as in INCLUDE("x.h", global)
} Header;

typedef LIST(Header) Headers;

// What a functor takes and returns, as `T f(T *, T)` says it.
typedef struct {
    const Type *result;   // NULL for the struct of several outputs
    Arguments parameters; // scalars and pointers
} Signature;

typedef struct {
    Signature signature;
    Arguments members; // the scalars that it holds
    Span code;
} Functor;

// A call such as row_sum(x), by which a body folds its row.
typedef struct {
    const struct Way *way;
    Span call;                        // {0} if opgen has added it
    int pass;                         // over the row: it needs the results of earlier ones alone
    const struct Operator *reduction; // of a row_fold
    int parts;                        // its results: one, or the largest K of a row_best
    Span of_row;                      // the argument that is the same for a whole row, or {0}
} Collective;

// A sum over the row that a gradient needs. kernel/gradient/tape.hpp has the meaning.
typedef struct {
    int of, direction;
} RowSlope;

typedef struct Entry {
    const struct Kind *kind; // NULL for INSTANCES and EXPAND, which make no operator
    const char *name;
    const char *doc; // or NULL
    Place place;
    Axes axes; // beside T
    Instances instances;
    Vocabulary vocabulary;
    bool is_gpu_only, is_expand;
    Arguments arguments;
    Span body;                  // all that follows the arguments, but the common clauses
    Span clauses[CLAUSE_COUNT]; // within their parentheses; {0} where absent
    Spans code;                 // the pieces that may use `i` and `n`, each a scope of its own

    // Its kind fills in those that apply.
    Span assignments;             // the code that sets the outputs
    Headers files;                // that hold its code
    Headers declared;             // that declare it
    Functor *functor;             // that it offers
    Signature wanted;             // of the functor that it takes
    LIST(Field) fields;           // of its accumulator
    const char *builtin;          // as in combine(add)
    LIST(Collective) collectives; // in the order in which their calls end
    Size first;                   // of a SORT
    bool has_first, folds_by_position, folds_in_order, uses_row_index;
    bool picks;              // an element, by `i == k`
    bool is_checked;         // a ROW's rules were not proved, so its kernels check them
    const bool *is_argument; // for each token of a ROW's body: it surely names an input, or `i`
    bool has_requirements;   // its own, or opgen's
    Strings *messages;       // of the requirements of all its operator's entries, as C strings
    Strings extremes, draws; // the helpers, such as max and random_bits, that a ROW names

    // Of an INSTANCES or an EXPAND.
    Instances listed;     // in the list's order
    Instance sample;      // the first, even if no combination is kept
    const char *template; // the name in its declaration, without arguments
    Spans called;         // the templates of as_called(...)
    Strings options;      // nvcc's, from arch(...) and flags(...)

    // An entry that opgen has made stands for one of the list's, crossed with another.
    const struct Entry *origin, *partner;

    // One that a GRADIENT has derived runs this copy of the forward entry, with duals for numbers.
    const struct Entry *primal;
    LIST(RowSlope) row_slopes; // its last collectives
    unsigned attached;         // a bit for each of the earlier ones that passes a gradient back
    bool has_ties;             // or a search, for which a value must be the same in every pass
    bool is_primal;
} Entry;

typedef LIST(Entry) Entries;

// The axis that those words of a clause name. Reports its own error.
const Axis *named_axis(Span words, const Entry *entry, const char *clause);

const Argument *find_argument(const Entry *entry, const char *name);
const Argument *first_argument(const Entry *entry, RoleSet roles);
Arguments arguments_with(const Entry *entry, RoleSet roles);
int count_arguments(const Entry *entry, RoleSet roles);
bool has_clause(const Entry *entry, Clause clause);
const Argument *find_compound(const Entry *entry, RoleSet roles); // complex or a struct, ever
bool is_updated_row(const Argument *argument);                    // an `inout row`
int count_updated_rows(const Entry *entry);
const Argument *find_folded(const Entry *entry);
bool has_small_arrays(const Entry *entry);
int most_items(const Argument *argument);
const char *size_spelling(Size size);
const char *brackets_of(const Argument *argument); // such as "[2][K]", or ""
int count_value_axes(const Entry *entry);
int offsets_of(const Entry *entry);            // the argument that `segments` names, or -1
bool rounds_updates(const Entry *entry);       // it has a target, and neither min nor max
const Axis *promoted_axis(const Entry *entry); // that of promote(...), or NULL
Span own_body(const Entry *entry);             // {0} for one that is derived

// Among the slopes of a primal, the first of a wanted argument; or with NULL, how many those are.
int direction_of(const Entry *primal, const Argument *wanted);

// What a caller passes: the arguments but a stream, and then a scalar for each value axis.
Arguments passed_arguments(const Entry *entry);

// That of a requirement, which joins the operator's if it is new. It is spelt as a C string.
int message_number(const Entry *entry, const char *message);

// Whether `code`, or any of the entry's code, needs the `i` or `n` that opgen supplies.
bool uses_implicit(const Entry *entry, Span code, const char *name);
bool needs_implicit(const Entry *entry, const char *name);

// A SCATTER's target, if `at` or `load` asks for its size. Otherwise NULL.
const Argument *sized_target(const Entry *entry);
