// All pairs of rows, through shared memory. An ordinary template, which knows nothing of opgen.
#pragma once

constexpr int pairwise_tile = 64, pairwise_side = 16; // results and threads along a block's side
constexpr int pairwise_each = pairwise_tile / pairwise_side;

template <class T> using pairwise_slab = T[pairwise_side][pairwise_tile + 1];

// Columns k onwards of the tile's rows, transposed.
template <class T>
__device__ void stage_slab(pairwise_slab<T> &slab, const T *matrix, int first_row, int rows, int k,
                           int depth) {
    for (int row = threadIdx.y; row < pairwise_tile; row += pairwise_side)
        if (row < rows - first_row && int(threadIdx.x) < depth - k)
            slab[threadIdx.x][row] = matrix[size_t(first_row + row) * depth + k + threadIdx.x];
        else
            slab[threadIdx.x][row] = T(0);
}

template <class T, class F>
__global__ void pairwise(const T *x, const T *y, T *sums, int rows, int columns, int depth, F f) {
    __shared__ pairwise_slab<T> xs, ys;
    const int first_row = blockIdx.y * pairwise_tile, first_column = blockIdx.x * pairwise_tile;
    T own[pairwise_each][pairwise_each] = {};
    for (int k = 0; k < depth; k += pairwise_side) {
        stage_slab(xs, x, first_row, rows, k, depth);
        stage_slab(ys, y, first_column, columns, k, depth);
        __syncthreads();
        for (int step = 0; step < min(pairwise_side, depth - k); step++)
            for (int r = 0; r < pairwise_each; r++)
                for (int c = 0; c < pairwise_each; c++)
                    own[r][c] += f(xs[step][threadIdx.y + r * pairwise_side],
                                   ys[step][threadIdx.x + c * pairwise_side]);
        __syncthreads();
    }
    for (int r = 0; r < pairwise_each; r++)
        for (int c = 0; c < pairwise_each; c++) {
            const int row = first_row + threadIdx.y + r * pairwise_side;
            const int column = first_column + threadIdx.x + c * pairwise_side;
            if (row < rows && column < columns)
                sums[size_t(row) * columns + column] = own[r][c];
        }
}
