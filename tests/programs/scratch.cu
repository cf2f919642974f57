// Scratch memory among streams, threads and captures that come and go.
#include "streams.cuh"

#include <ops.h>
#include <probe.h>

#include <map>
#include <thread>

constexpr int many = 1 << 22; // enough for every fold to need scratch
constexpr int rounds = 10;

// It gives up after about a tenth of a second, since some of CUDA's calls wait for the whole GPU.
__global__ void wait_for(volatile int *flag) {
    for (const long long start = clock64(); !*flag && clock64() - start < 200'000'000;) {
    }
}

// Holds back the streams that wait for it, and lets them all go at once.
struct gate {
    int *flag;
    cudaEvent_t opened;
    cudaStream_t stream = new_stream();

    gate() {
        SUCCEEDS(cudaMallocHost(&flag, sizeof *flag));
        SUCCEEDS(cudaEventCreateWithFlags(&opened, cudaEventDisableTiming));
    }
    void close() const {
        *flag = 0;
        wait_for<<<1, 1, 0, stream>>>(flag);
        SUCCEEDS(cudaEventRecord(opened, stream));
    }
    void hold(cudaStream_t other) const { SUCCEEDS(cudaStreamWaitEvent(other, opened)); }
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
    void run(opgen_queue *q, int times) const {
        for (int round = 0; round < times; round++) {
            SUCCEEDS(ops_sum_f32(q, ones, results, many));
            SUCCEEDS(ops_cumsum_f32(q, ones, running, many));
            SUCCEEDS(ops_amax_f32(q, running, results + 1, many));
            SUCCEEDS(ops_add_f32(q, results, totals, totals, 2));
        }
    }
    bool has_run(int times) const { return all_equal(totals, float(times) * many, 2); }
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

// Calls `queue_folds` for each of several chains that wait at a gate, and then lets them all go.
// It takes many turns for a fault in the driver to show.
template <class Queue> static void side_by_side(opgen_queue *q, Queue queue_folds) {
    const folds works[] = {folds(q), folds(q), folds(q), folds(q)};
    const gate start;
    for (int turn = 1; turn <= 30; turn++) {
        start.close();
        for (const folds &work : works)
            queue_folds(work, start);
        start.open();
        for (const folds &work : works)
            CHECK(work.has_run(turn * rounds));
    }
}

// CUDA gives each new stream the handle of the last, whose kernels have yet to run.
template <class Calls> static void on_a_dropped_stream(const gate &start, Calls calls) {
    cudaStream_t stream = new_stream();
    start.hold(stream);
    calls(stream);
    SUCCEEDS(cudaStreamDestroy(stream));
}

static void one_queue_and_streams_dropped_while_they_wait() {
    opgen_queue *q = queue_on(nullptr);
    side_by_side(q, [&](const folds &work, const gate &start) {
        on_a_dropped_stream(start, [&](cudaStream_t stream) {
            SUCCEEDS(opgen_queue_set_stream(q, stream));
            work.run(q, rounds);
        });
    });
    SUCCEEDS(opgen_queue_destroy(q));
}

static void a_queue_for_each_stream_dropped_while_it_waits() {
    side_by_side(queue_on(nullptr), [&](const folds &work, const gate &start) {
        on_a_dropped_stream(start,
                            [&](cudaStream_t stream) { work.run(queue_on(stream), rounds); });
    });
}

static void the_per_thread_stream_of_threads_that_end() {
    opgen_queue *q = queue_on(cudaStreamPerThread);
    side_by_side(q, [&](const folds &work, const gate &start) {
        std::thread([&] {
            start.hold(cudaStreamPerThread);
            work.run(q, rounds);
        }).join();
    });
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

// A ROW of each way to meet: within a cluster, in rounds, and in the partial rows of a column.
struct rows {
    static constexpr int lengths[] = {1 << 16, many};
    float *x = zeros(many), *y[2] = {zeros(many), zeros(many)}, *means = zeros(many);
    float *brain_floats = zeros(many), *sums = zeros(512);

    void run(opgen_queue *q) const {
        for (int at = 0; at < 2; at++)
            SUCCEEDS(ops_softmax_f32(q, x, y[at], many / lengths[at], lengths[at]));
        SUCCEEDS(ops_fill_bf16(q, brain_floats, 3, many));
        SUCCEEDS(ops_fill_f32(q, sums, 1, 512));
        SUCCEEDS(
            probe_moments_bf16(q, brain_floats, means, means + many / 2, sums, many / 1024, 1024));
    }
    bool has_run() const {
        return all_equal(y[0], 1.0f / lengths[0], many) && all_equal(y[1], 1.0f / many, many) &&
               all_equal(means, 3, many / 1024) && all_equal(sums, 0, 512);
    }
};

static void rows_in_a_graph_that_outlives_their_queue() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    const rows work;
    cudaGraphExec_t graph = capture(stream, [&] { work.run(q); });
    SUCCEEDS(opgen_queue_destroy(q));
    for (int replay = 0; replay < 3; replay++)
        SUCCEEDS(cudaGraphLaunch(graph, new_stream()));
    CHECK(work.has_run());
}

static void memory_stays_flat_as_rows_repeat() {
    opgen_queue *q = queue_on(new_stream());
    const rows work;
    work.run(q);
    CHECK(work.has_run());
    const size_t before = free_bytes();
    for (int round = 0; round < 1000; round++)
        work.run(q);
    CHECK(free_bytes() >= before);
    CHECK(work.has_run());
}

static void memory_stays_flat_as_graphs_come_and_go() {
    cudaStream_t stream = new_stream();
    opgen_queue *q = queue_on(stream);
    const folds work(q);
    size_t before = 0;
    for (int round = 0; round < 500; round++) {
        before = round == 100 ? free_bytes() : before;
        cudaGraphExec_t graph = capture(stream, [&] { work.run(q, 1); });
        SUCCEEDS(cudaGraphLaunch(graph, stream));
        SUCCEEDS(cudaGraphExecDestroy(graph));
        SUCCEEDS(opgen_sync(q));
    }
    CHECK(free_bytes() + (50 << 20) > before);
    CHECK(work.has_run(500));
}

// Were their scratch taken for spare, each would have the same, and they would spoil it.
template <class Capture> static void graphs_keep_their_scratch(Capture graph_of) {
    cudaStream_t capturing = new_stream();
    opgen_queue *q = queue_on(capturing);
    std::map<const folds *, cudaGraphExec_t> graphs;
    side_by_side(q, [&](const folds &work, const gate &start) {
        if (!graphs[&work])
            graphs[&work] = graph_of(capturing, [&] { work.run(q, rounds); });
        on_a_dropped_stream(
            start, [&](cudaStream_t stream) { SUCCEEDS(cudaGraphLaunch(graphs[&work], stream)); });
    });
}

static void graphs_on_streams_dropped_while_they_wait() {
    graphs_keep_their_scratch(
        [](cudaStream_t stream, auto calls) { return capture(stream, calls); });
}

static void graphs_within_others() {
    graphs_keep_their_scratch([](cudaStream_t stream, auto calls) {
        cudaGraph_t inner, outer;
        cudaGraphNode_t node;
        SUCCEEDS(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        calls();
        SUCCEEDS(cudaStreamEndCapture(stream, &inner));
        SUCCEEDS(cudaGraphCreate(&outer, 0));
        SUCCEEDS(cudaGraphAddChildGraphNode(&node, outer, nullptr, 0, inner));
        SUCCEEDS(cudaGraphDestroy(inner));
        return instantiate_and_destroy(outer);
    });
}

#if CUDART_VERSION >= 13000

// Captures the calls as the body of an `if` that holds.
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
    calls();
    SUCCEEDS(cudaStreamEndCapture(stream, &body));
    return instantiate_and_destroy(graph);
}

static void the_body_of_a_conditional_node() {
    graphs_keep_their_scratch(
        [](cudaStream_t stream, auto calls) { return conditionally(stream, calls); });
}

#else

static void the_body_of_a_conditional_node() {
    puts("this case is written for CUDA 13");
    exit(77);
}

#endif

int main(int argument_count, char **words) {
    const std::string chosen = chosen_case(argument_count, words);
    CASE(one_queue_and_streams_dropped_while_they_wait);
    CASE(a_queue_for_each_stream_dropped_while_it_waits);
    CASE(graphs_on_streams_dropped_while_they_wait);
    CASE(the_per_thread_stream_of_threads_that_end);
    CASE(a_capture_after_many_other_streams);
    CASE(memory_stays_flat_as_streams_come_and_go);
    CASE(rows_in_a_graph_that_outlives_their_queue);
    CASE(memory_stays_flat_as_rows_repeat);
    CASE(memory_stays_flat_as_graphs_come_and_go);
    CASE(graphs_within_others);
    CASE(the_body_of_a_conditional_node);
    return 1;
}
