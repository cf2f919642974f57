// Writes generated files so that a build redoes as little as it can, and trusts nothing half done.
#pragma once

#include "render.h"

void write_files(const char *folder, Files files);
