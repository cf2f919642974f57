#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

Driver opgen_driver;
static const char *failure;

static const char *driver_error(CUresult result) {
    const char *text = NULL;
    opgen_driver.cuGetErrorString(result, &text);
    return text ? text : "unknown CUDA error";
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
        return "the NVIDIA driver is too old";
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
