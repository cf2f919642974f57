// Operators among a caller's own CUDA work: streams, graphs and pending errors.
#include "streams.cuh"

#include <ops.h>
#include <probe.h>

#include <thread>

// Its kernels use programmatic dependent launch.
static opgen_queue *promising_queue_on(cudaStream_t stream) {
    opgen_queue *q = queue_on(stream);
    opgen_queue_promise_sync(q);
    return q;
}

// It even invites the next kernel to start early.
__global__ void fill_slowly(float *data, float value) {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    for (const long long start = clock64(); clock64() - start < 20'000'000;) {
    }
    for (int at = threadIdx.x; at < count; at += blockDim.x)
        data[at] = value;
}

static void after_a_slow_producer() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = promising_queue_on(stream);
    float *x = zeros(), *y = zeros();
    for (float value : {1.0F, 2.0F}) { // the first round also waits for the kernel to load
        fill_slowly<<<1, 256, 0, stream>>>(x, value);
        SUCCEEDS(ops_add_f32(q, x, x, y, count));
        CHECK(all_equal(y, 2 * value));
    }
}

static void a_long_chain() {
    opgen_queue *q = promising_queue_on(new_stream());
    float *one = zeros(), *x = zeros(), *y = zeros();
    SUCCEEDS(ops_fill_f32(q, one, 1, count));
    for (int step = 0; step < 5000; step++) {
        SUCCEEDS(ops_add_f32(q, x, one, y, count));
        SUCCEEDS(ops_add_f32(q, y, one, x, count));
    }
    CHECK(all_equal(x, 10000));
}

static void by_table(opgen_queue *q, const char *name, std::vector<opgen_tensor> tensors,
                     int axis = -1) {
    std::vector<opgen_arg> args;
    for (const opgen_tensor &tensor : tensors)
        args.push_back(opgen_arg_tensor(&tensor));
    opgen_options options = {};
    options.size = sizeof options;
    options.axes = axis < 0 ? nullptr : &axis;
    options.naxes = axis >= 0;
    const opgen_op *op = opgen_find(ops_library(), name);
    options.batch = int(args.size()) / opgen_op_arg_count(op);
    SUCCEEDS(opgen_call(q, op, args.data(), opgen_op_arg_count(op), &options));
}

// A chain through every kernel, which adds 2 * count + count / 10 to `total`.
struct every_variant {
    static constexpr int64_t rows = count / 10, tall[] = {rows, 10}, wide[] = {10, rows},
                             swapped[] = {1, 10}, ten[] = {10};
    float *x = zeros(), *y = zeros(), *results = zeros(12), *total = zeros(1);
    int64_t *indices = reinterpret_cast<int64_t *>(zeros(6));

    void run(opgen_queue *q) const {
        const auto tensor = [&](float *data, const int64_t *shape,
                                const int64_t *strides = nullptr) {
            return opgen_tensor_make(q, data, OPGEN_F32, shape == ten ? 1 : 2, shape, strides);
        };
        SUCCEEDS(ops_fill_f32(q, x, -1, count));
        by_table(q, "neg", {tensor(x, tall), tensor(x, tall), tensor(y, tall), tensor(y, tall)});
        by_table(q, "copy", {tensor(x, wide, swapped), tensor(y, wide)});
        by_table(q, "cumsum", {tensor(y, tall), tensor(y, tall)}, 0);
        by_table(q, "amax", {tensor(y, tall), tensor(results + 2, ten)}, 0);
        SUCCEEDS(ops_sum_f32(q, x, results, count));
        SUCCEEDS(ops_cumsum_f32(q, x, y, count));
        SUCCEEDS(ops_amax_f32(q, y, results + 1, count));
        SUCCEEDS(ops_add_at_f32(q, total, 1, indices, results, 3));
    }
    bool has_run(int times) const { return all_equal(total, float(times) * (2 * count + rows), 1); }
};

static void capture_of_the_first_call() {
    cudaStream_t stream = new_stream(), other = new_stream();
    opgen_queue *q = queue_on(stream);
    const every_variant captured, direct;
    float *large = zeros(1000 * count);
    cudaGraphExec_t graph = capture(stream, [&] { captured.run(q); });
    CHECK(captured.has_run(0));
    for (int round = 0; round < 20; round++) { // side by side, so they must not share scratch
        SUCCEEDS(cudaGraphLaunch(graph, other));
        direct.run(q);
    }
    SUCCEEDS(ops_cumsum_f32(q, large, large, 1000 * count));
    SUCCEEDS(opgen_queue_destroy(q));
    for (int replay = 0; replay < 3; replay++)
        SUCCEEDS(cudaGraphLaunch(graph, other));
    CHECK(captured.has_run(23) && direct.has_run(20));
}

// Half of each multiprocessor's threads, until the host says so. If they all asked, the bus would
// have room for nothing else.
__global__ void occupy(volatile int *flags) {
    if (threadIdx.x == 0) {
        flags[1] = 1;
        while (!flags[0])
            __nanosleep(10'000);
    }
    __syncthreads();
}

static void beside_a_kernel_that_holds_the_gpu() {
    cudaStream_t stream = new_stream(), other = new_stream();
    opgen_queue *q = promising_queue_on(stream);
    const int n = 160 * count;
    float *x = zeros(n), *total = zeros(1);
    const auto work = [&] {
        SUCCEEDS(ops_fill_f32(q, x, 1, n));
        SUCCEEDS(ops_cumsum_f32(q, x, x, n));
        SUCCEEDS(ops_amax_f32(q, x, total, n));
        SUCCEEDS(opgen_sync(q));
    };
    work(); // loading a kernel waits for the whole GPU
    SUCCEEDS(ops_fill_f32(q, total, 0, 1));
    int *flags, processors;
    SUCCEEDS(cudaMallocHost(&flags, 2 * sizeof(int)));
    SUCCEEDS(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    volatile int *shared = flags;
    shared[0] = shared[1] = 0;
    occupy<<<processors - 1, 1024, 40000, other>>>(flags);
    while (!shared[1]) {
    }
    work();
    shared[0] = 1;
    CHECK(all_equal(total, n, 1));
}

static void a_queue_for_each_thread() {
    const std::vector<every_variant> chains(8);
    std::vector<std::thread> threads;
    for (const every_variant &chain : chains)
        threads.emplace_back([&chain] {
            opgen_queue *q = promising_queue_on(new_stream());
            for (int round = 0; round < 20; round++)
                chain.run(q);
            SUCCEEDS(opgen_queue_destroy(q));
        });
    for (std::thread &thread : threads)
        thread.join();
    for (const every_variant &chain : chains)
        CHECK(chain.has_run(20));
}

static void a_uniform_is_read_at_replay() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    float *w = zeros(), *m = zeros(), *v = zeros(), *g = zeros(), *w16 = zeros(), *rate = zeros();
    SUCCEEDS(ops_fill_f16(q, g, 1, count));
    cudaGraphExec_t graph =
        capture(stream, [&] { SUCCEEDS(probe_adam_f16(q, w, m, v, g, w16, rate, 0, 0, count)); });
    for (float value : {1.0F, 4.0F}) {
        SUCCEEDS(ops_fill_f32(q, rate, value, 1));
        SUCCEEDS(cudaGraphLaunch(graph, stream));
    }
    CHECK(all_equal(w, -5));
}

// Each asks for more shared memory than CUDA gives unasked, and none may undo another's request.
static void threads_that_ask_for_shared_memory() {
    std::vector<std::thread> threads;
    int most;
    SUCCEEDS(cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    most -= 16 << 10; // which the kernel declares
    for (const int bytes : {40 << 10, most / 3, most / 3 * 2, most})
        threads.emplace_back([bytes] {
            opgen_queue *q = queue_on(new_stream());
            float *x = zeros(1);
            for (int round = 0; round < 500; round++)
                SUCCEEDS(probe_roomy_scaled_f32(q, x, 1, bytes));
            CHECK(all_equal(x, 500, 1));
        });
    for (std::thread &thread : threads)
        thread.join();
}

static void a_pending_error() {
    float *x = zeros(), *total = zeros(1);
    CHECK(cudaSetDevice(9999) == cudaErrorInvalidDevice);
    opgen_queue *q = queue_on(nullptr);
    SUCCEEDS(ops_fill_f32(q, x, 3, count));
    SUCCEEDS(ops_sum_f32(q, x, total, count));
    SUCCEEDS(probe_hosted_scaled_f32(q, total, 0, 2));
    SUCCEEDS(opgen_sync(q));
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    CHECK(all_equal(total, 6 * count, 1));
}

// Scratch and a kernel's code both need memory at their first use.
static void a_full_device() {
    float *x = zeros(), *total = zeros(1);
    opgen_queue *q = queue_on(new_stream());
    SUCCEEDS(ops_fill_f32(q, x, 3, count));
    std::vector<void *> hoard;
    for (size_t bytes = size_t(1) << 36; bytes >= 1 << 16; bytes /= 2)
        for (void *block; opgen_alloc(q, &block, bytes) == OPGEN_OK;)
            hoard.push_back(block);
    CHECK(ops_sum_f32(q, x, total, count) == OPGEN_ERROR_MEMORY);
    CHECK(strstr(opgen_last_error(), "sum: out of memory"));
    for (void *block : hoard)
        SUCCEEDS(opgen_free(q, block));
    SUCCEEDS(ops_sum_f32(q, x, total, count));
    CHECK(all_equal(total, 3 * count, 1));
}

int main(int argument_count, char **words) {
    const std::string chosen = chosen_case(argument_count, words);
    CASE(after_a_slow_producer);
    CASE(a_long_chain);
    CASE(capture_of_the_first_call);
    CASE(beside_a_kernel_that_holds_the_gpu);
    CASE(a_queue_for_each_thread);
    CASE(a_uniform_is_read_at_replay);
    CASE(threads_that_ask_for_shared_memory);
    CASE(a_pending_error);
    CASE(a_full_device);
    return 1;
}
