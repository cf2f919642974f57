// KERNEL: calling a user's own template with the operands of a call.
#pragma once

#include "prebuilt.cuh"

#include <opgen/kernel/catching.hpp>
#include <opgen/kernel/numeric.hpp>

namespace opgen::gpu {

using opgen::cuda_t;

// A call's operands, in the types that the template gets.
struct given {
    const opgen_plan &plan;

    template <class S> compute_t<S> scalar(int at) const {
        alignas(compute_t<S>) char bytes[sizeof(compute_t<S>)];
        opgen_bind(&plan, opgen_members(1) << at, bytes, 0);
        return copied_from<compute_t<S>>(bytes);
    }
    template <class S> cuda_t<S> stored(int at) const { return narrow<cuda_t<S>>(scalar<S>(at)); }
    template <class S> cuda_t<S> *pointer(int at) const {
        return static_cast<cuda_t<S> *>(const_cast<void *>(plan.operands[at].data));
    }
    template <class X> opgen_status check_opaque(int at) const {
        static_assert(std::is_trivially_copyable_v<X>,
                      "an opaque value must be trivially copyable");
        const opgen_operand &operand = plan.operands[at];
        const char *name = plan.op->args[at].name;
        if (operand.size >= 0 && operand.size != sizeof(X))
            return opgen_fail(OPGEN_ERROR_VALUE, "%s: '%s' has %lld bytes, and its type has %zu",
                              plan.op->name, name, (long long)operand.size, sizeof(X));
        return operand.data
                   ? OPGEN_OK
                   : opgen_fail(OPGEN_ERROR_VALUE, "%s: '%s' is NULL", plan.op->name, name);
    }
    // The caller's bytes need not be aligned, nor need X have a default constructor.
    template <class X> X opaque(int at) const {
        alignas(X) char bytes[sizeof(X)];
        return *static_cast<X *>(memcpy(bytes, plan.operands[at].data, sizeof bytes));
    }
    cudaStream_t stream() const { return cudaStream_t(opgen_queue_device(plan.queue)->stream); }
};

// What grid(...), block(...) or shared(...) holds: wide, to show a value that CUDA cannot take.
struct extent {
    i64 x, y, z;

    template <class X, class Y = int, class Z = int>
    explicit extent(X x, Y y = 1, Z z = 1)
        : x(convert<i64>(x)), y(convert<i64>(y)), z(convert<i64>(z)) {}
    explicit extent(dim3 size) : x(size.x), y(size.y), z(size.z) {}

    bool fits() const { return u64(x) <= INT32_MAX && u64(y) <= INT32_MAX && u64(z) <= INT32_MAX; }
    bool is_empty() const { return x == 0 || y == 0 || z == 0; }
    dim3 size() const { return {unsigned(x), unsigned(y), unsigned(z)}; }
};

struct configuration {
    extent grid, block, shared;
};

struct host_function {};

template <class X, class = void> constexpr bool is_real = false;
template <class X>
constexpr bool is_real<X, std::void_t<compute_t<X>>> = std::is_floating_point_v<compute_t<X>>;

// Returns the function, once the compiler has looked at a call of it.
template <class Result, class... Parameter, class Call>
auto checked(Result (*function)(Parameter...), [[maybe_unused]] Call call) {
    static_assert(std::is_void_v<decltype(call(std::declval<Parameter>()...))>);
    return function;
}

// Whether a float meets an integer parameter, which suggests that the two are in different orders.
template <class Result, class... Parameter, class... Value>
auto truncates(Result (*)(Parameter...), const Value &...) {
    if constexpr (sizeof...(Parameter) == sizeof...(Value))
        return std::bool_constant<(
            (std::is_integral_v<std::decay_t<Parameter>> && is_real<Value>) || ...)>();
    else
        return std::false_type();
}

template <bool Truncates> void note_conversions(std::bool_constant<Truncates>) {
    static_assert(!Truncates,
                  "the KERNEL entry passes a float to an integer parameter of its template");
}

// A template may take an `int` where its entry says i64, but not lose the value.
template <class Parameter, class Value> bool keeps_value([[maybe_unused]] const Value &value) {
    using P = std::decay_t<Parameter>;
    static_assert(std::is_convertible_v<Value, P>,
                  "the KERNEL entry gives a parameter a type that the template does not take");
    if constexpr (std::is_integral_v<P> && std::is_integral_v<Value>)
        return !integer_less(value, lowest<P>()) && !integer_less(highest<P>(), value);
    else
        return true;
}

// libopgen can advise on these errors, and only the CUDA runtime has words for some of the rest.
static inline opgen_status status_of(const opgen_plan &plan, cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return OPGEN_OK;
    case cudaErrorMemoryAllocation:
    case cudaErrorInsufficientDriver:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
        return opgen_launch_failed(plan.queue, plan.op->name, built_for(), error);
    default:
        return opgen_fail(OPGEN_ERROR_DEVICE, "%s: %s", plan.op->name, cudaGetErrorString(error));
    }
}

// More than 48 KB in all must be asked for. Every thread asks for all that there is, so none undoes
// another.
template <class Function>
opgen_status allow_shared(const opgen_plan &plan, Function *function, i64 bytes) {
    static thread_local struct {
        Function *function;
        int architecture, bytes;
    } fixed; // the static part, which is slow to ask about
    const void *entry = reinterpret_cast<const void *>(function);
    const opgen_device &device = *opgen_queue_device(plan.queue);
    if (fixed.function != function || fixed.architecture != device.architecture) {
        cudaFuncAttributes attributes;
        if (const cudaError_t error = cudaFuncGetAttributes(&attributes, entry))
            return status_of(plan, error);
        fixed = {function, device.architecture, int(attributes.sharedSizeBytes)};
    }
    if (fixed.bytes + bytes <= 48 << 10)
        return OPGEN_OK;
    const int most = device.shared_bytes - fixed.bytes;
    if (bytes > most)
        return opgen_fail(OPGEN_ERROR_DEVICE,
                          "%s: it asks for %lld bytes of shared memory, and the GPU has %d left",
                          plan.op->name, (long long)bytes, most);
    return status_of(
        plan, cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
}

template <class... Parameter>
opgen_status call(const opgen_plan &plan, const configuration &how, void (*function)(Parameter...),
                  std::decay_t<Parameter>... values) {
    if (!how.grid.fits() || !how.block.fits() || !how.shared.fits())
        return opgen_fail(OPGEN_ERROR_VALUE,
                          "%s: its grid, block or shared size is negative, or 2^31 or more",
                          plan.op->name);
    if (how.grid.is_empty())
        return OPGEN_OK;
    if (const opgen_status status =
            how.shared.x ? allow_shared(plan, function, how.shared.x) : OPGEN_OK)
        return status;
    void *addresses[] = {&values..., nullptr}; // which is never empty
    return status_of(plan, cudaLaunchKernel(reinterpret_cast<const void *>(function),
                                            how.grid.size(), how.block.size(), addresses,
                                            size_t(how.shared.x), given{plan}.stream()));
}

template <class Result, class... Parameter>
opgen_status call(const opgen_plan &plan, host_function, Result (*function)(Parameter...),
                  std::decay_t<Parameter>... values) {
    return catching(plan, [&] {
        if constexpr (std::is_same_v<Result, cudaError_t>)
            return status_of(plan, function(static_cast<Parameter>(values)...));
        else
            return function(static_cast<Parameter>(values)...), OPGEN_OK;
    });
}

template <class How, class Result, class... Parameter, class... Value>
opgen_status start(const opgen_plan &plan, const How &how, Result (*function)(Parameter...),
                   const Value &...values) {
    static_assert(sizeof...(Parameter) == sizeof...(Value),
                  "the KERNEL entry and its template differ in their number of parameters");
    if (!(keeps_value<Parameter>(values) && ...))
        return opgen_fail(OPGEN_ERROR_VALUE,
                          "%s: an integer does not fit its parameter of the template",
                          plan.op->name);
    // A launch inside a host function reports only through the last error. One that was there
    // before is the caller's, which can happen where the library is linked statically.
    const bool is_clear = cudaPeekAtLastError() == cudaSuccess;
    const opgen_status status =
        call(plan, how, function, static_cast<std::decay_t<Parameter>>(values)...);
    const cudaError_t left = is_clear ? cudaGetLastError() : cudaSuccess;
    return status == OPGEN_OK ? status_of(plan, left) : status;
}

template <class Pair> opgen_status kernel(const opgen_plan *plan) {
    return Pair::opgen_start(given{*plan});
}

} // namespace opgen::gpu
