// All pairs of rows, through shared memory. An ordinary template, which knows nothing of opgen.
#pragma once

constexpr int pairwise_tile = 128, pairwise_side = 16; // results and threads along a block's side
constexpr int pairwise_each = pairwise_tile / pairwise_side;
constexpr int pairwise_threads = pairwise_side * pairwise_side;

template <class T> using pairwise_slab = T[pairwise_side][pairwise_tile + 4];

// A thread's rows, and its columns, lie in runs of four, each of which is one load from the slab.
__device__ inline int pairwise_place(int thread, int own) {
    return (own / 4 * pairwise_side + thread) * 4 + own % 4;
}

// Columns k onwards of the tile's rows, transposed.
template <class T>
__device__ void stage_slab(pairwise_slab<T> &slab, const T *matrix, int first_row, int rows, int k,
                           int depth) {
    const int column = threadIdx.x, last_row = rows - 1 - first_row;
    const T *from = matrix + size_t(first_row) * depth + k + min(column, depth - 1 - k);
#pragma unroll
    for (int own = 0; own < pairwise_each; own++) {
        const int row = own * pairwise_side + threadIdx.y;
        slab[column][row] = from[size_t(min(row, last_row)) * depth]; // past an edge, the edge
    }
}

template <class T> using pairwise_sums = T[pairwise_each][pairwise_each];

template <class T, class F>
__device__ void add_terms(pairwise_sums<T> &own, const T *xs, const T *ys, F f) {
#pragma unroll
    for (int r = 0; r < pairwise_each; r++)
#pragma unroll
        for (int c = 0; c < pairwise_each; c++)
            own[r][c] += f(xs[pairwise_place(threadIdx.y, r)], ys[pairwise_place(threadIdx.x, c)]);
}

// Four results, of which the row has room for `room`.
template <class T> __device__ void store_run(T *to, const T *from, int room) {
    struct alignas(16) run {
        T values[4];
    };
    if (room >= 4 && size_t(to) % alignof(run) == 0) {
        *reinterpret_cast<run *>(to) = {{from[0], from[1], from[2], from[3]}};
        return;
    }
#pragma unroll
    for (int at = 0; at < 4; at++)
        if (at < room)
            to[at] = from[at];
}

template <class T, class F>
__global__ void __launch_bounds__(pairwise_threads, sizeof(T) > 4 ? 1 : 2)
    pairwise(const T *x, const T *y, T *sums, int rows, int columns, int depth, F f) {
    __shared__ __align__(16) pairwise_slab<T> xs, ys;
    const int first_row = blockIdx.y * pairwise_tile, first_column = blockIdx.x * pairwise_tile;
    pairwise_sums<T> own = {};
    for (int k = 0; k < depth; k += pairwise_side) {
        stage_slab(xs, x, first_row, rows, k, depth);
        stage_slab(ys, y, first_column, columns, k, depth);
        __syncthreads();
        if (depth - k >= pairwise_side) {
#pragma unroll
            for (int step = 0; step < pairwise_side; step++)
                add_terms(own, xs[step], ys[step], f);
        } else {
#pragma unroll 1
            for (int step = 0; step < depth - k; step++)
                add_terms(own, xs[step], ys[step], f);
        }
        __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < pairwise_each; r++)
#pragma unroll
        for (int c = 0; c < pairwise_each; c += 4) {
            const int row = first_row + pairwise_place(threadIdx.y, r);
            const int column = first_column + pairwise_place(threadIdx.x, c);
            if (row < rows)
                store_run(sums + size_t(row) * columns + column, own[r] + c, columns - column);
        }
}
