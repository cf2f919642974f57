// What the GPU benchmarks share: a queue, random arrays, a check of results, and timing.
#pragma once

#include <ops.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/version.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <functional>
#include <string>
#include <vector>

namespace bench {

inline cudaStream_t stream;
inline opgen_queue *queue;
inline void *scratch; // for CUB
inline size_t scratch_bytes = 256 << 20;

[[noreturn]] inline void stop(const std::string &cause) {
    fprintf(stderr, "benchmark failed: %s\n", cause.c_str());
    exit(1);
}

inline void must(cudaError_t error) {
    if (error != cudaSuccess)
        stop(cudaGetErrorString(error));
}

inline void must(opgen_status status) {
    if (status != OPGEN_OK)
        stop(opgen_last_error());
}

// Ends the program where there is no GPU.
inline void start(const char *title) {
    if (cudaStreamCreate(&stream) != cudaSuccess) {
        printf("\n%s: skipped, for there is no GPU\n", title);
        exit(0);
    }
    must(opgen_queue_create(&queue, OPGEN_CUDA, 0, stream));
    opgen_queue_promise_sync(queue);
    must(cudaMalloc(&scratch, scratch_bytes));
    printf("\n%s, on %s\n", title, opgen_queue_device_name(queue));
}

template <class F> __global__ void for_each_kernel(int64_t n, F f) {
    for (int64_t at = blockIdx.x * 256 + threadIdx.x; at < n; at += gridDim.x * 256)
        f(at);
}

template <class F> void for_each(int64_t n, F f) {
    for_each_kernel<<<2048, 256, 0, stream>>>(n, f);
    must(cudaGetLastError());
}

// In [0, 1), from the SplitMix64 hash.
__device__ inline double random_at(uint64_t at, uint64_t seed) {
    uint64_t z = at + seed * 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return double((z ^ z >> 31) >> 11) * 0x1p-53;
}

template <class T> void fill_randomly(T *data, int64_t n, double low, double high) {
    static uint64_t calls;
    const uint64_t seed = ++calls;
    for_each(
        n, [=] __device__(int64_t at) { data[at] = T(low + (high - low) * random_at(at, seed)); });
}

template <class T> struct array {
    T *data;

    explicit array(int64_t n, double low = 0, double high = 1) {
        must(cudaMalloc(&data, n * sizeof(T)));
        fill_randomly(data, n, low, high);
    }
    array(const array &) = delete;
    ~array() { cudaFree(data); }
    operator T *() const { return data; }
};

inline void copy(void *to, const void *from, size_t bytes) {
    must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

// NaN is never close. The tolerance is relative, and absolute below 1.
template <class T>
void require_close(const std::string &name, const T *ours, const T *theirs, int64_t n,
                   double tolerance) {
    const array<unsigned> counter(1, 0, 0);
    unsigned *wrong = counter;
    for_each(n, [=] __device__(int64_t at) {
        const double a = double(ours[at]), b = double(theirs[at]);
        if (!(fabs(a - b) <= tolerance * fmax(1.0, fabs(b))))
            *wrong = 1;
    });
    unsigned any_wrong;
    must(opgen_copy(queue, &any_wrong, wrong, sizeof any_wrong));
    if (any_wrong)
        stop(name + " differs from its peer at " + std::to_string(n) + " elements");
}

// One call. Its argument counts up, so that it can move on to data that no cache holds.
using contender = std::function<void(int)>;

// Above this, the time is the kernel's alone: the GPU waits until the host has queued every call.
constexpr int64_t largest_small = 1 << 20;

inline void wait_for_host(int calls) {
    constexpr long long cycles_a_call = 40000; // 20 microseconds
    for_each(1, [cycles = cycles_a_call * (calls + 5)] __device__(int64_t) {
        for (const long long start = clock64(); clock64() - start < cycles;) {
        }
    });
}

inline double time_once(const contender &call, int calls, int64_t n) {
    static cudaEvent_t begin, end;
    static int serial;
    if (!begin) {
        must(cudaEventCreate(&begin));
        must(cudaEventCreate(&end));
    }
    if (n > largest_small)
        wait_for_host(calls);
    call(serial++); // so that the GPU is busy, and the clock starts on work and not on its launch
    must(cudaEventRecord(begin, stream));
    for (int count = 0; count < calls; count++)
        call(serial++);
    must(cudaEventRecord(end, stream));
    must(cudaEventSynchronize(end));
    float milliseconds;
    must(cudaEventElapsedTime(&milliseconds, begin, end));
    return milliseconds * 1e3 / calls;
}

// Microseconds a call, back to back on the stream: medians of rounds in which all take turns.
inline std::vector<double> race(int64_t n, const std::vector<contender> &contenders) {
    constexpr int rounds = 9;
    constexpr double round_microseconds = 2000;
    std::vector<int> calls;
    for (const contender &call : contenders)
        calls.push_back(std::clamp(int(round_microseconds / time_once(call, 2, n)), 3,
                                   n > largest_small ? 100 : 400));
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = 0; round < rounds; round++)
        for (size_t who = 0; who < contenders.size(); who++)
            times[who].push_back(time_once(contenders[who], calls[who], n));
    std::vector<double> medians;
    for (std::vector<double> &own : times) {
        std::sort(own.begin(), own.end());
        medians.push_back(own[rounds / 2]);
    }
    return medians;
}

constexpr int64_t largest = int64_t(1) << 28;

// Where call number `serial` finds its n elements, in an array of `largest`. Small calls reuse
// theirs, since they measure the launch. Large ones move on, or they would measure the cache.
inline int64_t offset(int serial, int64_t n) {
    return n <= largest_small ? 0 : serial % (largest / n) * n;
}

// A device copy that moves as many bytes, read and written, as a case does.
inline contender copy_of(int64_t bytes) {
    constexpr int64_t pool = int64_t(1) << 32;
    static const array<char> from(pool), to(pool);
    return [half = bytes / 2](int serial) {
        const int64_t at = half <= (1 << 24) ? 0 : serial % (pool / half) * half;
        copy(to.data + at, from.data + at, half);
    };
}

// What a row must reach: a multiple of its peer's speed, or a share of the copy's. Zero is neither.
struct target {
    double over_peer = 0, of_copy = 0;
};

struct peer {
    const char *name = nullptr; // NULL where there is none in C++
    contender call = {};
};

// A line of JSON for bench/scoreboard, if that is who runs this.
inline void record(const std::string &name, int64_t n, double time, double of_copy,
                   const char *peer_name, double over_peer) {
    const char *path = getenv("OPGEN_BENCH_ROWS");
    FILE *file = path ? fopen(path, "a") : nullptr;
    if (!file)
        return;
    fprintf(file, R"({"case": "%s", "n": %lld, "microseconds": %g, "of_copy": %g)", name.c_str(),
            (long long)n, time, of_copy);
    if (peer_name)
        fprintf(file, R"(, "speedups": {"%s": %g})", peer_name, over_peer);
    fprintf(file, ", \"cub_version\": %d}\n", CUB_VERSION);
    fclose(file);
}

inline void print_heading() {
    printf("%-34s %5s %10s %8s %8s %-8s %s\n", "case", "size", "opgen us", "of copy", "vs peer", "",
           "target");
}

inline void report(const std::string &name, int64_t n, int64_t bytes, target goal,
                   const contender &ours, const peer &other = {}) {
    std::vector<contender> contenders = {ours, copy_of(bytes)};
    if (other.name)
        contenders.push_back(other.call);
    const std::vector<double> times = race(n, contenders);
    const double of_copy = times[1] / times[0], over_peer = times.back() / times[0];
    record(name, n, times[0], of_copy, other.name, over_peer);
    printf("%-34s 2^%-3d %10.2f %7.1f%%", name.c_str(), int(log2(n) + 0.5), times[0],
           100 * of_copy);
    other.name ? printf(" %7.2fx %-8s", over_peer, other.name) : printf("%18s", "");
    if (goal.over_peer)
        printf(" %.2fx %s", goal.over_peer, over_peer >= goal.over_peer ? "met" : "MISSED");
    if (goal.of_copy)
        printf(" %.0f%% %s", 100 * goal.of_copy, of_copy >= goal.of_copy ? "met" : "MISSED");
    printf("\n");
    fflush(stdout);
}

} // namespace bench
