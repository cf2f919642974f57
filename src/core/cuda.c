// The CUDA back end: devices, contexts and memory.
#include "driver.h"
#include "mailbox.h"
#include "queue.h"
#include "scratch.h"

#include <string.h>

// Returns whether leave() has a context to pop. If the push fails, so does the work after it.
static bool enter_context(CUcontext context) {
    CUcontext current = NULL;
    opgen_driver.cuCtxGetCurrent(&current);
    return current != context && opgen_driver.cuCtxPushCurrent(context) == CUDA_SUCCESS;
}

static bool enter(const opgen_queue *queue) {
    return enter_context(queue->context.handle);
}

static void leave(bool pushed) {
    CUcontext popped;
    if (pushed)
        opgen_driver.cuCtxPopCurrent(&popped);
}

opgen_status opgen_on_device(opgen_queue *queue, opgen_status (*work)(const void *),
                             const void *context) {
    bool pushed = enter(queue);
    opgen_status status = opgen_poll_mailbox(queue);
    if (status == OPGEN_OK)
        status = work(context);
    leave(pushed);
    return status;
}

static opgen_status cuda_alloc(opgen_queue *queue, void **memory, size_t bytes) {
    CUdeviceptr address = 0;
    bool pushed = enter(queue);
    CUresult result = opgen_driver.cuMemAlloc(&address, bytes);
    leave(pushed);
    *memory = (void *)address; // NOLINT(performance-no-int-to-ptr)
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return opgen_fail(OPGEN_ERROR_MEMORY, "out of memory for %zu bytes on %s", bytes,
                          queue->name);
    return opgen_checked("opgen_alloc", result);
}

static opgen_status cuda_free(opgen_queue *queue, void *memory) {
    bool pushed = enter(queue);
    CUresult waited = opgen_driver.cuStreamSynchronize(queue->device.stream);
    CUresult freed = opgen_driver.cuMemFree((CUdeviceptr)memory);
    leave(pushed);
    return opgen_checked("opgen_free", waited ? waited : freed);
}

static opgen_status after_waiting(opgen_queue *queue, const char *action, CUresult result) {
    return result == CUDA_SUCCESS ? opgen_empty_mailbox(queue) : opgen_checked(action, result);
}

static opgen_status wait_for_stream(opgen_queue *queue, const char *action) {
    bool pushed = enter(queue);
    CUresult result = opgen_driver.cuStreamSynchronize(queue->device.stream);
    leave(pushed);
    return after_waiting(queue, action, result);
}

static opgen_status cuda_sync(opgen_queue *queue) {
    return wait_for_stream(queue, "opgen_sync");
}

static opgen_status cuda_start_copy(opgen_queue *queue, void *to, const void *from, size_t bytes) {
    bool pushed = enter(queue);
    CUresult result =
        opgen_driver.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, queue->device.stream);
    leave(pushed);
    return opgen_checked("opgen_copy", result);
}

static opgen_status cuda_copy(opgen_queue *queue, void *to, const void *from, size_t bytes) {
    opgen_status status = cuda_start_copy(queue, to, from, bytes);
    return status == OPGEN_OK ? wait_for_stream(queue, "opgen_copy") : status;
}

// The stream's own context may be gone by now.
static opgen_status cuda_sync_device(opgen_queue *queue) {
    bool pushed = enter_context(queue->primary.handle);
    CUresult result = opgen_driver.cuCtxSynchronize();
    leave(pushed);
    return after_waiting(queue, "opgen_sync", result);
}

static opgen_status cuda_lend(opgen_queue *queue, const char *name, size_t bytes,
                              opgen_borrower work, const void *context) {
    opgen_scratch scratch;
    const opgen_launch need = {.scratch = &scratch, .partial_bytes = bytes};
    Loan loan = {0};
    opgen_status status = opgen_checked(name, opgen_lend_scratch(queue, &need, &loan));
    if (status == OPGEN_OK)
        status = work(context, scratch.partials);
    CUresult returned = opgen_return_scratch(queue, loan);
    return status == OPGEN_OK ? opgen_checked(name, returned) : status;
}

static opgen_status cuda_lend_temporary(opgen_queue *queue, const char *name, size_t bytes,
                                        opgen_borrower work, const void *context) {
    CUstream stream = queue->device.stream;
    CUdeviceptr block;
    opgen_status status = opgen_checked(name, opgen_driver.cuMemAllocAsync(&block, bytes, stream));
    if (status != OPGEN_OK)
        return status;
    status = work(context, (void *)block); // NOLINT(performance-no-int-to-ptr)
    CUresult freed = opgen_driver.cuMemFreeAsync(block, stream);
    return status == OPGEN_OK ? opgen_checked(name, freed) : status;
}

static opgen_status cuda_close(opgen_queue *queue) {
    bool pushed = queue->context.handle && enter(queue);
    CUresult result = opgen_free_scratch(queue);
    leave(pushed);
    opgen_status unread = opgen_close_mailbox(queue);
    return result == CUDA_SUCCESS ? unread : opgen_checked("opgen_queue_destroy", result);
}

static bool is_on_device(const opgen_queue *queue, CUcontext context) {
    if (context == queue->primary.handle)
        return true;
    CUdevice own = -1, found = -2;
    bool pushed = enter_context(context);
    opgen_driver.cuCtxGetDevice(&found);
    leave(pushed);
    opgen_driver.cuDeviceGet(&own, queue->device.ordinal);
    return found == own;
}

// Every context has default streams of its own, such as a green one that the caller has entered.
static CUresult context_of(const opgen_queue *queue, CUstream stream, CUcontext *context) {
    if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
        return opgen_driver.cuStreamGetCtx(stream, context);
    CUresult result = opgen_driver.cuCtxGetCurrent(context);
    if (!*context || !is_on_device(queue, *context))
        *context = queue->primary.handle;
    return result;
}

static opgen_status cuda_set_stream(opgen_queue *queue, const char *action, void *stream) {
    CUcontext handle = NULL;
    CUresult result = context_of(queue, stream, &handle);
    if (result == CUDA_SUCCESS && !is_on_device(queue, handle))
        return opgen_fail(OPGEN_ERROR_VALUE, "%s: the stream does not belong to device %d", action,
                          queue->device.ordinal);
    Context context = {handle, queue->primary.id};
    if (result == CUDA_SUCCESS && handle != queue->primary.handle)
        result = opgen_driver.cuCtxGetId(handle, &context.id);
    if (result != CUDA_SUCCESS)
        return opgen_checked(action, result);
    if (context.id != queue->context.id)
        memset(queue->kernels, 0, sizeof queue->kernels);
    queue->context = context;
    queue->device.stream = stream;
    queue->is_sync_promised = false;
    return OPGEN_OK;
}

static int gpu_count(void) {
    int count = 0;
    return !opgen_load_driver() && opgen_driver.cuDeviceGetCount(&count) == CUDA_SUCCESS ? count
                                                                                         : 0;
}

bool opgen_gpu_is_present(void) {
    return gpu_count() > 0;
}

static int attribute(CUdevice device, CUdevice_attribute which) {
    int value = 0;
    opgen_driver.cuDeviceGetAttribute(&value, which, device);
    return value;
}

// The context is never released, as with the CUDA runtime: memory and graphs outlive the queue.
static CUresult open_device(opgen_queue *queue) {
    CUdevice device;
    CUresult result = opgen_driver.cuDeviceGet(&device, queue->device.ordinal);
    if (result != CUDA_SUCCESS)
        return result;
    opgen_driver.cuDeviceGetName(queue->name, sizeof queue->name, device);
    queue->device.processors = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    queue->device.shared_bytes =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    queue->device.cache_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    queue->device.architecture =
        10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
        attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    CUcontext context = NULL;
    result = opgen_driver.cuDevicePrimaryCtxRetain(&context, device);
    queue->primary.handle = context;
    return result == CUDA_SUCCESS ? opgen_driver.cuCtxGetId(context, &queue->primary.id) : result;
}

opgen_status opgen_open_cuda(opgen_queue *queue) {
    static const Backend backend = {
        cuda_alloc,       cuda_free,       cuda_copy, cuda_start_copy,     cuda_sync,
        cuda_sync_device, cuda_set_stream, cuda_lend, cuda_lend_temporary, cuda_close};
    const char *obstacle = opgen_load_driver();
    if (obstacle)
        return opgen_fail(OPGEN_ERROR_DEVICE, "opgen_queue_create: %s", obstacle);
    int ordinal = queue->device.ordinal, count = gpu_count();
    if (ordinal < 0 || ordinal >= count)
        return opgen_fail(OPGEN_ERROR_VALUE, "opgen_queue_create: there is no GPU %d, of %d found",
                          ordinal, count);
    queue->device.backend = OPGEN_CUDA;
    CUresult result = open_device(queue);
    if (result == CUDA_SUCCESS) {
        bool pushed = enter_context(queue->primary.handle);
        result = opgen_open_mailbox(queue);
        leave(pushed);
    }
    queue->backend = result == CUDA_SUCCESS ? &backend : NULL;
    return opgen_checked("opgen_queue_create", result);
}
