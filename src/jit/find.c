// Where a binary comes from: the library's exported folder, the cache, or NVRTC.
#include "compile.h"
#include "nvrtc.h"

#include <limits.h>
#include <stdlib.h>

// Each version of NVRTC has its own, since their code may round differently. It is empty if the
// environment names no place.
static void find_cache(char folder[static PATH_MAX], const opgen_program *program) {
    const char *const roots[][2] = {{program->cache, ""},
                                    {getenv("OPGEN_CACHE"), ""},
                                    {getenv("XDG_CACHE_HOME"), "/opgen"},
                                    {getenv("HOME"), "/.cache/opgen"}};
    int version = opgen_nvrtc_version();
    *folder = '\0';
    for (size_t at = 0; !*folder && at < sizeof roots / sizeof *roots; at++)
        if (roots[at][0] && *roots[at][0])
            snprintf(folder, PATH_MAX, "%s%s/nvrtc-%d.%d", roots[at][0], roots[at][1],
                     version / 100, version % 100);
}

static opgen_status refuse(const opgen_request *request, const char *remedy) {
    return opgen_fail(OPGEN_ERROR_NOT_COMPILED, "%s: its kernel for sm_%d is not compiled%s",
                      request->op->name, request->architecture, remedy);
}

// A cache that cannot be written costs the next process its time, and nothing else.
static opgen_status compile_once(const opgen_request *request, const char *cache,
                                 opgen_binary **binary) {
    opgen_status status = OPGEN_OK;
    pthread_mutex_t *lock = opgen_nvrtc_lock((uintptr_t)request->op);
    pthread_mutex_lock(lock);
    *binary = *cache ? opgen_read_binary(request, cache) : NULL; // another thread's, from meanwhile
    if (!*binary && (status = opgen_compile(request, binary)) == OPGEN_OK && *cache)
        opgen_write_binary(*binary, cache);
    pthread_mutex_unlock(lock);
    return status;
}

opgen_status opgen_find_binary(const opgen_request *request, opgen_binary **binary) {
    const opgen_program *program = request->op->source->program;
    if ((*binary = program->exported ? opgen_read_binary(request, program->exported) : NULL))
        return OPGEN_OK;
    if (program->forbids_nvrtc)
        return refuse(request, ", and its library was loaded with specialize=False");
    if (request->reach == OPGEN_EXPORTED)
        return refuse(request, "; opgen_queue_specialize(queue, true) lets a call compile it");
    if (!opgen_nvrtc_version())
        return refuse(request, ", and there is no NVRTC that suits the driver; install "
                               "nvidia-cuda-nvrtc with pip, or the CUDA Toolkit");
    char cache[PATH_MAX];
    find_cache(cache, program);
    if ((*binary = *cache ? opgen_read_binary(request, cache) : NULL))
        return OPGEN_OK;
    return request->reach == OPGEN_COMPILED ? compile_once(request, cache, binary)
                                            : refuse(request, "");
}

opgen_status opgen_export_cached(const opgen_request *request, const char *folder, bool *has_any) {
    const opgen_program *program = request->op->source->program;
    char cache[PATH_MAX] = "";
    if (!program->forbids_nvrtc && opgen_nvrtc_version())
        find_cache(cache, program);
    return *cache ? opgen_copy_group(request, cache, folder, has_any) : OPGEN_OK;
}
