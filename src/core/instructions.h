#pragma once

#include <opgen/runtime.h>

// Refuses an OPGEN_CPU_INSTRUCTIONS that could not be followed.
opgen_status opgen_check_instructions(void);
