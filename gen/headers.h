// The C++ files that a list names: finding them, and naming them in generated files.
#pragma once

#include "model.h"

// Reads the "file" in `what("file")`. Reports its own error.
bool parse_file_name(Span contents, const char *what, const char **path);

// Looks beside the file that names the header, then in `folders`. Returns the name to #include it
// by, where the list's folder and `folders` are on the include path, or NULL after an error.
const char *locate_header(Header header, const char *list_path, Strings folders);

// Adds an INCLUDE's header to the library, with the system headers that it needs.
void add_header(Library *library, Header header, Strings folders);
