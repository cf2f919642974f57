// A queue, and what a back end must do for it.
#pragma once

#include <opgen/runtime.h>

typedef struct {
    opgen_status (*alloc)(opgen_queue *queue, void **memory, size_t bytes);
    opgen_status (*free)(opgen_queue *queue, void *memory);
    opgen_status (*copy)(opgen_queue *queue, void *to, const void *from, size_t bytes);
    // Within the device, as fast as it can, and with no wait.
    opgen_status (*start_copy)(opgen_queue *queue, void *to, const void *from, size_t bytes);
    opgen_status (*sync)(opgen_queue *queue);
    opgen_status (*sync_device)(opgen_queue *queue);
    opgen_status (*set_stream)(opgen_queue *queue, const char *action, void *stream);
    opgen_status (*lend)(opgen_queue *queue, const char *name, size_t bytes, opgen_borrower work,
                         const void *context);
    opgen_status (*lend_temporary)(opgen_queue *queue, const char *name, size_t bytes,
                                   opgen_borrower work, const void *context);
    opgen_status (*close)(opgen_queue *queue);
} Backend;

// What a queue remembers of a kernel, since asking CUDA at each launch adds a tenth to its cost.
typedef struct {
    unsigned id;
    bool can_launch_dependently;
    int static_bytes; // of shared memory
    void *function;   // a CUfunction, which belongs to one context
} LoadedKernel;

enum { KERNEL_SLOTS = 1024 };

// CUDA reuses the handle of a context or a stream that has gone, but never its id.
typedef struct {
    void *handle; // a CUcontext
    unsigned long long id;
} Context;

typedef struct {
    void *memory;
    size_t bytes;
} Buffer;

struct opgen_queue {
    opgen_device device;
    const Backend *backend;
    Context context, primary; // the stream's, and the GPU's own
    bool is_sync_promised;    // of the present stream
    struct Mailbox *mailbox;
    opgen_observer observe;
    void *observer;
    char name[128];
    struct Scratch *scratch;            // for each stream, the last used first
    LoadedKernel kernels[KERNEL_SLOTS]; // by id
    Buffer cpu_scratch, cpu_temporary;
    opgen_workspaces *workspaces; // NULL while they are lent
};

// Each completes a queue whose ordinal is set.
opgen_status opgen_open_cpu(opgen_queue *queue);
opgen_status opgen_open_cuda(opgen_queue *queue);

bool opgen_gpu_is_present(void);
