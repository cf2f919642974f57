// Gives <math.h> vector forms, in bodies and in the user's headers alike. Each function keeps its
// name, and so all that GCC knows of it, but links to one of src/cpu/maths.cpp. There the scalar
// form is a lane of the vector one, so a result does not depend on which the compiler chose.
//
// This must come before anything that calls them.
#pragma once

#include <features.h>

#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__

#define OPGEN_PARAMETERS_v(type) type
#define OPGEN_PARAMETERS_vv(type) type, type
#define OPGEN_VECTOR(name, arguments, type, ...)                                                   \
    extern "C" type name(OPGEN_PARAMETERS_##arguments(type)) noexcept __asm__("opgen_" #name)      \
        __attribute__((simd("notinbranch")));

// A call of either would keep its whole loop scalar.
OPGEN_VECTOR(fminf, vv, float, )
OPGEN_VECTOR(fmaxf, vv, float, )
OPGEN_VECTOR(fmin, vv, double, )
OPGEN_VECTOR(fmax, vv, double, )
#include "maths.def"

// GCC would join a sine and a cosine of one value into a sincos, which has no vector form. Adding
// zero changes no cosine, and makes it another value.
#define OPGEN_COSINE(name, type)                                                                   \
    extern "C" inline __attribute__((gnu_inline, always_inline)) type name(type x) noexcept {      \
        return __builtin_##name(x + 0);                                                            \
    }
OPGEN_COSINE(cosf, float)
OPGEN_COSINE(cos, double)
#define __builtin_cosf(x) ::cosf(x) // which std::cos calls
#include <math.h>
#undef __builtin_cosf

#endif

// The helpers of kernel/ may then ask cpu::can_fuse().
#define OPGEN_IN_CPU_LOOPS
#include "instructions.hpp"
