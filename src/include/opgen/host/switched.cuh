// Operators that are chosen at run time, on the device. `Switch` is a library's generated one.
#pragma once

#include "packed_arguments.cuh"

#include <opgen/gpu/map/dense.cuh>
#include <opgen/kernel/scope.hpp>

namespace opgen::gpu {

// One case of a switch.
template <template <class, class> class X, class T, class... Listed, class Visit>
OPGEN_INLINE bool offer([[maybe_unused]] Visit &visit) {
    if constexpr (is_one_of<T, Listed...>)
        return visit(types<X<T, void>>());
    else
        return false;
}

// T, for a signature: that of its first parameter, or else of its result.
template <class R, class First, class... Rest>
std::remove_pointer_t<First> element_in(R (*)(First, Rest...));
template <class R> R element_in(R (*)());
template <class Signature>
using element_of = decltype(element_in(static_cast<Signature *>(nullptr)));

template <class Functor, class R, class... A>
constexpr bool has_signature =
    std::is_same_v<decltype(&Functor::operator()), R (Functor::*)(A...) const>;

// Turns a switch's case into a functor with its scalars, where it has the right signature.
template <class Use, class R, class... A> struct functor_maker {
    Use &use;
    arg_reader scalars;

#pragma nv_exec_check_disable
    template <class Functor> OPGEN_INLINE bool operator()(types<Functor>) {
        if constexpr (has_signature<Functor, R, A...>) {
            const auto functor = scalars.functor<Functor>(typename Functor::opgen_scalars());
            if (scalars.took_all())
                use(functor);
            return scalars.took_all();
        } else {
            return false;
        }
    }
};

template <class Switch, class Signature, class T> class switched;

template <class Switch, class R, class... A, class T> class switched<Switch, R(A...), T> {
    static constexpr int most_scalars = 8;
    typename Switch::id which = {};
    int count = 0;
    opgen_arg scalars[most_scalars] = {};

    struct ignore {
        template <class Functor> OPGEN_INLINE void operator()(const Functor &) const {}
    };

  public:
    switched() = default;
    OPGEN_INLINE explicit switched(typename Switch::id which,
                                   std::initializer_list<opgen_arg> given = {})
        : which(given.size() <= most_scalars ? which : typename Switch::id()) {
        for (const opgen_arg &scalar : given)
            if (count < most_scalars)
                scalars[count++] = scalar;
    }

    // Calls use(functor), which lets a whole loop stand inside the switch. False if there is none.
    template <class Use> OPGEN_INLINE bool visit(Use &&use) const {
        return Switch::template to_functor<T>(which,
                                              functor_maker<Use, R, A...>{use, {scalars, count}});
    }

    // Whether the operator has a functor of this signature, and got the scalars that it takes.
    OPGEN_INLINE explicit operator bool() const { return visit(ignore()); }

    // Gives zero if it has not.
    OPGEN_INLINE R operator()(A... values) const {
        if constexpr (std::is_void_v<R>) {
            visit([&](const auto &functor) { functor(values...); });
        } else {
            R result = {};
            visit([&](const auto &functor) { result = functor(values...); });
            return result;
        }
    }
};

// A device function's address means something only in the module that took it, and on the host it
// is not even that. So each file has its own copy, which the device fills in.
namespace {

template <class Functor, class R, class... A>
__device__ R call_functor([[maybe_unused]] A... values) {
    return Functor()(values...);
}

template <class Functor, class R, class... A>
__device__ R (*functor_address)(A...) = call_functor<Functor, R, A...>;

template <class Switch, class T, class R, class... A>
auto fetch_pointer(typename Switch::id which, R (*)(A...)) {
    R (*address)(A...) = nullptr;
    switched<Switch, R(A...), T>(which).visit([&](auto functor) {
        if constexpr (std::is_empty_v<decltype(functor)>)
            cudaMemcpyFromSymbol(&address, functor_address<decltype(functor), R, A...>,
                                 sizeof address);
    });
    return address;
}

} // namespace

#ifdef __CUDACC_RDC__
template <class Op>
__device__ cudaError_t launch_child_of(types<Op>, arg_reader reader, i64 n, cudaStream_t stream) {
    const map_dense<Op> list = {{}, reader.arguments(types<typename Op::opgen_arguments>(), n), n};
    const i64 blocks = divide_up(n, list.per_block());
    if (!reader.took_all() || n < 0 || blocks > INT32_MAX)
        return cudaErrorInvalidValue;
    if (n == 0)
        return cudaSuccess;
    entry<<<unsigned(blocks), list.threads, 0, stream>>>(list);
    return cudaGetLastError();
}
#endif

template <class Switch, class T>
__device__ cudaError_t launch_child([[maybe_unused]] typename Switch::id which,
                                    [[maybe_unused]] const opgen_arg *args,
                                    [[maybe_unused]] int count, [[maybe_unused]] i64 n,
                                    [[maybe_unused]] cudaStream_t stream) {
#ifdef __CUDACC_RDC__
    cudaError_t error = cudaErrorInvalidDeviceFunction;
    Switch::template to_map<T>(which, [&](auto chosen) {
        error = launch_child_of(chosen, arg_reader{args, count}, n, stream);
        return true;
    });
    return error;
#else
    static_assert(!std::is_same_v<T, T>,
                  "a kernel can launch an operator only under nvcc -rdc=true");
    return cudaErrorNotSupported;
#endif
}

} // namespace opgen::gpu
