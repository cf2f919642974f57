// What NVRTC has compiled for specialised launches. It stays until the process ends, and threads
// publish it without a lock.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for asprintf
#include "draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct opgen_specialized {
    struct opgen_specialized *next;
    int architecture;
    opgen_reach reach;
    const char *failure;
    opgen_kernel kernel;
    uint64_t hash;
    size_t key_size;
    char key[];
} Specialized;

// A part of an instance. Its `pattern` has places for the kind's word, and then the case's type.
typedef struct {
    const void *key;
    size_t key_size;
    const char *pattern;
    const char *header; // NULL for the kind's own
    const opgen_tile *tile;
} Part;

static uint64_t hash_of(const Part *part) {
    uint64_t hash = part->key_size, word;
    for (size_t at = 0; at + sizeof word <= part->key_size; at += sizeof word) {
        memcpy(&word, (const char *)part->key + at, sizeof word);
        hash = (hash << 7 | hash >> 57) + word;
    }
    return hash;
}

enum { PRELUDE_BYTES = 4 * sizeof(opgen_tile) + 256 };

// A short name, since NVRTC repeats it in the symbol of every constant that depends on it.
static const char *spell_tile(const Part *part, char text[static PRELUDE_BYTES]) {
    const int16_t *numbers = part->key;
    char *end = stpcpy(text, "struct opgen_fixed { static constexpr opgen_tile constants = {");
    for (size_t at = 0; at < part->key_size / sizeof *numbers; at++)
        end += sprintf(end, "%d,", numbers[at]);
    stpcpy(end, "}; };\n");
    return text;
}

static void compile(const Site *site, const Part *part, Specialized *made) {
    const char *word = opgen_kinds[site->request.op->kind].word;
    char header[64], prelude[PRELUDE_BYTES], *expression;
    snprintf(header, sizeof header, "opgen/gpu/specialized/%s.cuh", word);
    if (asprintf(&expression, part->pattern, part->header ? "fold" : word, site->variant->type) < 0)
        expression = NULL;
    opgen_request request = site->request;
    request.header = part->header ? part->header : header;
    request.prelude = part->tile ? spell_tile(part, prelude) : NULL;
    request.expression = expression;
    opgen_binary *binary = NULL;
    if (!expression || opgen_find_binary(&request, &binary) != OPGEN_OK) {
        const char *cause = expression ? strdup(opgen_last_error()) : NULL;
        made->failure = cause ? cause : "memory ran out";
    }
    made->kernel.binary = binary;
    free(expression);
}

// Threads that meet here each add one of their own, and the cache spares all but one the work.
static Specialized *find(const Site *site, const Part *part) {
    uint64_t hash = hash_of(part);
    Specialized *own = __atomic_load_n(&site->variant->specialized, __ATOMIC_ACQUIRE);
    for (; own; own = own->next)
        if (own->hash == hash && own->architecture == site->request.architecture &&
            own->reach == site->request.reach && own->key_size == part->key_size &&
            memcmp(own->key, part->key, part->key_size) == 0)
            return own;
    static Specialized no_memory = {.failure = "memory ran out"};
    if (!(own = calloc(1, sizeof *own + part->key_size)))
        return &no_memory;
    *own = (Specialized){.architecture = site->request.architecture,
                         .reach = site->request.reach,
                         .hash = hash,
                         .key_size = part->key_size};
    memcpy(own->key, part->key, part->key_size);
    compile(site, part, own);
    while (!__atomic_compare_exchange_n(&site->variant->specialized, &own->next, own, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    return own;
}

const char *opgen_find_site(const opgen_plan *plan, Site *site) {
    const opgen_program *program = plan->op->source ? plan->op->source->program : NULL;
    if (!program)
        return "NVRTC has no source for it";
    if (program->foreign_macro && *program->foreign_macro)
        return *program->foreign_macro;
    if (!program->exported && program->forbids_nvrtc)
        return "its library was loaded with specialize=False";
    if (!program->exported && !opgen_queue_device(plan->queue)->may_compile)
        return "opgen_queue_specialize has not allowed it";
    if (__atomic_load_n(&source_of(plan)->has_failed, __ATOMIC_RELAXED))
        return "NVRTC could not compile it, so nvcc did";
    *site = site_of(request_for(plan), &source_of(plan)->cases[plan->choice]);
    return NULL;
}

const char *opgen_find_specialized(const Site *site, const opgen_tile *tile,
                                   opgen_kernel **kernel) {
    size_t size = offsetof(opgen_tile, arrays) + tile->columns * sizeof *tile->arrays;
    const char *pattern =
        "opgen::gpu::entry<opgen::gpu::%s_specialized<%s, opgen::gpu::tile<opgen_fixed>>>";
    Specialized *found = find(site, &(Part){tile, size, pattern, .tile = tile});
    *kernel = &found->kernel;
    return found->failure;
}

const char *opgen_find_folder(const Site *site, opgen_kernel **kernel) {
    const char *pattern = "opgen::gpu::entry<opgen::gpu::%s_partials<%s>>";
    Specialized *found =
        find(site, &(Part){"folder", 6, pattern, .header = "opgen/gpu/fold_partials.cuh"});
    *kernel = &found->kernel;
    return found->failure;
}

opgen_status opgen_export_specialized(const opgen_case *variant, int architecture,
                                      const char *folder) {
    const Specialized *own = __atomic_load_n(&variant->specialized, __ATOMIC_ACQUIRE);
    for (; own; own = own->next)
        if (own->kernel.binary && own->architecture == architecture)
            TRY(opgen_export_binary(own->kernel.binary, folder));
    return OPGEN_OK;
}
