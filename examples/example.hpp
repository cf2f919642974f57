// What the C++ and CUDA examples share: a GPU queue, arrays on it, and checks.
#pragma once

#include "expect.hpp"

#include <opgen.h>

#include <vector>

inline void must(opgen_status status) {
    if (status != OPGEN_OK) {
        fprintf(stderr, "%s\n", opgen_last_error());
        exit(1);
    }
}

// On the default stream. With no GPU, it skips the example.
inline opgen_queue *gpu() {
    static opgen_queue *queue;
    if (!queue && opgen_queue_create(&queue, OPGEN_CUDA, 0, nullptr) != OPGEN_OK)
        skip(opgen_last_error());
    opgen_queue_specialize(queue, true); // for a library whose kernels are compiled on demand
    return queue;
}

template <class T> struct gpu_array {
    T *data = nullptr;
    int size;

    explicit gpu_array(const std::vector<T> &values) : size(int(values.size())) {
        must(opgen_alloc(gpu(), reinterpret_cast<void **>(&data), size * sizeof(T)));
        must(opgen_copy(gpu(), data, values.data(), size * sizeof(T)));
    }
    gpu_array(const gpu_array &) = delete;
    ~gpu_array() { opgen_free(gpu(), data); }

    bool holds(const std::vector<T> &wanted) const {
        std::vector<T> values(size);
        must(opgen_copy(gpu(), values.data(), data, size * sizeof(T)));
        return values == wanted;
    }
};
