// The CPU back end. Its work is done when a call returns.
#include "instructions.h"
#include "queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static opgen_status cpu_alloc(opgen_queue *queue, void **memory, size_t bytes) {
    if (posix_memalign(memory, CACHE_LINE, bytes) == 0)
        return OPGEN_OK;
    return opgen_fail(OPGEN_ERROR_MEMORY, "out of memory for %zu bytes on %s", bytes, queue->name);
}

static opgen_status cpu_free(opgen_queue *queue, void *memory) {
    (void)queue;
    free(memory);
    return OPGEN_OK;
}

static opgen_status cpu_copy(opgen_queue *queue, void *to, const void *from, size_t bytes) {
    (void)queue;
    memmove(to, from, bytes);
    return OPGEN_OK;
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes, each;
} Copy;

static void copy_part(const void *context, int64_t part) {
    const Copy *copy = context;
    size_t start = part * copy->each, left = copy->bytes - start;
    memcpy(copy->to + start, copy->from + start, left < copy->each ? left : copy->each);
}

static opgen_status cpu_start_copy(opgen_queue *queue, void *to, const void *from, size_t bytes) {
    enum { SMALLEST_PART = 128 << 10 }; // below which one thread is quicker
    (void)queue;
    size_t each = bytes / opgen_thread_count() + SMALLEST_PART;
    opgen_parallel_for((int64_t)((bytes + each - 1) / each), copy_part,
                       &(Copy){to, from, bytes, each});
    return OPGEN_OK;
}

static opgen_status cpu_sync(opgen_queue *queue) {
    (void)queue;
    return OPGEN_OK;
}

static opgen_status cpu_set_stream(opgen_queue *queue, const char *action, void *stream) {
    (void)queue;
    return stream ? opgen_fail(OPGEN_ERROR_VALUE, "%s: a CPU queue takes no stream", action)
                  : OPGEN_OK;
}

static opgen_status lend_buffer(Buffer *buffer, const char *name, size_t bytes, opgen_borrower work,
                                const void *context) {
    if (bytes > buffer->bytes) {
        void *larger = malloc(bytes);
        if (!larger)
            return opgen_fail(OPGEN_ERROR_MEMORY, "%s: out of memory for %zu bytes of scratch",
                              name, bytes);
        free(buffer->memory);
        *buffer = (Buffer){larger, bytes};
    }
    return work(context, buffer->memory);
}

static opgen_status cpu_lend(opgen_queue *queue, const char *name, size_t bytes,
                             opgen_borrower work, const void *context) {
    return lend_buffer(&queue->cpu_scratch, name, bytes, work, context);
}

static opgen_status cpu_lend_temporary(opgen_queue *queue, const char *name, size_t bytes,
                                       opgen_borrower work, const void *context) {
    return lend_buffer(&queue->cpu_temporary, name, bytes, work, context);
}

static opgen_status cpu_close(opgen_queue *queue) {
    free(queue->workspaces);
    free(queue->cpu_temporary.memory);
    return cpu_free(queue, queue->cpu_scratch.memory);
}

static void read_cpu_name(char *name, size_t size) {
    snprintf(name, size, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return;
    char line[256], model[100];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %99[^\n]", model) == 1) {
            snprintf(name, size, "%s", model);
            break;
        }
    fclose(file);
}

static void do_nothing(const void *context, int64_t part) {
    (void)context, (void)part;
}

opgen_status opgen_open_cpu(opgen_queue *queue) {
    static const Backend backend = {cpu_alloc,          cpu_free, cpu_copy,       cpu_start_copy,
                                    cpu_sync,           cpu_sync, cpu_set_stream, cpu_lend,
                                    cpu_lend_temporary, cpu_close};
    if (queue->device.ordinal != 0)
        return opgen_fail(OPGEN_ERROR_VALUE, "opgen_queue_create: the CPU is device 0, not %d",
                          queue->device.ordinal);
    opgen_status status = opgen_check_instructions();
    if (status != OPGEN_OK)
        return status;
    queue->backend = &backend;
    queue->device.backend = OPGEN_CPU;
    queue->device.processors = opgen_thread_count();
    read_cpu_name(queue->name, sizeof queue->name);
    // OpenMP allocates as it starts its threads. Better now than in an operator call.
    opgen_parallel_for(queue->device.processors, do_nothing, NULL);
    opgen_workspaces *all;
    status = opgen_borrow_workspaces(queue, "opgen_queue_create", 0, &all);
    opgen_return_workspaces(queue, all);
    return status;
}
