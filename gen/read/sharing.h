// Variables in the user's headers that would exist twice, where the user expects one.
#pragma once

#include "model/library.h"

void check_for_copied_variables(const Library *library);
