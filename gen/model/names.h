// Which names a list may use, and what they become in each language.
#pragma once

#include "text/token.h"

// All report their own errors.
bool check_operator_name(const Token *name);
bool check_variable_name(const Token *name, const char *what);
bool check_axis_name(const Token *name, bool is_of_instances);

bool is_valid_prefix(const char *prefix);

// A keyword gains a trailing underscore.
const char *cpp_name(const char *name);
const char *python_name(const char *name);
bool is_reserved_in_c(const char *name);
