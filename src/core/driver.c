#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

Driver opgen_driver;
static const char *failure;

static const char *driver_error(CUresult result) {
    static _Thread_local char numbered[32];
    const char *text = NULL;
    opgen_driver.cuGetErrorString(result, &text);
    if (!text) // it is the CUDA runtime's
        snprintf(numbered, sizeof numbered, "CUDA error %d", (int)result);
    return text ? text : numbered;
}

static const char *too_old(void) {
    static char text[128];
    int version = opgen_driver_version();
    snprintf(text, sizeof text,
             "the NVIDIA driver is for CUDA %d.%d, and opgen needs one for 12.0 or later (525)",
             version / 1000, version % 1000 / 10);
    return text;
}

opgen_status opgen_checked(const char *action, CUresult result) {
    if (result == CUDA_SUCCESS)
        return OPGEN_OK;
    opgen_status status =
        result == CUDA_ERROR_OUT_OF_MEMORY ? OPGEN_ERROR_MEMORY : OPGEN_ERROR_DEVICE;
    return opgen_fail(status, "%s: %s", action, driver_error(result));
}

static bool load_function(void *library, const char *symbol, void *pointer) {
    void *address = dlsym(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

static const char *try_loading(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return "no NVIDIA driver is installed";
    bool complete = true;
    // cuda.h renames some functions, as cuMemAlloc to cuMemAlloc_v2; the second macro sees that.
#define QUOTE(name) #name
#define LOAD(name) complete &= load_function(library, QUOTE(name), &opgen_driver.name);
    DRIVER_FUNCTIONS(LOAD)
    if (!complete)
        return too_old();
    CUresult result = opgen_driver.cuInit(0);
    return result == CUDA_SUCCESS ? NULL : driver_error(result);
}

static void load_once(void) {
    failure = try_loading();
}

const char *opgen_load_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return failure;
}

// This does not initialise CUDA, which a child of a later fork could then not use.
int opgen_driver_version(void) {
    int version = 0;
    __typeof__(cuDriverGetVersion) *ask;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library && load_function(library, "cuDriverGetVersion", (void *)&ask))
        ask(&version);
    return version;
}

bool opgen_is_capturing(CUstream stream) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    opgen_driver.cuStreamIsCapturing(stream, &capture);
    return capture != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUstreamCaptureMode opgen_set_capture_mode(CUstreamCaptureMode mode) {
    opgen_driver.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}
