// Functors, and a template whose definition only blend.cu has. Nothing here knows of opgen.
#pragma once

#include <cuda_runtime.h>

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FUNCTOR(name, result)                                                                      \
    struct name {                                                                                  \
        __host__ __device__ float operator()(float a, float b) const { return result; }            \
    };
// NOLINTEND(bugprone-macro-parentheses)
#include "functors.def"
#undef FUNCTOR

// *x = gain * f(value, *x)
template <class F> void blend(float value, float *x, F f);

void set_gain(float value);
