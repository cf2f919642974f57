/* Kernels that are compiled after their library is built. It is not for users, and a change to it
 * raises OPGEN_ABI. */
#pragma once

#include <opgen/runtime.h>

typedef struct opgen_file {
    const char *name, *text;
} opgen_file;

/* What NVRTC needs of a library. */
typedef struct opgen_program {
    const char *digest; /* of all its sources */
    /* Every header that its kernels read, and the -D options. Each list ends with NULL. */
    const opgen_file *files;
    const char *const *definitions;
    /* Compiles an instance for a GPU ahead of its calls: its most used kernel or, with a folder,
     * all its kernels into that folder, if any has been compiled before. */
    opgen_status (*precompile)(const opgen_op *op, int instance, int architecture,
                               const char *folder);
    bool is_on_demand; /* it has no prebuilt GPU kernels */
    /* NULL, or else it points to NULL unless nvcc had a macro that NVRTC would lack. */
    const char *const *foreign_macro;

    /* The rest is set as the library loads. */
    const char *exported; /* the folder that opgen.export has left beside it, or NULL */
    const char *cache;    /* or NULL for the usual one */
    bool forbids_nvrtc;
} opgen_program;

/* What the choice of a specialised kernel's tile needs to know, beyond the types. */
typedef struct opgen_needs {
    int passes;
    int state_bytes, result_bytes; /* at most, of a pass and of a row */
    bool is_reverse;
    bool searches, brackets; /* some of its passes are repeated; and those narrow a bracket */
    bool locates;            /* a search looks for a position */
} opgen_needs;

/* An instance with one value on each value axis. */
typedef struct opgen_case {
    const char *type; /* in C++ */
    opgen_needs needs;
    struct opgen_compiled *compiled;       /* a list, for the GPUs that have called it */
    struct opgen_specialized *specialized; /* likewise, and for each tile */
} opgen_case;

typedef struct opgen_instance_source {
    int case_count;
    opgen_case *cases;
    const char *values;           /* of each case's value axes, in C++ */
    struct opgen_choice *choices; /* the same, once `has_values` */
    bool has_values;
    bool has_failed; /* to compile, so that Python tries nvcc */
} opgen_instance_source;

typedef struct opgen_source {
    opgen_program *program;
    const char *header, *digest; /* the operator's, and that of all that it reads */
    opgen_instance_source *instances;
} opgen_source;

/* Finds what has been exported beside `file`, or beside the library's own file if that is NULL. */
OPGEN_API void opgen_open_program(const opgen_library *library, const char *file);

/* How far to go for a binary. Each includes those before it. */
typedef enum opgen_reach { OPGEN_EXPORTED, OPGEN_CACHED, OPGEN_COMPILED } opgen_reach;

typedef struct opgen_request {
    const opgen_op *op;
    const char *header;     /* of opgen's, to include before the operator's */
    const char *expression; /* a kernel's name, or a constant of a struct type */
    const char *prelude;    /* declarations that the expression needs, or NULL */
    const char *type;       /* of the case, whose binaries share a folder; or NULL */
    bool is_constant;
    int architecture;
    opgen_reach reach;
} opgen_request;

/* A kernel's machine code and PTX, or a constant's bytes. */
typedef struct opgen_binary opgen_binary;

/* Fails with OPGEN_ERROR_NOT_COMPILED, and the reason. */
OPGEN_API opgen_status opgen_find_binary(const opgen_request *request, opgen_binary **binary);
OPGEN_API void opgen_free_binary(opgen_binary *binary);
OPGEN_API void opgen_read_constant(const opgen_binary *binary, void *bytes, size_t count);
OPGEN_API opgen_status opgen_export_binary(const opgen_binary *binary, const char *folder);
/* Exports all that the cache has of the request's case, and says whether there was any. */
OPGEN_API opgen_status opgen_export_cached(const opgen_request *request, const char *folder,
                                           bool *has_any);

/* Tries these libraries, which colons separate, before the usual places, unless one is loaded. */
OPGEN_API void opgen_suggest_nvrtc(const char *paths);
/* Loads it. Returns its version, as 1204 for 12.4, or zero if there is none that suits the driver.
 */
OPGEN_API int opgen_nvrtc_version(void);
