// The user's headers, and the macros of the command line, as the generated scope includes them.
#pragma once

#include "model/library.h"
#include "record.h"

void describe_headers(Record *root, const Library *library);
