// A PyTorch operator, whose switches over the type and the size are one `visit`.
#include <ops_sum_rows.hpp>

#include <ATen/core/Tensor.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

namespace {

// It becomes whichever pointer the instance takes.
struct Elements {
    const void *data;
    template <class T> operator const T *() const { return static_cast<const T *>(data); }
};

at::Tensor sum_of_rows(const at::Tensor &x) {
    TORCH_CHECK(x.is_cuda() && x.dim() == 2 && x.is_contiguous(), "x must be a matrix on a GPU");
    TORCH_CHECK(x.size(0) > 0 && x.size(0) < 1 << 30, "x must have from 1 to 2^30 rows");
    const c10::cuda::CUDAGuard guard(x.device());
    at::Tensor sums = x.new_empty({x.size(0)}, c10::kFloat);
    const bool is_listed = ops::sum_rows::visit(x.scalar_type(), x.size(1), [&](auto run) {
        run(Elements{x.data_ptr()}, sums.data_ptr<float>(), int(x.size(0)),
            c10::cuda::getCurrentCUDAStream());
    });
    TORCH_CHECK(is_listed, "no kernel sums rows of ", x.size(1), " ", x.scalar_type());
    return sums;
}

} // namespace

TORCH_LIBRARY(rows, library) {
    library.def("sum", sum_of_rows);
}
