// Segmented sums beside cub::DeviceSegmentedReduce, and sparse products beside cuSPARSE.
#include "harness.cuh"

#include <cmath>
#include <cub/device/device_segmented_reduce.cuh>
#include <cusparse.h>
#include <random>
#include <sparse.h>

using namespace bench;

using lengths = std::function<int64_t()>;

static lengths equal_to(int64_t length) {
    return [=] { return length; };
}

// So many empty segments, and then one of that length, over and over.
static lengths mostly_empty(int empty, int64_t length) {
    return [=, at = 0]() mutable { return ++at % (empty + 1) ? 0 : length; };
}

// A length above x has the chance x^-shape.
static lengths power_law(double shape) {
    return [=, random = std::mt19937_64()]() mutable {
        return int64_t(
            std::min(pow(1 - std::generate_canonical<double, 53>(random), -1 / shape), 1e7));
    };
}

static std::vector<int> offsets_within(int64_t n, const lengths &next) {
    std::vector<int> offsets = {0};
    while (offsets.back() < n)
        offsets.push_back(int(std::min(offsets.back() + next(), n)));
    return offsets;
}

struct segments {
    const int count;
    const array<int> starts;

    explicit segments(const std::vector<int> &offsets)
        : count(int(offsets.size()) - 1), starts(count + 1) {
        must(opgen_copy(queue, starts, offsets.data(), sizeof(int) * offsets.size()));
    }
};

static void sums(const std::string &of, int64_t n, const lengths &next) {
    const segments own(offsets_within(n, next));
    const array<float> x(largest), ours(own.count), theirs(own.count);
    const contender opgen = [&](int serial) {
        must(sparse_sums_f32(queue, x + offset(serial, n), own.starts, own.count + 1, ours, n));
    };
    const contender cub = [&](int serial) {
        must(cub::DeviceSegmentedReduce::Sum(scratch, scratch_bytes, x + offset(serial, n),
                                             theirs.data, own.count, own.starts.data,
                                             own.starts + 1, stream));
    };
    opgen(0), cub(0);
    const std::string name = "segmented sum f32, " + of;
    require_close<float>(name, ours, theirs, own.count, 1e-4);
    report(name, n, 4 * n + 8 * int64_t(own.count), {0.95}, opgen, {"CUB", cub});
}

static void must(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
        stop(cusparseGetErrorString(status));
}

// With whichever of its algorithms is faster, and its preprocessing done beforehand.
static contender cusparse_product(const segments &rows, int64_t n, int *col, float *value, float *x,
                                  float *y) {
    static const float one = 1, zero = 0;
    static cusparseHandle_t handle;
    if (!handle)
        must(cusparseCreate(&handle)), must(cusparseSetStream(handle, stream));
    cusparseDnVecDescr_t from, to;
    must(cusparseCreateDnVec(&from, rows.count, x, CUDA_R_32F));
    must(cusparseCreateDnVec(&to, rows.count, y, CUDA_R_32F));
    std::vector<contender> ways;
    for (cusparseSpMVAlg_t way : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        cusparseSpMatDescr_t matrix;
        must(cusparseCreateCsr(&matrix, rows.count, rows.count, n, rows.starts, col, value,
                               CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                               CUDA_R_32F));
        const auto with = [=](auto function, auto last) {
            must(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to,
                          CUDA_R_32F, way, last));
        };
        size_t bytes;
        with(cusparseSpMV_bufferSize, &bytes);
        if (bytes > scratch_bytes / 2)
            stop("cuSPARSE wants more scratch memory");
        void *room = static_cast<char *>(scratch) + ways.size() * scratch_bytes / 2;
        with(cusparseSpMV_preprocess, room);
        ways.push_back([=](int) { with(cusparseSpMV, room); });
    }
    const std::vector<double> times = race(n, ways);
    return ways[times[1] < times[0]];
}

// A row's columns rise. They lie about the diagonal, or anywhere.
static void place_columns(int *col, int64_t n, const segments &rows, bool is_banded) {
    for_each(n, [=, starts = rows.starts.data, count = rows.count] __device__(int64_t at) {
        int row = 0;
        for (int step = 1 << 30; step > 0; step /= 2)
            row += int64_t(row) + step < count && starts[row + step] <= at ? step : 0;
        const int64_t k = at - starts[row], length = starts[row + 1] - starts[row];
        const int64_t first = max(min(row - length / 2, count - length), int64_t(0));
        col[at] = is_banded ? int(first + k) : int((k + random_at(at, 7)) * count / length);
    });
}

static void product(const std::string &of, const lengths &next, bool is_banded) {
    const int64_t n = largest / 4;
    const segments rows(offsets_within(n, next));
    const array<float> value(n), x(rows.count), ours(rows.count), theirs(rows.count);
    const array<int> col(n);
    place_columns(col, n, rows, is_banded);
    const contender opgen = [&](int) {
        must(sparse_spmv_f32(queue, value, col, x, rows.count, rows.starts, rows.count + 1, ours,
                             n));
    };
    const contender other = cusparse_product(rows, n, col, value, x, theirs);
    opgen(0), other(0);
    const std::string name = "spmv f32, " + of;
    require_close<float>(name, ours, theirs, rows.count, 1e-3);
    report(name, n, 8 * n + 12 * int64_t(rows.count), {0.9}, opgen, {"cuSPARSE", other});
}

int main() {
    start("REDUCE with segments");
    print_heading();
    sums("of 4", largest / 4, equal_to(4));
    for (int length : {100, 3000, 100000})
        sums("of " + std::to_string(length), largest, equal_to(length));
    sums("power law", largest / 4, power_law(1.1));
    sums("one of all", largest / 4, equal_to(largest));
    sums("2^20 empty", largest / 4, mostly_empty(1 << 10, 1 << 16));
    sums("of 100", 1 << 16, equal_to(100));
    sums("of 10000", 1 << 23, equal_to(10000));
    product("band of 7", equal_to(7), true);
    product("band of 63", equal_to(63), true);
    product("power law", power_law(1.1), false);
}
