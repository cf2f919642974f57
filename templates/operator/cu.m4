#include <opgen/gpu/KIND.cuh>

#include "STEM.hpp"
m4_define(`BACKEND', `gpu')TEMPLATE(`operator/instances')m4_dnl
