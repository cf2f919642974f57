#include <opgen/cpu/KIND.hpp>

#include "STEM.hpp"
m4_define(`BACKEND', `cpu')TEMPLATE(`operator/instances')m4_dnl
