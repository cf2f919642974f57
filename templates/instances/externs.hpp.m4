#pragma once

IF(NEEDS_FUNCTORS, `#include "PREFIX.hpp"
')TEMPLATE(`scope/plain-words')EACH(INCLUDED, `#include "HEADER"
')TEMPLATE(`instances/helpers')IF(HAS_LINES, `
LINES
')m4_dnl
