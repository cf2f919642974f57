// The element types, their spellings and their sets.
#pragma once

#include "text/token.h"

#include <opgen/tables.h>

// There is one of each, so that pointers compare.
typedef struct {
    const char *name;                               // in the list, in symbols and in C++
    const char *constant;                           // its opgen_type
    const char *c_type, *header, *sets, *spellings; // see types.def
    opgen_class class;
    bool is_axis; // it stands for another in each instance
    int number;   // of a struct, among the list's, from 1
} Type;

// In the order of types.def and then of the list, and each once.
typedef LIST(const Type *) Types;

// Void is what a functor returns, or a KERNEL's pointer points to.
extern const Type axis_t, void_type;

const Type *new_axis_type(const char *name);

// A TYPE's name is a type from there to the end of the list. `symbol` names it in generated files.
const Type *declare_struct(const char *name, const char *symbol);
void forget_structs(void);

int compare_type_order(const Type *a, const Type *b);
void add_type(Types *types, const Type *type);

// NULL unless the word is a type's own name, or another spelling of it.
const Type *find_type(const char *spelling);
const Type *type_spelt(Span words);

// The storage formats are float in a body.
const Type *computes_as(const Type *type);

// Neither counts a complex type, whose name a list may have used for something else, or a struct.
bool is_type_name(const char *word); // without the other spellings
bool names_a_type(const char *word); // T and the other spellings too

bool is_set_name(const char *word);

// Both report their own errors.
bool parse_element_type(Span words, const Type **type);
bool parse_type_set(Span field, Types *set);
