#include <opgen/gpu/KIND.cuh>
#include <opgen/host/prebuilt.cuh>

#include "STEM.hpp"
m4_define(`BACKEND', `gpu')TEMPLATE(`operator/instances')m4_dnl
