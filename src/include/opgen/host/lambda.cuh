// A caller's lambda or functor as a MAP, compiled in the caller's own file.
#pragma once

#include "prebuilt.cuh"

#include <opgen/gpu/map/dense.cuh>
#include <opgen/kernel/scope.hpp>

namespace opgen {

// One more role: the callable itself.
template <class F> struct callable { F function; };

template <class F> constexpr opgen_members members_of<callable<F>> = one_member<0>;

// As bytes, since a lambda cannot be made empty and assigned later.
template <class F, int Width> struct slot<callable<F>, Width> {
    alignas(F) char bytes[sizeof(F)];

    template <class Policy> OPGEN_INLINE void load(const Policy &, const callable<F> &at) {
        memcpy(bytes, &at.function, sizeof bytes);
    }
    OPGEN_INLINE const F *get(int /*lane*/) const { return reinterpret_cast<const F *>(bytes); }
    template <class Policy> OPGEN_INLINE void store(const Policy &, const callable<F> &) const {}
};

} // namespace opgen

namespace opgen::gpu {

template <class F, class Indices, class... Array> struct callable_op;

template <class F> struct callable_op<F, std::index_sequence<>> {
    using opgen_arguments = group<callable<F>, position>;

#pragma nv_exec_check_disable
    static OPGEN_INLINE void opgen_body(const F *f, i64 i) {
        (*f)(i);
    }
};

template <class F, size_t... Index, class Out, class... In>
struct callable_op<F, std::index_sequence<0, Index...>, Out, In...> {
    using opgen_arguments =
        group<callable<F>, out<1, Out>, in<1 + Index, std::remove_const_t<In>>...>;

#pragma nv_exec_check_disable
    static OPGEN_INLINE void opgen_body(const F *f, compute_t<Out> &result,
                                        compute_t<std::remove_const_t<In>>... values) {
        result = on_the_way_to<Out>(widen((*f)(values...)));
    }
};

// One kernel is enough, since a typed call's arrays are contiguous.
template <class Op> struct dense_only {
    using kernels = types<map_dense<Op>>;

    static constexpr void describe(opgen_traits &traits) {
        traits.arguments = members_of<typename Op::opgen_arguments>;
    }
};

template <class S> constexpr opgen_type type_of() {
#define OPGEN_TRY(constant, name)                                                                  \
    if (is_one_of<S, name>)                                                                        \
        return constant;
#define OPGEN_TYPE(constant, name, class_, ...)                                                    \
    OPGEN_IF_##class_(OPGEN_TRY(OPGEN_##constant, name), OPGEN_TRY(OPGEN_##constant, name))
#include <opgen/types.def>
    OPGEN_TRY(OPGEN_BOOL, bool)
    OPGEN_TRY(OPGEN_C64, c64)
    OPGEN_TRY(OPGEN_C128, c128)
#undef OPGEN_TRY
    return OPGEN_NO_TYPE;
}

// No trait tells a lambda from a functor, but the compiler's name for its type does.
template <class F> constexpr bool is_host_lambda() {
#ifdef __NVCC__ // and not an editor
    if (__nv_is_extended_device_lambda_closure_type(F) ||
        __nv_is_extended_host_device_lambda_closure_type(F))
        return false;
#endif
    constexpr char mark[] = "= lambda [";
    for (const char *name = __PRETTY_FUNCTION__; *name; name++)
        for (int at = 0; name[at] == mark[at]; at++)
            if (!mark[at + 1])
                return true;
    return false;
}

// Describes the call as a table would, so that the library's planner checks it.
template <auto Run, class Plan, class F, class... Array, size_t... Index>
opgen_status map_callable(Plan plan, opgen_queue *queue, const F &f, i64 n,
                          std::index_sequence<Index...> indices, Array *...arrays) {
    static constexpr opgen_parameter parameters[] = {
        {"f", OPGEN_SCALAR}, {Index ? "in" : "out", Index ? OPGEN_IN : OPGEN_OUT}...};
    static constexpr opgen_type row[] = {OPGEN_NO_TYPE, OPGEN_STRUCT,
                                         type_of<std::remove_const_t<Array>>()...};
    static constexpr opgen_struct callable = {"f", sizeof(F), alignof(F)};
    static constexpr const opgen_struct *structs[] = {nullptr, &callable};
    static constexpr opgen_launcher launch =
        launcher<dense_only<callable_op<F, decltype(indices), Array...>>, Run>;
    static constexpr opgen_extent extents[] = {OPGEN_EXTENT_NONE,
                                               (void(Index), OPGEN_EXTENT_ELEMENT)...};
    static constexpr opgen_op op = [] {
        opgen_op described = {};
        described.name = "device::map";
        described.kind = OPGEN_MAP;
        described.arg_count = 1 + sizeof...(Array);
        described.args = parameters;
        described.extents = extents;
        described.type_count = 1;
        described.types = row;
        described.structs = structs;
        described.gpu = &launch;
        return described;
    }();
    const opgen_operand operands[] = {{{&f}, 0, 0}, {{arrays}, 0, 0}...};
    return plan(queue, &op, operands, n);
}

template <auto Run, class Plan, class F, class... Array>
opgen_status map_callable(Plan plan, opgen_queue *queue, const F &f, i64 n, Array *...arrays) {
    static_assert(!is_host_lambda<F>(), "this lambda cannot run on the GPU: write [=] __device__ "
                                        "(...), and compile with --extended-lambda");
    static_assert(sizeof...(Array) < OPGEN_MAX_ARGS, "too many arrays");
    if constexpr (!is_host_lambda<F>())
        return map_callable<Run>(plan, queue, f, n, std::index_sequence_for<Array...>(), arrays...);
    else
        return OPGEN_ERROR_TYPE;
}

} // namespace opgen::gpu
