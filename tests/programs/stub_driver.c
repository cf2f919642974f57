// Stands in for libcuda.so.1, so that kernels are compiled, loaded and launched with no GPU.
// Nothing runs: it prints what it is given. support/stub.py defines the driver's other functions as
// idle.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_IMAGE = 200 };
enum { PROCESSORS = 16, CACHE_BYTES = 38, MAJOR = 75, SHARED_BYTES = 97 };

int cuDriverGetVersion(int *version) {
    return *version = 13000, 0;
}

int cuDeviceGetCount(int *count) {
    return *count = 1, 0;
}

int cuDeviceGet(int *device) {
    return *device = 0;
}

int cuCtxGetDevice(int *device) {
    return *device = 0;
}

int cuDeviceGetAttribute(int *value, int which) {
    const char *major = getenv("STUB_MAJOR");
    *value = which == MAJOR          ? (major ? (int)strtol(major, NULL, 10) : 9)
             : which == PROCESSORS   ? 132
             : which == CACHE_BYTES  ? 50 << 20
             : which == SHARED_BYTES ? 227 << 10
                                     : 0;
    return 0;
}

int cuLibraryLoadData(const char **library, const char *code) {
    *library = memcmp(code, "\177ELF", 4) == 0 ? "cubin" : strstr(code, ".entry ") ? "ptx" : NULL;
    return *library ? 0 : INVALID_IMAGE;
}

int cuLibraryGetKernel(char **kernel, const char *library, const char *name) {
    size_t size = strlen(library) + strlen(name) + 2;
    *kernel = malloc(size);
    snprintf(*kernel, size, "%s %s", library, name);
    return 0;
}

int cuKernelGetFunction(const char **function, const char *kernel) {
    return *function = kernel, 0;
}

int cuFuncGetAttribute(int *value) {
    return *value = 0;
}

int cuOccupancyMaxActiveClusters(int *count) {
    return *count = 1, 0;
}

int cuLaunchKernelEx(const void *config, const char *function) {
    (void)config;
    fprintf(stderr, "launched %s\n", function);
    return 0;
}
