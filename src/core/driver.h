// The CUDA driver, loaded at first use. Going around the CUDA runtime lets libopgen load where
// there is no driver, leaves the caller's cudaGetLastError() alone, and makes launches cheaper.
#pragma once

#include "driver_version.h"

#include <opgen/runtime.h>

#include <cuda.h>

// Every driver has it, and the header of CUDA 13 has only its successor.
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *count);

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuInit)                                                                                      \
    X(cuDriverGetVersion)                                                                          \
    X(cuGetErrorString)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGet)                                                                                 \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxGetId)                                                                                  \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxPopCurrent)                                                                             \
    X(cuCtxSynchronize)                                                                            \
    X(cuStreamGetCtx)                                                                              \
    X(cuStreamGetId)                                                                               \
    X(cuStreamSynchronize)                                                                         \
    X(cuEventCreate)                                                                               \
    X(cuEventRecord)                                                                               \
    X(cuEventQuery)                                                                                \
    X(cuEventDestroy)                                                                              \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemAllocAsync)                                                                             \
    X(cuMemFreeAsync)                                                                              \
    X(cuMemHostRegister)                                                                           \
    X(cuPointerGetAttributes)                                                                      \
    X(cuMemHostGetDevicePointer)                                                                   \
    X(cuMemsetD8Async)                                                                             \
    X(cuStreamGetCaptureInfo_v2)                                                                   \
    X(cuUserObjectCreate)                                                                          \
    X(cuUserObjectRelease)                                                                         \
    X(cuGraphRetainUserObject)                                                                     \
    X(cuStreamIsCapturing)                                                                         \
    X(cuThreadExchangeStreamCaptureMode)                                                           \
    X(cuMemcpyAsync)                                                                               \
    X(cuLibraryLoadData)                                                                           \
    X(cuLibraryUnload)                                                                             \
    X(cuLibraryGetKernel)                                                                          \
    X(cuKernelGetFunction)                                                                         \
    X(cuFuncSetAttribute)                                                                          \
    X(cuFuncGetAttribute)                                                                          \
    X(cuOccupancyMaxActiveClusters)                                                                \
    X(cuLaunchKernelEx)

typedef struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} Driver;

// Usable once opgen_load_driver() has succeeded.
extern Driver opgen_driver;

// NULL on success, or else why CUDA cannot be used.
const char *opgen_load_driver(void);

// Words a failure as this thread's last error.
opgen_status opgen_checked(const char *action, CUresult result);

bool opgen_is_capturing(CUstream stream);

// While any stream is being captured, CUDA forbids allocating, freeing and asking about events,
// unless the thread says that it is safe. Returns the mode to put back.
CUstreamCaptureMode opgen_set_capture_mode(CUstreamCaptureMode mode);
