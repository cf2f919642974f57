#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS

#include "mailbox.h"

#include <pthread.h>
#include <sys/mman.h>

typedef struct Mailbox {
    const char *const *failure;
    bool is_returned; // and the stream has yet to clear it
    int queues;       // that own it: more than one only if thousands are open
} Mailbox;

// A graph may report after its queue is gone. So mailboxes are never freed, and are handed out in
// turn, which leaves each unused for as long as can be.
enum { MAILBOXES = 4096, BYTES = MAILBOXES * sizeof(Mailbox) };
static Mailbox *mailboxes;

// A private page could be copied after a fork, and the GPU would then store to the old one.
static void allocate_mailboxes(void) {
    mailboxes = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static Mailbox *next_mailbox(void) {
    static unsigned turn;
    Mailbox *found = NULL;
    for (int tries = 0; tries < MAILBOXES; tries++) {
        found = &mailboxes[__atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED) % MAILBOXES];
        if (__atomic_load_n(&found->queues, __ATOMIC_RELAXED) == 0)
            break;
    }
    if (__atomic_fetch_add(&found->queues, 1, __ATOMIC_RELAXED) == 0)
        found->failure = NULL, found->is_returned = false;
    return found;
}

// This question is no error where the answer is no, so compute-sanitizer does not report it.
static bool are_mailboxes_registered(void) {
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    opgen_driver.cuPointerGetAttributes(1, &question, (void *[]){&type}, (CUdeviceptr)mailboxes);
    return type == CU_MEMORYTYPE_HOST;
}

// Each new queue asks again, since cudaDeviceReset undoes the mapping.
static CUresult map_mailboxes(CUdeviceptr *mapped) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allocate_mailboxes);
    if (mailboxes == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    unsigned flags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
    CUresult result = are_mailboxes_registered()
                          ? CUDA_SUCCESS
                          : opgen_driver.cuMemHostRegister(mailboxes, BYTES, flags);
    return result == CUDA_SUCCESS || result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
               ? opgen_driver.cuMemHostGetDevicePointer(mapped, mailboxes, 0)
               : result;
}

CUresult opgen_open_mailbox(opgen_queue *queue) {
    CUdeviceptr mapped = 0;
    CUstreamCaptureMode mode = opgen_set_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    CUresult result = map_mailboxes(&mapped);
    opgen_set_capture_mode(mode);
    if (result != CUDA_SUCCESS)
        return result;
    queue->mailbox = next_mailbox();
    mapped += (queue->mailbox - mailboxes) * sizeof(Mailbox);
    queue->device.failure = (const char *const **)mapped; // NOLINT(performance-no-int-to-ptr)
    return CUDA_SUCCESS;
}

// The stream clears `failure` first, so it is read last.
static const char *const *unread_failure(const Mailbox *mailbox) {
    return __atomic_load_n(&mailbox->is_returned, __ATOMIC_ACQUIRE)
               ? NULL
               : __atomic_load_n(&mailbox->failure, __ATOMIC_ACQUIRE);
}

static opgen_status status_of(const char *const *failure) {
    return failure ? opgen_fail(OPGEN_ERROR_VALUE, "%s", *failure) : OPGEN_OK;
}

// The kernel that failed may still be storing to the mailbox, so the stream clears it after that.
opgen_status opgen_poll_mailbox(opgen_queue *queue) {
    const char *const *failure = unread_failure(queue->mailbox);
    CUstream stream = queue->device.stream;
    if (!failure || opgen_is_capturing(stream))
        return OPGEN_OK;
    queue->mailbox->is_returned = true;
    CUdeviceptr mapped = (CUdeviceptr)queue->device.failure;
    opgen_driver.cuMemsetD8Async(mapped, 0, sizeof failure, stream);
    opgen_driver.cuMemsetD8Async(mapped + offsetof(Mailbox, is_returned), 0, sizeof(bool), stream);
    return status_of(failure);
}

opgen_status opgen_empty_mailbox(opgen_queue *queue) {
    const char *const *failure = unread_failure(queue->mailbox);
    if (failure)
        __atomic_store_n(&queue->mailbox->failure, NULL, __ATOMIC_RELAXED);
    return status_of(failure);
}

opgen_status opgen_close_mailbox(opgen_queue *queue) {
    opgen_status status = opgen_empty_mailbox(queue);
    __atomic_fetch_sub(&queue->mailbox->queues, 1, __ATOMIC_RELAXED);
    return status;
}
