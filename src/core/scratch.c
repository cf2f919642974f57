#include "scratch.h"

enum {
    COUNTER_BYTES = OPGEN_COUNTERS * sizeof(uint32_t),
    FIRST_BOARD_WORDS = 48 << 10, // with the rest, just under 1 MB
};

// Counters and board come first, since they are what starts as zero.
static size_t zeroed_bytes(size_t board_words) {
    return COUNTER_BYTES + (board_words + 1) / 2 * 2 * sizeof(uint64_t);
}

static opgen_scratch lay_out(CUdeviceptr block, size_t board_words, uint32_t epoch) {
    char *bytes = (char *)block; // NOLINT(performance-no-int-to-ptr)
    return (opgen_scratch){.counters = (uint32_t *)bytes,
                           .board = (uint64_t *)(bytes + COUNTER_BYTES),
                           .partials = bytes + zeroed_bytes(board_words),
                           .epoch = epoch};
}

// The allocation and the clearing become nodes of the graph, so each replay starts afresh.
static CUresult borrow(CUstream stream, const opgen_launch *launch, CUdeviceptr *borrowed) {
    size_t zeroed = zeroed_bytes(launch->board_words);
    CUresult result =
        opgen_driver.cuMemAllocAsync(borrowed, zeroed + launch->partial_bytes, stream);
    *launch->scratch = lay_out(*borrowed, launch->board_words, 1);
    return result == CUDA_SUCCESS ? opgen_driver.cuMemsetD8Async(*borrowed, 0, zeroed, stream)
                                  : result;
}

// While any stream is being captured, CUDA forbids allocating unless the thread says it is safe.
static CUresult allocate_beside_captures(CUdeviceptr *block, size_t bytes) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    opgen_driver.cuThreadExchangeStreamCaptureMode(&mode);
    CUresult result = opgen_driver.cuMemAlloc(block, bytes);
    opgen_driver.cuThreadExchangeStreamCaptureMode(&mode);
    return result;
}

static CUresult grow(Scratch *scratch, size_t board_words) {
    size_t words = scratch->count ? 2 * scratch->board_words : FIRST_BOARD_WORDS;
    words = words < board_words ? board_words : words;
    CUdeviceptr block;
    CUresult result = allocate_beside_captures(&block, zeroed_bytes(words) + OPGEN_PARTIAL_BYTES);
    if (result == CUDA_SUCCESS) {
        scratch->blocks[scratch->count++] = block;
        scratch->board_words = words;
        scratch->epoch = UINT32_MAX; // so that it is cleared
    }
    return result;
}

static CUresult reuse(Scratch *scratch, CUstream stream, const opgen_launch *launch) {
    bool fits = scratch->count > 0 && launch->board_words <= scratch->board_words;
    CUresult result = fits ? CUDA_SUCCESS : grow(scratch, launch->board_words);
    if (result != CUDA_SUCCESS)
        return result;
    CUdeviceptr block = scratch->blocks[scratch->count - 1];
    if (scratch->epoch == UINT32_MAX) {
        result = opgen_driver.cuMemsetD8Async(block, 0, zeroed_bytes(scratch->board_words), stream);
        if (result != CUDA_SUCCESS)
            return result;
        scratch->epoch = 0;
    }
    *launch->scratch = lay_out(block, scratch->board_words, ++scratch->epoch);
    return CUDA_SUCCESS;
}

CUresult opgen_provide_scratch(opgen_queue *queue, const opgen_launch *launch,
                               CUdeviceptr *borrowed) {
    CUstream stream = queue->device.stream;
    CUstreamCaptureStatus capture;
    CUresult result = opgen_driver.cuStreamIsCapturing(stream, &capture);
    if (result != CUDA_SUCCESS)
        return result;
    return capture == CU_STREAM_CAPTURE_STATUS_NONE ? reuse(&queue->scratch, stream, launch)
                                                    : borrow(stream, launch, borrowed);
}

// cuMemFree waits for the kernels that are queued, and needs no stream, which may be gone by now.
CUresult opgen_free_scratch(Scratch *scratch) {
    CUresult result = CUDA_SUCCESS;
    while (scratch->count > 0) {
        CUresult freed = opgen_driver.cuMemFree(scratch->blocks[--scratch->count]);
        result = result == CUDA_SUCCESS ? freed : result;
    }
    return result;
}
