// GRADIENT entries, which give operators their backward ones. All report their own errors.
#pragma once

#include "model/headers.h"
#include "parse.h"

void add_gradients(Gradients gradients, const HeaderWords *taken, Library *library);
