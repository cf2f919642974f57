// Which files make a library.
#pragma once

#include "model/library.h"

// `source` is its template or, for an operator's file, that part of its kind's template.
typedef struct {
    const char *name, *source;
    const Type *part; // if it holds only the instances in which T is this
} Output;

typedef LIST(Output) Outputs;

// The first is PREFIX.h, unless the library is lazy.
Outputs shared_outputs(const Library *library);
Outputs operator_outputs(const Library *library, const Operator *op);
bool has_cpu_code(const Operator *op);
bool is_on_demand(const Library *library, const Operator *op);

// The file of program.h, or NULL if the library has none.
const char *program_name(const Library *library);
bool is_in_parts(const Library *library, const Operator *op);

Units written_units(const Library *library);

// The header of an INSTANCES, or NULL if it has none.
const char *declarations_name(const Library *library, const Operator *op);

// The user's headers that get an outline, and the name of one's.
OwnHeaders outlined_headers(const Library *library);
const char *outline_name(const Library *library, const char *file);

// All of them, in the order in which they are written.
Strings output_names(const Library *library);
