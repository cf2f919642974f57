/* types.def, kinds.def and roles.def as arrays in C, indexed by the constants of opgen.h. */
#pragma once

#include <opgen/runtime.h>

#define OPGEN_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef enum opgen_class {
    OPGEN_CLASS_NONE,
    OPGEN_CLASS_BOOLEAN,
    OPGEN_CLASS_SIGNED,
    OPGEN_CLASS_UNSIGNED,
    OPGEN_CLASS_FLOAT,
    OPGEN_CLASS_NARROW,
    OPGEN_CLASS_COMPLEX,
    OPGEN_CLASS_STRUCT,
} opgen_class;

static inline bool opgen_is_real(opgen_class class) {
    return class == OPGEN_CLASS_FLOAT || class == OPGEN_CLASS_NARROW;
}

static inline bool opgen_is_compound(opgen_class class) {
    return class == OPGEN_CLASS_COMPLEX || class == OPGEN_CLASS_STRUCT;
}

static const struct opgen_type_info {
    const char *name, *common_name;
    opgen_class class;
    uint8_t bits, dlpack_code;
} opgen_types[] = {
#define OPGEN_TYPE(constant, name, class, bits, code, c_type, header, common_name, ...)            \
    [OPGEN_##constant] = {#name, common_name, OPGEN_CLASS_##class, bits, code},
#include "types.def"
};

/* What the planner and Python ask of a kind, in place of its name. */
enum {
    OPGEN_FOLDS_AXES = 1,       /* a call names axes, along which `i` and `n` count */
    OPGEN_FOLLOWS_ONE_AXIS = 2, /* exactly one, from its start to its end */
    OPGEN_WORKS_IN_PLACE = 4,   /* an output may be exactly an input */
    OPGEN_SHARES_LAUNCHES = 8,  /* its GPU launcher takes several contiguous plans at once */
    OPGEN_READS_TILES = 16,     /* its kernels can turn a transposed input */
    OPGEN_RUNS_WHEN_EMPTY = 32,
    OPGEN_IS_OPAQUE = 64, /* nothing is known of its shapes, or of what it does with memory */
    /* It folds the last axis unless the call names others, and a typed call has many rows. Its
     * arguments may have a value for each row or column. A row's values come from its elements. */
    OPGEN_MAPS_ROWS = 128,
    OPGEN_COMPACTS = 256, /* it goes in row-major order, and its last output counts the others' */
    OPGEN_FOLDS_OUTPUTS = 512, /* it may have `folded` ones */
    OPGEN_SPECIALIZES = 1024,  /* gpu/specialized/ has a kernel for it */
    OPGEN_HAS_SMALL_ARRAYS = 2048,
    OPGEN_SORTS = 4096,
};

static const struct opgen_kind_info {
    const char *name, *word;
    opgen_extent of_out;
    unsigned traits;
} opgen_kinds[] = {
#define OPGEN_KIND(name, word, extent, traits)                                                     \
    [OPGEN_##name] = {#name, #word, OPGEN_EXTENT_##extent, traits},
#include "kinds.def"
};

static const struct opgen_role_info {
    const char *name;
    bool is_written;
    opgen_extent extent;
} opgen_roles[] = {
#define OPGEN_ROLE(constant, name, is_written, extent)                                             \
    [OPGEN_##constant] = {name, is_written, OPGEN_EXTENT_##extent},
#include "roles.def"
};

/* `type` points into the operator's table of types. NULL unless it is a struct. */
static inline const opgen_struct *opgen_struct_at(const opgen_op *op, const opgen_type *type) {
    return *type == OPGEN_STRUCT ? op->structs[type - op->types] : NULL;
}

static inline int64_t opgen_size_at(const opgen_op *op, const opgen_type *type) {
    const opgen_struct *layout = opgen_struct_at(op, type);
    return layout ? (int64_t)layout->size : opgen_types[*type].bits / 8;
}
