#include "xla.h"

#include "arguments.h"
#include "queues.h"
#include "xla_abi.h"

#include <stdlib.h>
#include <string.h>

typedef struct Offer {
    const struct Offer *next;
    int64_t key;
    const opgen_op *op;
} Offer;

static const Offer *offers; // it only grows, so XLA's threads need no lock to read it

static const opgen_op *offered(int64_t key) {
    const Offer *offer = __atomic_load_n(&offers, __ATOMIC_ACQUIRE);
    while (offer && offer->key != key)
        offer = offer->next;
    return offer ? offer->op : NULL;
}

PyObject *offer_to_xla(PyObject *module, PyObject *arguments) {
    (void)module;
    long long key;
    PyObject *address;
    if (!PyArg_ParseTuple(arguments, "LO", &key, &address))
        return NULL;
    Offer *offer = malloc(sizeof *offer);
    if (!offer)
        return PyErr_NoMemory();
    *offer = (Offer){offers, key, PyLong_AsVoidPtr(address)};
    __atomic_store_n(&offers, offer, __ATOMIC_RELEASE);
    Py_RETURN_NONE;
}

typedef struct {
    const opgen_op *op;
    opgen_options options;
    int axes[OPGEN_MAX_RANK];
    opgen_arg args[OPGEN_MAX_ARGS];
    opgen_tensor tensors[OPGEN_MAX_ARGS];
    opgen_c128 numbers[OPGEN_MAX_ARGS];
} XlaCall;

// A call's one attribute holds its operator's key, its type and its n; the number of axes or -1,
// and those; and for each argument its kind, its value or type, and its operand or ~ its result.
// A complex scalar has its two parts there.
static opgen_status read_call(const XlaFrame *frame, const opgen_queue *queue, XlaCall *call) {
    const int64_t *word = frame->attributes.items[0]->words;
    call->op = offered(word[0]);
    if (!call->op)
        return opgen_fail(OPGEN_ERROR_VALUE, "opgen: this process has not traced the operator");
    call->options = OPGEN_OPTIONS(.type = word[1], .n = word[2]);
    call->options.axes = word[3] < 0 ? NULL : call->axes;
    if (word[3] > OPGEN_MAX_RANK)
        return opgen_fail(OPGEN_ERROR_VALUE, "%s: it is given too many axes", call->op->name);
    for (; call->options.naxes < word[3]; call->options.naxes++)
        call->axes[call->options.naxes] = (int)word[4 + call->options.naxes];
    word += 4 + call->options.naxes;
    for (int arg = 0; arg < call->op->arg_count; arg++, word += 3) {
        call->args[arg] = (opgen_arg){word[0], {.integer = word[1]}};
        if (word[0] == OPGEN_ARG_COMPLEX) {
            memcpy(&call->numbers[arg], word + 1, sizeof(opgen_c128));
            call->args[arg] = opgen_arg_complex(&call->numbers[arg]);
        }
        if (word[0] != OPGEN_ARG_TENSOR)
            continue;
        const XlaBuffer *buffer =
            word[2] < 0 ? frame->results.items[~word[2]] : frame->operands.items[word[2]];
        call->tensors[arg] =
            opgen_tensor_make(queue, buffer->data, word[1], (int)buffer->rank, buffer->shape, NULL);
        call->args[arg] = opgen_arg_tensor(&call->tensors[arg]);
    }
    return OPGEN_OK;
}

static opgen_status call_on(const Lease *lease, const XlaFrame *frame) {
    XlaCall call;
    opgen_status status = read_call(frame, lease->queue, &call);
    return status == OPGEN_OK
               ? opgen_call(lease->queue, call.op, call.args, call.op->arg_count, &call.options)
               : status;
}

static void *run_on(const XlaFrame *frame, opgen_backend backend, int device, void *stream) {
    Lease *lease;
    opgen_status status = borrow_queue(backend, device, stream, false, &lease);
    if (status == OPGEN_OK)
        status = call_on(lease, frame);
    if (lease)
        give_back_queue(lease);
    XlaFailure failure = {{sizeof failure, NULL}, opgen_last_error(), XLA_INVALID_ARGUMENT};
    return status == OPGEN_OK ? NULL : frame->functions->new_error(&failure);
}

// XLA asks as it registers a handler.
static bool tells_its_version(const XlaFrame *frame) {
    const XlaExtension *asked = frame->head.extension;
    if (!asked || asked->type != XLA_ASKS_FOR_METADATA)
        return false;
    asked->metadata->version = (XlaVersion){{sizeof(XlaVersion), NULL}, XLA_MAJOR, XLA_MINOR};
    asked->metadata->traits = 0;
    return true;
}

static void *on_the_cpu(XlaFrame *frame) {
    return tells_its_version(frame) ? NULL : run_on(frame, OPGEN_CPU, 0, NULL);
}

static void *on_a_gpu(XlaFrame *frame) {
    if (tells_its_version(frame))
        return NULL;
    XlaQuestion stream = {{sizeof stream, NULL}, frame->context, {NULL}}, device = stream;
    void *error = frame->functions->get_stream(&stream);
    error = error ? error : frame->functions->get_device(&device);
    return error ? error : run_on(frame, OPGEN_CUDA, device.answer.device, stream.answer.stream);
}

PyObject *xla_handlers(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return Py_BuildValue("NN", PyCapsule_New((void *)on_the_cpu, NULL, NULL),
                         PyCapsule_New((void *)on_a_gpu, NULL, NULL));
}
