#include "scratch.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    COUNTER_BYTES = OPGEN_COUNTERS * sizeof(uint32_t),
    FIRST_STATUS_WORDS = 48 << 10, // with the rest, just under 1 MB
    SETTLED_STREAMS = 64,
};

// Nobody says when a stream has gone, or when its last kernel has ended, and freeing memory would
// wait for the whole GPU. So a queue's first streams keep their scratch for good. Later ones pay
// for an event after each kernel, which tells when theirs can pass to another stream.
typedef struct Scratch {
    struct Scratch *next;
    unsigned long long context_id, stream_id;
    CUevent last_use; // NULL if its stream is settled

    // It grows by doubling, and queued kernels may still use a smaller block.
    CUdeviceptr blocks[48];
    int count;
    size_t status_words, partial_bytes;
    uint32_t epoch;

    // Of one that belongs to a graph. Its `stream_id` is that of the capture.
    bool is_idle;
    struct {
        const opgen_queue *queue;
        CUstream stream;
        pthread_t thread;
    } user;
} Scratch;

// Counters and tile status come first, since they are what starts as zero.
static size_t zeroed_bytes(size_t status_words) {
    return COUNTER_BYTES + (status_words + 1) / 2 * 2 * sizeof(uint64_t);
}

static opgen_scratch lay_out(CUdeviceptr block, size_t status_words, uint32_t epoch) {
    char *bytes = (char *)block; // NOLINT(performance-no-int-to-ptr)
    return (opgen_scratch){.counters = (uint32_t *)bytes,
                           .tile_status = (uint64_t *)(bytes + COUNTER_BYTES),
                           .partials = bytes + zeroed_bytes(status_words),
                           .epoch = epoch};
}

// ---- Finding a stream's scratch -----------------------------------------------------------------

static bool has_fallen_idle(const Scratch *scratch, const opgen_queue *queue) {
    return scratch->last_use && scratch->context_id == queue->context.id &&
           opgen_driver.cuEventQuery(scratch->last_use) == CUDA_SUCCESS;
}

// Leaves `link` at scratch that no stream needs, which is new if there is no other.
static CUresult find_spare(opgen_queue *queue, Scratch ***link) {
    int count = 0;
    for (*link = &queue->scratch; **link; *link = &(**link)->next, count++)
        if (has_fallen_idle(**link, queue))
            return CUDA_SUCCESS;
    Scratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch)
        return CUDA_ERROR_OUT_OF_MEMORY;
    scratch->context_id = queue->context.id;
    CUresult result = count < SETTLED_STREAMS
                          ? CUDA_SUCCESS
                          : opgen_driver.cuEventCreate(&scratch->last_use, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS)
        **link = scratch;
    else
        free(scratch);
    return result;
}

// It goes by id, since a new stream may have the handle of one whose kernels are still queued, and
// the per-thread stream has one handle in every thread.
static CUresult bring_to_front(opgen_queue *queue) {
    unsigned long long stream_id;
    CUresult result = opgen_driver.cuStreamGetId(queue->device.stream, &stream_id);
    Scratch **link = &queue->scratch;
    while (result == CUDA_SUCCESS && *link && (*link)->stream_id != stream_id)
        link = &(*link)->next;
    if (result == CUDA_SUCCESS && !*link) {
        CUstreamCaptureMode mode = opgen_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
        result = find_spare(queue, &link);
        opgen_set_capture_mode(mode);
    }
    if (result != CUDA_SUCCESS)
        return result;
    Scratch *found = *link;
    *link = found->next;
    found->next = queue->scratch;
    found->stream_id = stream_id;
    queue->scratch = found;
    return CUDA_SUCCESS;
}

// ---- Finding a graph's scratch ------------------------------------------------------------------

// Each stream of a capture has its own, which the graph keeps. Nodes that allocated it would cost
// each replay more than a small kernel does. A graph may outlive its queue, so this list is shared.
static Scratch *of_graphs;
static pthread_mutex_t graphs_lock = PTHREAD_MUTEX_INITIALIZER;

// CUDA calls this once the graph has gone and its kernels have ended, and allows no call from it.
static void leave_idle(void *scratch) {
    __atomic_store_n(&((Scratch *)scratch)->is_idle, true, __ATOMIC_RELEASE);
}

static bool is_spare(const Scratch *scratch, unsigned long long context_id) {
    return __atomic_load_n(&scratch->is_idle, __ATOMIC_ACQUIRE) &&
           scratch->context_id == context_id;
}

static bool serves(const Scratch *scratch, const opgen_queue *queue, cuuint64_t capture) {
    CUstream stream = queue->device.stream;
    return scratch->stream_id == capture && scratch->user.queue == queue &&
           scratch->user.stream == stream &&
           (stream != CU_STREAM_PER_THREAD || pthread_equal(scratch->user.thread, pthread_self()));
}

static Scratch *take_spare(const opgen_queue *queue) {
    Scratch *scratch = of_graphs;
    while (scratch && !is_spare(scratch, queue->context.id))
        scratch = scratch->next;
    if (!scratch && (scratch = calloc(1, sizeof *scratch))) {
        *scratch = (Scratch){of_graphs, queue->context.id, .is_idle = true};
        of_graphs = scratch;
    }
    return scratch;
}

static CUresult give_to_graph(Scratch *scratch, const opgen_queue *queue, cuuint64_t capture,
                              CUgraph graph) {
    CUuserObject owner;
    CUresult result = opgen_driver.cuUserObjectCreate(&owner, scratch, leave_idle, 1,
                                                      CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (result != CUDA_SUCCESS)
        return result;
    __atomic_store_n(&scratch->is_idle, false, __ATOMIC_RELAXED);
    result = opgen_driver.cuGraphRetainUserObject(graph, owner, 1, 0);
    opgen_driver.cuUserObjectRelease(owner, 1);
    scratch->stream_id = capture;
    scratch->user.queue = result == CUDA_SUCCESS ? queue : NULL;
    scratch->user.stream = queue->device.stream;
    scratch->user.thread = pthread_self();
    scratch->epoch = UINT32_MAX; // so that each replay clears it, before its first use
    return result;
}

static CUresult find_for_graph(const opgen_queue *queue, cuuint64_t capture, CUgraph graph,
                               Scratch **found) {
    CUresult result = CUDA_SUCCESS;
    pthread_mutex_lock(&graphs_lock);
    for (*found = of_graphs; *found && !serves(*found, queue, capture);)
        *found = (*found)->next;
    if (!*found)
        result = (*found = take_spare(queue)) ? give_to_graph(*found, queue, capture, graph)
                                              : CUDA_ERROR_OUT_OF_MEMORY;
    pthread_mutex_unlock(&graphs_lock);
    return result;
}

// ---- Lending it to a kernel ---------------------------------------------------------------------

static size_t grown(size_t fragment, size_t wanted, size_t first) {
    size_t next = fragment == 0 ? first : fragment < wanted ? 2 * fragment : fragment;
    return next < wanted ? wanted : next;
}

static CUresult grow(Scratch *scratch, const opgen_launch *launch) {
    size_t words = grown(scratch->status_words, launch->status_words, FIRST_STATUS_WORDS);
    size_t bytes = grown(scratch->partial_bytes, launch->partial_bytes, OPGEN_PARTIAL_BYTES);
    CUdeviceptr block;
    CUstreamCaptureMode mode = opgen_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    CUresult result = opgen_driver.cuMemAlloc(&block, zeroed_bytes(words) + bytes);
    opgen_set_capture_mode(mode);
    if (result == CUDA_SUCCESS) {
        scratch->blocks[scratch->count++] = block;
        scratch->status_words = words;
        scratch->partial_bytes = bytes;
        scratch->epoch = UINT32_MAX; // so that it is cleared
    }
    return result;
}

static CUresult reuse(Scratch *scratch, CUstream stream, const opgen_launch *launch) {
    bool fits = scratch->count > 0 && launch->status_words <= scratch->status_words &&
                launch->partial_bytes <= scratch->partial_bytes;
    CUresult result = fits ? CUDA_SUCCESS : grow(scratch, launch);
    if (result != CUDA_SUCCESS)
        return result;
    CUdeviceptr block = scratch->blocks[scratch->count - 1];
    if (!launch->kernel) { // the loan is of the partials alone, and they need no clearing
        *launch->scratch = lay_out(block, scratch->status_words, 0);
        return CUDA_SUCCESS;
    }
    if (scratch->epoch == UINT32_MAX) {
        result =
            opgen_driver.cuMemsetD8Async(block, 0, zeroed_bytes(scratch->status_words), stream);
        if (result != CUDA_SUCCESS)
            return result;
        scratch->epoch = 0;
    }
    *launch->scratch = lay_out(block, scratch->status_words, ++scratch->epoch);
    return CUDA_SUCCESS;
}

CUresult opgen_lend_scratch(opgen_queue *queue, const opgen_launch *launch, Loan *loan) {
    CUstream stream = queue->device.stream;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t capture;
    CUgraph graph;
    CUresult result =
        opgen_driver.cuStreamGetCaptureInfo_v2(stream, &status, &capture, &graph, NULL, NULL);
    if (result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE) {
        Scratch *scratch;
        result = status == CU_STREAM_CAPTURE_STATUS_ACTIVE
                     ? find_for_graph(queue, capture, graph, &scratch)
                     : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
        return result == CUDA_SUCCESS ? reuse(scratch, stream, launch) : result;
    }
    if (result == CUDA_SUCCESS)
        result = bring_to_front(queue);
    if (result != CUDA_SUCCESS)
        return result;
    loan->to_record = queue->scratch->last_use;
    return reuse(queue->scratch, stream, launch);
}

CUresult opgen_return_scratch(const opgen_queue *queue, Loan loan) {
    return loan.to_record ? opgen_driver.cuEventRecord(loan.to_record, queue->device.stream)
                          : CUDA_SUCCESS;
}

// ---- Freeing it ---------------------------------------------------------------------------------

// cuMemFree waits for the kernels that are queued, and needs no stream, which may be gone by now.
static CUresult release(Scratch *scratch) {
    CUresult result =
        scratch->last_use ? opgen_driver.cuEventDestroy(scratch->last_use) : CUDA_SUCCESS;
    while (scratch->count > 0) {
        CUresult freed = opgen_driver.cuMemFree(scratch->blocks[--scratch->count]);
        result = result == CUDA_SUCCESS ? freed : result;
    }
    return result;
}

// Those of graphs that have gone become the queue's, to be freed with its own.
static void adopt_spares(opgen_queue *queue) {
    pthread_mutex_lock(&graphs_lock);
    for (Scratch **link = &of_graphs, *scratch; (scratch = *link);)
        if (is_spare(scratch, queue->context.id)) {
            *link = scratch->next;
            scratch->next = queue->scratch;
            queue->scratch = scratch;
        } else {
            link = &scratch->next;
        }
    pthread_mutex_unlock(&graphs_lock);
}

CUresult opgen_free_scratch(opgen_queue *queue) {
    CUresult result = CUDA_SUCCESS;
    adopt_spares(queue);
    CUstreamCaptureMode mode = opgen_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    while (queue->scratch) {
        Scratch *scratch = queue->scratch;
        queue->scratch = scratch->next;
        // A context that the queue has left may have gone, and its addresses to someone else.
        bool is_ours =
            scratch->context_id == queue->primary.id || scratch->context_id == queue->context.id;
        CUresult released = is_ours ? release(scratch) : CUDA_SUCCESS;
        result = result == CUDA_SUCCESS ? released : result;
        free(scratch);
    }
    opgen_set_capture_mode(mode);
    return result;
}
