// INSTANCES: the lines that instantiate a user's templates, and the headers that declare those.
#pragma once

#include "model/library.h"
#include "record.h"

// INSTANTIATIONS, and whether they need the library's functors.
void describe_instantiations(Record *record, Instantiations instantiations, const Library *library);

// DECLARATIONS, with a record for each name whose entries say `declared`.
void describe_declarations(Record *root, const Library *library);
