// The conversions of the types that loops get as floats.
#pragma once

#include <opgen.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*Converter)(void *to, const void *from, int64_t count);

typedef struct {
    Converter widen, narrow; // NULL for a type that loops get as it is
} Conversion;

Conversion opgen_conversion_of(opgen_type type);

#ifdef __cplusplus
}
#endif
