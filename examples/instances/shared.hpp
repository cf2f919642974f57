// What these examples share. Unlike the others, they use the CUDA runtime and no queue.
#pragma once

#include "../expect.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

// Memory that both sides can use. With no GPU, it skips the example.
template <class T> struct shared_array {
    T *data = nullptr;

    explicit shared_array(const std::vector<T> &values) {
        if (const cudaError_t error = cudaMallocManaged(&data, values.size() * sizeof(T)))
            skip(cudaGetErrorString(error));
        std::copy(values.begin(), values.end(), data);
    }
    shared_array(const shared_array &) = delete;
    ~shared_array() { cudaFree(data); }

    bool holds(const std::vector<T> &wanted) const {
        return cudaDeviceSynchronize() == cudaSuccess &&
               std::equal(wanted.begin(), wanted.end(), data);
    }
};
