#include "queue.h"

#include <stdlib.h>

static opgen_status refuse_null(const char *function, const char *parameter) {
    return opgen_fail(OPGEN_ERROR_VALUE, "%s: '%s' is NULL", function, parameter);
}

static opgen_status open_backend(opgen_queue *queue, opgen_backend backend) {
    switch (backend) {
    case OPGEN_AUTO:
        return opgen_gpu_is_present() ? opgen_open_cuda(queue) : opgen_open_cpu(queue);
    case OPGEN_CPU:
        return opgen_open_cpu(queue);
    case OPGEN_CUDA:
        return opgen_open_cuda(queue);
    }
    return opgen_fail(OPGEN_ERROR_VALUE, "opgen_queue_create: %d is not a back end", (int)backend);
}

opgen_status opgen_queue_create(opgen_queue **queue, opgen_backend backend, int device,
                                void *stream) {
    if (!queue)
        return refuse_null(__func__, "queue");
    *queue = calloc(1, sizeof **queue);
    if (!*queue)
        return opgen_fail(OPGEN_ERROR_MEMORY, "opgen_queue_create: out of memory");
    (*queue)->device = (opgen_device){.ordinal = device};
    opgen_status status = open_backend(*queue, backend);
    if (status == OPGEN_OK)
        status = (*queue)->backend->set_stream(*queue, __func__, stream);
    if (status != OPGEN_OK) {
        if ((*queue)->backend)
            (*queue)->backend->close(*queue);
        free(*queue);
        *queue = NULL;
    }
    return status;
}

opgen_status opgen_queue_destroy(opgen_queue *queue) {
    opgen_status status = queue ? queue->backend->close(queue) : OPGEN_OK;
    free(queue);
    return status;
}

opgen_status opgen_queue_set_stream(opgen_queue *queue, void *stream) {
    return queue ? queue->backend->set_stream(queue, __func__, stream)
                 : refuse_null(__func__, "queue");
}

void opgen_queue_promise_sync(opgen_queue *queue) {
    if (queue)
        queue->is_sync_promised = true;
}

opgen_status opgen_queue_specialize(opgen_queue *queue, bool is_allowed) {
    if (!queue)
        return refuse_null(__func__, "queue");
    queue->device.may_compile = is_allowed;
    return OPGEN_OK;
}

void opgen_queue_observe(opgen_queue *queue, opgen_observer observe, void *context) {
    queue->observe = observe;
    queue->observer = context;
}

opgen_backend opgen_queue_backend(const opgen_queue *queue) {
    return queue ? queue->device.backend : OPGEN_AUTO;
}

const char *opgen_queue_device_name(const opgen_queue *queue) {
    return queue ? queue->name : "";
}

const opgen_device *opgen_queue_device(const opgen_queue *queue) {
    return &queue->device;
}

void opgen_queue_force(opgen_queue *queue, unsigned forced) {
    queue->device.forced = forced;
}

void opgen_queue_tune(opgen_queue *queue, const struct opgen_tuning *tuning) {
    queue->device.tuning = tuning;
}

opgen_status opgen_alloc(opgen_queue *queue, void **memory, size_t bytes) {
    if (!memory)
        return refuse_null(__func__, "memory");
    *memory = NULL;
    if (!queue)
        return refuse_null(__func__, "queue");
    return bytes ? queue->backend->alloc(queue, memory, bytes) : OPGEN_OK;
}

opgen_status opgen_free(opgen_queue *queue, void *memory) {
    if (!queue)
        return refuse_null(__func__, "queue");
    return memory ? queue->backend->free(queue, memory) : OPGEN_OK;
}

opgen_status opgen_copy(opgen_queue *queue, void *to, const void *from, size_t bytes) {
    if (!queue)
        return refuse_null(__func__, "queue");
    if (bytes && (!to || !from))
        return refuse_null(__func__, to ? "from" : "to");
    return bytes ? queue->backend->copy(queue, to, from, bytes) : OPGEN_OK;
}

opgen_status opgen_sync(opgen_queue *queue) {
    return queue ? queue->backend->sync(queue) : refuse_null(__func__, "queue");
}

opgen_status opgen_sync_device(opgen_queue *queue) {
    return queue->backend->sync_device(queue);
}

opgen_status opgen_with_temporary(opgen_queue *queue, const char *name, size_t bytes,
                                  opgen_borrower work, const void *context) {
    return bytes ? queue->backend->lend_temporary(queue, name, bytes, work, context)
                 : work(context, NULL);
}

opgen_status opgen_with_scratch(opgen_queue *queue, const char *name, size_t bytes,
                                opgen_borrower work, const void *context) {
    return bytes ? queue->backend->lend(queue, name, bytes, work, context) : work(context, NULL);
}
