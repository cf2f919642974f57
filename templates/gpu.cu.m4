#include "STEM.hpp"

#include <opgen/gpu/KIND.cuh>
m4_define(`BACKEND', `gpu')TEMPLATE(`instances')m4_dnl
