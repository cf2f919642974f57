// Stands where cuda.c would in a build without the CUDA Toolkit.
#include "driver_version.h"
#include "queue.h"

static opgen_status unavailable(const char *name) {
    return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                      "%s: libopgen was built without CUDA; rebuild with -Dcuda=enabled", name);
}

bool opgen_gpu_is_present(void) {
    return false;
}

opgen_status opgen_open_cuda(opgen_queue *queue) {
    (void)queue;
    return unavailable("opgen_queue_create");
}

// No queue reaches the rest, but a library that was built with CUDA needs them to load.

opgen_status opgen_on_device(opgen_queue *queue, opgen_status (*work)(const void *),
                             const void *context) {
    (void)queue, (void)work, (void)context;
    return unavailable(__func__);
}

opgen_status opgen_queue_launch(opgen_queue *queue, const opgen_launch *launch) {
    (void)queue;
    return unavailable(launch->name);
}

opgen_status opgen_launch_failed(const opgen_queue *queue, const char *name, const char *built_for,
                                 int error) {
    (void)queue, (void)built_for, (void)error;
    return unavailable(name);
}

int opgen_driver_version(void) {
    return 0;
}
