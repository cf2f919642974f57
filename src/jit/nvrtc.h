// NVRTC, loaded at first use. Its functions are declared here, so that opgen builds without it.
#pragma once

#include <pthread.h>
#include <stddef.h>

typedef struct NvrtcProgram *Program;

// Each returns an nvrtcResult, which is zero for success.
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(Version, int *major, int *minor)                                                             \
    X(CreateProgram, Program *, const char *text, const char *name, int count,                     \
      const char *const *headers, const char *const *names)                                        \
    X(DestroyProgram, Program *)                                                                   \
    X(AddNameExpression, Program, const char *expression)                                          \
    X(CompileProgram, Program, int count, const char *const *options)                              \
    X(GetLoweredName, Program, const char *expression, const char **mangled)                       \
    X(GetProgramLogSize, Program, size_t *)                                                        \
    X(GetProgramLog, Program, char *)                                                              \
    X(GetPTXSize, Program, size_t *)                                                               \
    X(GetPTX, Program, char *)                                                                     \
    X(GetCUBINSize, Program, size_t *)                                                             \
    X(GetCUBIN, Program, char *)

typedef struct {
#define DECLARE(name, ...) int (*name)(__VA_ARGS__); // NOLINT(bugprone-macro-parentheses)
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} Nvrtc;

// Usable once opgen_nvrtc_version() is not zero.
extern Nvrtc opgen_nvrtc;

// To hold while NVRTC works on what `key` stands for. Different keys seldom share one. A fork waits
// for them all, so that a child inherits none of NVRTC's own locks.
pthread_mutex_t *opgen_nvrtc_lock(size_t key);
