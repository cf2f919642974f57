#pragma once

#include "binary.h"

// NVRTC must be loaded, and its lock held.
opgen_status opgen_compile(const opgen_request *request, opgen_binary **binary);
