// The records for INSTANCES and EXPAND: the lines of their units, and their headers and X-macros.
#pragma once

#include "emit/record.h"
#include "model/library.h"
#include "text/declaration.h"

// `memory` starts empty, and serves all the units of a library.
void describe_instantiations(Record *record, const Unit *unit, const Library *library, Map *memory);

// TEMPLATES, with a record for each name.
void describe_templates(Record *root, const Library *library);

// The line that keeps a file from compiling the instance itself.
const char *extern_line(Declaration instance);
