// The host's view of a kernel that sums rows of a few elements.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <c10/core/ScalarType.h>

template <class T, int N> void sum_rows(const T *x, float *sums, int rows, cudaStream_t stream);
