// Launching a generated kernel at the least cost that CUDA allows.
#include "driver.h"
#include "jit/binary.h"
#include "queue.h"
#include "scratch.h"

#include <string.h>

enum { OLDEST_ARCHITECTURE = 70, UNASKED_SHARED_BYTES = 48 << 10, UNASKED_CLUSTER = 8 };

// The CUDA runtime and the driver give their common errors the same numbers. These are not common.
enum {
    RUNTIME_INSUFFICIENT_DRIVER = 35,
    RUNTIME_CALL_REQUIRES_NEWER_DRIVER = 36,
    RUNTIME_INVALID_DEVICE_FUNCTION = 98,
};

static opgen_status driver_is_too_old(const char *name, const char *built_for) {
    int major = opgen_driver_version() / 1000, minor = opgen_driver_version() % 1000 / 10;
    return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                      "%s: built for %s, and the NVIDIA driver is too old for that, being for CUDA "
                      "%d.%d; update the driver, or rebuild with CUDA %d.%d",
                      name, built_for, major, minor, major, minor);
}

static opgen_status no_code_for_gpu(const opgen_queue *queue, const char *name,
                                    const char *built_for) {
    int architecture = queue->device.architecture;
    if (architecture < OLDEST_ARCHITECTURE)
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                          "%s: %s is sm_%d, and opgen needs sm_%d or later", name, queue->name,
                          architecture, OLDEST_ARCHITECTURE);
    return opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                      "%s: built for %s, which %s (sm_%d) cannot run; rebuild with -Dgpu_arch=%d",
                      name, built_for, queue->name, architecture, architecture);
}

opgen_status opgen_launch_failed(const opgen_queue *queue, const char *name, const char *built_for,
                                 int error) {
    switch (error) {
    case RUNTIME_INSUFFICIENT_DRIVER:
    case RUNTIME_CALL_REQUIRES_NEWER_DRIVER:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return driver_is_too_old(name, built_for);
    case RUNTIME_INVALID_DEVICE_FUNCTION:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
        return no_code_for_gpu(queue, name, built_for);
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        return opgen_fail(OPGEN_ERROR_UNSUPPORTED, "%s: %s has no room for its cluster of blocks",
                          name, queue->name);
    default:
        return opgen_checked(name, (CUresult)error);
    }
}

static unsigned id_of(opgen_kernel *kernel) {
    static unsigned last_id;
    unsigned id = __atomic_load_n(&kernel->id, __ATOMIC_RELAXED);
    if (id == 0) { // if two threads get here, one of their numbers is merely wasted
        id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
        __atomic_store_n(&kernel->id, id, __ATOMIC_RELAXED);
    }
    return id;
}

// Only the GPU that it was compiled for takes the machine code. A later one has the driver compile
// the PTX.
static CUresult load_library(opgen_binary *binary, int architecture, CUlibrary *library) {
    bool is_native = binary->architecture == architecture;
    void **shared = &binary->libraries[is_native];
    if ((*library = __atomic_load_n(shared, __ATOMIC_ACQUIRE)))
        return CUDA_SUCCESS;
    const void *code = opgen_part_of(binary, is_native ? PART_DATA : PART_PTX);
    CUresult result = opgen_driver.cuLibraryLoadData(library, code, NULL, NULL, 0, NULL, NULL, 0);
    void *earlier = NULL;
    if (result == CUDA_SUCCESS &&
        !__atomic_compare_exchange_n(shared, &earlier, *library, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE)) {
        opgen_driver.cuLibraryUnload(*library);
        *library = earlier;
    }
    return result;
}

static CUresult find_handle(const opgen_queue *queue, const opgen_kernel *kernel, void **handle) {
    if (!kernel->binary)
        return (CUresult)kernel->find(handle);
    CUlibrary library;
    CUresult result = load_library(kernel->binary, queue->device.architecture, &library);
    return result == CUDA_SUCCESS
               ? opgen_driver.cuLibraryGetKernel((CUkernel *)handle, library,
                                                 opgen_part_of(kernel->binary, PART_NAME))
               : result;
}

static CUresult load(const opgen_queue *queue, const opgen_kernel *kernel, unsigned id,
                     LoadedKernel *loaded) {
    void *handle;
    CUfunction function;
    int compiled_for, static_bytes;
    CUstreamCaptureMode mode = opgen_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    CUresult result = find_handle(queue, kernel, &handle);
    if (result == CUDA_SUCCESS)
        result = opgen_driver.cuKernelGetFunction(&function, handle);
    if (result == CUDA_SUCCESS)
        result =
            opgen_driver.cuFuncGetAttribute(&compiled_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, function);
    if (result == CUDA_SUCCESS)
        result = opgen_driver.cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                                 function);
    opgen_set_capture_mode(mode);
    // From sm_90 a kernel may start while the one before it ends, and wait for that one's results
    // by itself. Code compiled for an older GPU has no such wait, even when it runs on a newer one.
    if (result == CUDA_SUCCESS)
        *loaded = (LoadedKernel){id, compiled_for >= 90, static_bytes, function};
    return result;
}

// Returns how many attributes that takes. The second gives rows of 200 KB a twentieth more speed.
static unsigned describe_cluster(unsigned blocks, CUlaunchAttribute to[static 2]) {
    to[0] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {blocks, 1, 1}};
    to[1] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                .value.clusterSchedulingPolicyPreference =
                                    CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING};
    return 2;
}

// Asked beforehand, since a launch that fails would spoil a capture.
static bool has_room_for_cluster(CUfunction function, const CUlaunchConfig *config) {
    int clusters = 0;
    opgen_driver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                                    1);
    opgen_driver.cuOccupancyMaxActiveClusters(&clusters, function, config);
    return clusters > 0;
}

// Programmatic dependent launch saves about a microsecond. But if a stream is destroyed while such
// kernels are queued, driver 580 gives its state to the next new stream, and can hang. Neither the
// legacy stream nor a graph has that risk.
static bool allows_dependent_launch(const opgen_queue *queue) {
    CUstream stream = queue->device.stream;
    return !stream || stream == CU_STREAM_LEGACY || queue->is_sync_promised ||
           opgen_is_capturing(stream);
}

static CUresult start(opgen_queue *queue, const LoadedKernel *kernel, const opgen_launch *launch) {
    // Every thread asks for all that there is, so none undoes another.
    if (kernel->static_bytes + launch->shared_bytes > UNASKED_SHARED_BYTES)
        opgen_driver.cuFuncSetAttribute(kernel->function,
                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        queue->device.shared_bytes - kernel->static_bytes);
    CUlaunchAttribute attributes[3];
    unsigned count = 0;
    if (kernel->can_launch_dependently && allows_dependent_launch(queue))
        attributes[count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    if (launch->cluster > 1)
        count += describe_cluster(launch->cluster, attributes + count);
    CUlaunchConfig config = {
        .gridDimX = launch->blocks,
        .gridDimY = 1,
        .gridDimZ = 1,
        .blockDimX = launch->threads,
        .blockDimY = 1,
        .blockDimZ = 1,
        .sharedMemBytes = launch->shared_bytes,
        .hStream = queue->device.stream,
        .attrs = attributes,
        .numAttrs = count,
    };
    if (launch->cluster > UNASKED_CLUSTER && !has_room_for_cluster(kernel->function, &config))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return opgen_driver.cuLaunchKernelEx(&config, kernel->function, (void *[]){launch->parameter},
                                         NULL);
}

static CUresult start_with_scratch(opgen_queue *queue, const LoadedKernel *kernel,
                                   const opgen_launch *launch) {
    Loan loan = {0};
    CUresult result = opgen_lend_scratch(queue, launch, &loan);
    if (result == CUDA_SUCCESS)
        result = start(queue, kernel, launch);
    CUresult returned = opgen_return_scratch(queue, loan);
    return result == CUDA_SUCCESS ? returned : result;
}

opgen_status opgen_queue_launch(opgen_queue *queue, const opgen_launch *launch) {
    unsigned id = id_of(launch->kernel);
    LoadedKernel *loaded = &queue->kernels[id % KERNEL_SLOTS];
    CUresult result = loaded->id == id ? CUDA_SUCCESS : load(queue, launch->kernel, id, loaded);
    if (result == CUDA_SUCCESS)
        result = (launch->scratch ? start_with_scratch : start)(queue, loaded, launch);
    if (result != CUDA_SUCCESS) {
        const opgen_kernel *kernel = launch->kernel;
        const char *built_for =
            kernel->binary ? opgen_part_of(kernel->binary, PART_ORIGIN) : kernel->built_for();
        return opgen_launch_failed(queue, launch->name, built_for, (int)result);
    }
    if (queue->observe)
        queue->observe(queue->observer, launch);
    return OPGEN_OK;
}
