// The functions, classes, variables and macros that a C++ file defines, as far as tokens tell.
#pragma once

#include "directives.h"

typedef struct {
    const Token *name;
    Span head, whole; // the first ends before the body
    bool is_generic;  // a template, a member of one, a generic lambda or a macro
} Definition;

typedef LIST(Definition) DefinitionList;

// Members are added beside their class.
void add_definitions(const char *file, Directives directives, DefinitionList *all);
