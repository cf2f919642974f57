#include <opgen/cpu/KIND.hpp>
IF(GOES_IN_CHUNKS, `
#include <opgen/cpu/folded.hpp>
')m4_dnl

#include "STEM.hpp"
m4_define(`BACKEND', `cpu')TEMPLATE(`operator/instances')m4_dnl
