// Scratch memory among streams, threads and captures that come and go.
#include "streams.cuh"

#include <ops.h>

#include <thread>

constexpr int many = 1 << 22; // enough for every fold to need scratch

__global__ void wait_for(volatile int *flag) {
    while (!*flag) {
    }
}

// Holds back the streams that wait for it, and lets them all go at once.
struct gate {
    int *flag;
    cudaEvent_t opened;

    gate() {
        SUCCEEDS(cudaMallocHost(&flag, sizeof *flag));
        SUCCEEDS(cudaEventCreateWithFlags(&opened, cudaEventDisableTiming));
    }
    void close() const {
        *flag = 0;
        cudaStream_t stream = new_stream();
        wait_for<<<1, 1, 0, stream>>>(flag);
        SUCCEEDS(cudaEventRecord(opened, stream));
    }
    void hold(cudaStream_t stream) const { SUCCEEDS(cudaStreamWaitEvent(stream, opened)); }
    void open() const { *static_cast<volatile int *>(flag) = 1; }
};

// Each round adds `many` to two totals: by a sum, and by the end of a scan.
struct folds {
    float *ones = zeros(many), *running = zeros(many), *results = zeros(2), *totals = zeros(2);

    explicit folds(opgen_queue *q) {
        SUCCEEDS(ops_fill_f32(q, ones, 1, many));
        run(q, 1); // loading a kernel waits for the whole GPU
        SUCCEEDS(ops_fill_f32(q, totals, 0, 2));
        SUCCEEDS(opgen_sync(q));
    }
    void run(opgen_queue *q, int rounds) const {
        for (int round = 0; round < rounds; round++) {
            SUCCEEDS(ops_sum_f32(q, ones, results, many));
            SUCCEEDS(ops_cumsum_f32(q, ones, running, many));
            SUCCEEDS(ops_amax_f32(q, running, results + 1, many));
            SUCCEEDS(ops_add_f32(q, results, totals, totals, 2));
        }
    }
    bool has_run(int rounds) const { return all_equal(totals, float(rounds) * many, 2); }
};

static void use_and_drop_streams(opgen_queue *q, int streams) {
    const folds work(q);
    for (int at = 0; at < streams; at++) {
        cudaStream_t stream = new_stream();
        SUCCEEDS(opgen_queue_set_stream(q, stream));
        work.run(q, 1);
        SUCCEEDS(opgen_sync(q));
        SUCCEEDS(cudaStreamDestroy(stream));
    }
    SUCCEEDS(opgen_queue_set_stream(q, nullptr));
    CHECK(work.has_run(streams));
}

// CUDA gives each new stream the handle of the last, whose kernels have yet to run.
static void drop_streams_that_wait(opgen_queue *q) {
    const folds works[] = {folds(q), folds(q), folds(q), folds(q)};
    const gate start;
    start.close();
    for (const folds &work : works) {
        cudaStream_t stream = new_stream();
        start.hold(stream);
        SUCCEEDS(opgen_queue_set_stream(q, stream));
        work.run(q, 20);
        SUCCEEDS(cudaStreamDestroy(stream));
    }
    start.open();
    for (const folds &work : works)
        CHECK(work.has_run(20));
    SUCCEEDS(opgen_queue_destroy(q));
}

static void streams_dropped_while_they_wait() {
    drop_streams_that_wait(queue_on(nullptr));
}

static void the_same_after_many_other_streams() {
    opgen_queue *q = queue_on(nullptr);
    use_and_drop_streams(q, 300);
    drop_streams_that_wait(q);
}

static void the_per_thread_stream_of_threads_that_end() {
    opgen_queue *q = queue_on(cudaStreamPerThread);
    const folds works[] = {folds(q), folds(q), folds(q)};
    const gate start;
    start.close();
    for (const folds &work : works)
        std::thread([&] {
            start.hold(cudaStreamPerThread);
            work.run(q, 50);
        }).join();
    start.open();
    for (const folds &work : works)
        CHECK(work.has_run(50));
}

static void a_capture_after_many_other_streams() {
    opgen_queue *q = queue_on(nullptr);
    const folds captured(q), direct(q);
    use_and_drop_streams(q, 300);
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaGraphExec_t graph = capture(stream, [&] {
        SUCCEEDS(opgen_queue_set_stream(q, other)); // new too, and not part of the capture
        direct.run(q, 1);
        SUCCEEDS(opgen_queue_set_stream(q, stream));
        captured.run(q, 1);
    });
    for (int replay = 0; replay < 3; replay++)
        SUCCEEDS(cudaGraphLaunch(graph, stream));
    CHECK(captured.has_run(3) && direct.has_run(1));
}

static size_t free_bytes() {
    size_t bytes, total;
    SUCCEEDS(cudaMemGetInfo(&bytes, &total));
    return bytes;
}

static void memory_stays_flat_as_streams_come_and_go() {
    opgen_queue *q = queue_on(nullptr);
    use_and_drop_streams(q, 100);
    const size_t before = free_bytes();
    use_and_drop_streams(q, 1000);
    CHECK(free_bytes() + (100 << 20) > before);
}

#if CUDART_VERSION >= 13000

// Captures the calls as the body of an `if` that holds. Returns NULL if CUDA or a call refuses.
template <class Calls> static cudaGraphExec_t conditionally(cudaStream_t stream, Calls calls) {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphNodeParams branch = {};
    branch.type = cudaGraphNodeTypeConditional;
    branch.conditional.type = cudaGraphCondTypeIf;
    branch.conditional.size = 1;
    SUCCEEDS(cudaGraphCreate(&graph, 0));
    SUCCEEDS(cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph, 1,
                                              cudaGraphCondAssignDefault));
    SUCCEEDS(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
    cudaGraph_t body = branch.conditional.phGraph_out[0];
    SUCCEEDS(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                           cudaStreamCaptureModeGlobal));
    const bool called = calls() == OPGEN_OK;
    const bool ended = cudaStreamEndCapture(stream, &body) == cudaSuccess;
    cudaGraphExec_t executable;
    return called && ended && cudaGraphInstantiate(&executable, graph) == cudaSuccess ? executable
                                                                                      : nullptr;
}

// As the manual says: what needs no scratch runs there, and CUDA refuses the rest.
static void the_body_of_a_conditional_node() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    const folds work(q);
    cudaGraphExec_t small = conditionally(stream, [&] {
        SUCCEEDS(ops_add_f32(q, work.ones, work.ones, work.running, many));
        return ops_sum_f32(q, work.running, work.results, 1000);
    });
    CHECK(small && cudaGraphLaunch(small, stream) == cudaSuccess);
    CHECK(all_equal(work.results, 2000, 1));
    CHECK(!conditionally(stream, [&] { return ops_sum_f32(q, work.ones, work.results, many); }));
    work.run(q, 1);
    CHECK(work.has_run(1));
}

#else

static void the_body_of_a_conditional_node() {
    puts("this case is written for CUDA 13");
    exit(77);
}

#endif

int main(int argument_count, char **words) {
    const std::string chosen = chosen_case(argument_count, words);
    CASE(streams_dropped_while_they_wait);
    CASE(the_same_after_many_other_streams);
    CASE(the_per_thread_stream_of_threads_that_end);
    CASE(a_capture_after_many_other_streams);
    CASE(memory_stays_flat_as_streams_come_and_go);
    CASE(the_body_of_a_conditional_node);
    return 1;
}
