// The element types, their spellings and their sets.
#pragma once

#include "token.h"

typedef enum {
    TYPE_BOOL,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_F8E4M3,
    TYPE_F8E5M2,
    TYPE_COUNT,
    TYPE_T = TYPE_COUNT, // stands for each type of the entry in turn
    TYPE_VOID,           // what a functor returns, or a KERNEL's pointer points to
} Type;

typedef unsigned TypeSet; // bit t is Type t

// Sets, of types or of any other enumeration.
#define ONLY(member) (1U << (member))
#define RANGE(first, last) (ONLY((last) + 1) - ONLY(first))

typedef struct {
    const char *name;      // in the list, in symbols and in C++
    const char *constant;  // its opgen_type
    const char *c_element; // what a C array of it holds
    const char *c_scalar;  // how C passes one value
    const char *field;     // the member of opgen_operand that carries that value
    const char *spellings; // its other names; a dash joins the words of one
} TypeInfo;

extern const TypeInfo type_info[TYPE_COUNT];

// Of a type or of void, but not of T.
const TypeInfo *info_of(Type type);

bool has_type(TypeSet set, Type type);
Type first_type(TypeSet set);
const char *type_names(TypeSet set); // with commas between them

// `type`, or `t` where `type` is T.
Type with_t(Type type, Type t);

// The storage formats are float in a body.
Type computes_as(Type type);

bool is_type_name(const char *word); // the fifteen names, without their other spellings
bool names_a_type(const char *word); // T and the other spellings too

// Both report their own errors.
bool parse_type(Span words, Type *type);
bool parse_type_set(Span field, TypeSet *set);
