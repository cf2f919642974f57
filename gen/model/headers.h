// The C++ files that a list names: finding them, and naming them in generated files.
#pragma once

#include "library.h"
#include "text/definitions.h"

// Reads the "file" in `what("file")`. Reports its own error.
bool parse_file_name(Span contents, const char *what, const char **path);

// Those of a clause, if the entry has it.
bool parse_file_names(const Entry *entry, Clause clause, Headers *files);

// Whether it is to be compiled once, as a .cu file is, and not included wherever it is needed.
bool is_source_file(Header header);

// With no link or `..` in it. NULL unless it is a file.
const char *real_file(const char *path);

// Looks beside a file, if one is given, then in the -I folders. Returns the real path, or NULL.
const char *search_header(const Library *library, const char *name, const char *beside);

// Sets header->file. Reports its own error.
bool locate_header(const Library *library, Header *header);

// The file that a directive includes in quotes, if search_header() finds it.
const char *own_header_of(const Library *library, const Directive *directive);

// Adds the file and, in turn, those that it includes.
void add_own_headers(const Library *library, const char *file, OwnHeaders *headers);

// Those of every INCLUDE, and what they include.
OwnHeaders headers_of_bodies(const Library *library);

// The macros that those test, other than their guards, the compilers' and those of -D.
Strings tested_macros(const Library *library);

// What those headers have taken for themselves: each word, to anything but NULL.
typedef struct HeaderWords {
    Map macros, declared;
    Map global_files; // which are included as they are
    DefinitionList definitions;
} HeaderWords;

HeaderWords words_of_headers(const Library *library);

// Whether an argument, an axis or a header has its own use for one of opgen's words.
bool is_taken(const char *word, const Entry *entry, const HeaderWords *taken);

// The list's folder, if it belongs on the include path, or else NULL.
const char *list_folder(const Library *library);

// The name by which a generated file includes it.
const char *include_name(const Library *library, Header header);

// Such as <array>, or NULL if the directive includes no system header.
const char *system_header_of(const Library *library, const Directive *directive);
