// PREFIX-program.c: the opgen_program of a lazy or on-demand library, and its operators' sources.
// It holds other generated files, and so is written after m4 has run.
#pragma once

#include "model/library.h"
#include "render.h"

Text program_text(const Library *library, Files generated);
