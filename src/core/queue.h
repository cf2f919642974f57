// A queue, and what a back end must do for it.
#pragma once

#include <opgen/runtime.h>

typedef struct {
    opgen_status (*alloc)(opgen_queue *queue, void **memory, size_t bytes);
    opgen_status (*free)(opgen_queue *queue, void *memory);
    opgen_status (*copy)(opgen_queue *queue, void *to, const void *from, size_t bytes);
    opgen_status (*sync)(opgen_queue *queue);
    opgen_status (*close)(opgen_queue *queue); // or NULL
} Backend;

// What a queue remembers of a kernel, since asking CUDA at each launch adds a tenth to its cost.
typedef struct {
    unsigned id;
    bool may_start_early;
    void *function; // a CUfunction
} LoadedKernel;

enum { KERNEL_SLOTS = 1024 };

// Scratch grows by doubling. Queued kernels may still use a smaller block, and freeing one would
// wait for them, so all stay until the queue goes.
typedef struct {
    uint64_t blocks[48]; // CUdeviceptrs; the last is in use
    int count;
    size_t board_words;
    uint32_t epoch;
} Scratch;

struct opgen_queue {
    opgen_device device;
    const Backend *backend;
    void *context; // the GPU's primary CUcontext
    char name[128];
    Scratch scratch;
    LoadedKernel kernels[KERNEL_SLOTS]; // by id
};

// Each completes a queue whose ordinal and stream are set.
opgen_status opgen_open_cpu(opgen_queue *queue);
opgen_status opgen_open_cuda(opgen_queue *queue);

bool opgen_gpu_is_present(void);
