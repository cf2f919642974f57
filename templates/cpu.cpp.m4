#include "STEM.hpp"

#include <opgen/cpu/KIND.hpp>
m4_define(`BACKEND', `cpu')TEMPLATE(`instances')m4_dnl
