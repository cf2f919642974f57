// CUB's top-k and sorts for Python, each in its quickest form: with 32-bit positions, and a top-k
// that is neither sorted nor deterministic. With no `storage`, each sets the bytes that it needs.
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#include <cuda_bf16.h>

struct Call {
    void *storage;
    size_t bytes;
    void *x, *y;
    int *positions, *k; // the first numbers the elements of each row
    int rows, n, count, is_bf16;
    cudaStream_t stream;
};

static auto quickest(cudaStream_t stream) {
    namespace execution = cuda::execution;
    return cuda::std::execution::env{cuda::stream_ref{stream},
                                     execution::require(execution::determinism::not_guaranteed,
                                                        execution::tie_break::unspecified,
                                                        execution::output_ordering::unsorted)};
}

template <class X> static auto rows_of(void *first, int length) {
    return cuda::make_strided_iterator(cuda::make_counting_iterator(static_cast<X *>(first)),
                                       length);
}

template <class X, int N, int K> static cudaError_t top_of_rows(Call &call) {
    return cub::DeviceBatchedTopK::MaxPairs(
        call.storage, call.bytes, rows_of<X>(call.x, N), rows_of<X>(call.y, K),
        cuda::make_constant_iterator(cuda::make_counting_iterator(0)), rows_of<int>(call.k, K),
        cuda::args::constant<N>{}, cuda::args::constant<K>{}, call.rows, quickest(call.stream));
}

// A batch is compiled for its lengths, which must so be among these.
extern "C" int top(Call *call) {
    if (call->rows == 1)
        return cub::DeviceTopK::MaxPairs(call->storage, call->bytes, static_cast<float *>(call->x),
                                         static_cast<float *>(call->y),
                                         cuda::make_counting_iterator(0), call->k, call->n,
                                         call->count, quickest(call->stream));
    if (call->is_bf16 && call->n == 4096 && call->count == 32)
        return top_of_rows<__nv_bfloat16, 4096, 32>(*call);
    if (!call->is_bf16 && call->n == 50000 && call->count == 10)
        return top_of_rows<float, 50000, 10>(*call);
    if (!call->is_bf16 && call->n == 131072 && call->count == 2048)
        return top_of_rows<float, 131072, 2048>(*call);
    return cudaErrorNotSupported;
}

extern "C" int sort(Call *call) {
    const auto *x = static_cast<const float *>(call->x);
    auto *y = static_cast<float *>(call->y);
    if (call->rows == 1)
        return cub::DeviceRadixSort::SortPairs(call->storage, call->bytes, x, y, call->positions,
                                               call->k, call->n, 0, 32, call->stream);
    const auto starts = cuda::make_strided_iterator(cuda::make_counting_iterator(0), call->n);
    return cub::DeviceSegmentedRadixSort::SortPairs(
        call->storage, call->bytes, x, y, call->positions, call->k, call->rows * call->n,
        call->rows, starts, starts + 1, 0, 32, call->stream);
}
