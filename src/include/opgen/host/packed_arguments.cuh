// Arguments that device code reads from a run of opgen_arg, in the order of a typed call.
#pragma once

#include <opgen/kernel/arguments.hpp>
#include <opgen/kernel/numeric.hpp>

namespace opgen::gpu {

struct arg_reader {
    const opgen_arg *args;
    int count;
    int taken = 0;
    bool kinds_match = true;

    OPGEN_INLINE bool took_all() const { return kinds_match && taken == count; }

    template <class C> OPGEN_INLINE C number() {
        const opgen_arg arg = take();
        kinds_match &=
            arg.kind == OPGEN_ARG_FLOAT || arg.kind == OPGEN_ARG_INT || arg.kind == OPGEN_ARG_UINT;
        return arg.kind == OPGEN_ARG_FLOAT ? convert<C>(arg.value.real)
               : arg.kind == OPGEN_ARG_INT ? convert<C>(arg.value.integer)
                                           : convert<C>(arg.value.natural);
    }

    template <class S> OPGEN_INLINE bits_t<S> *pointer() {
        const opgen_arg arg = take();
        kinds_match &= arg.kind == OPGEN_ARG_POINTER;
        return static_cast<bits_t<S> *>(const_cast<void *>(arg.value.pointer));
    }

    template <class Functor, class... Scalar> OPGEN_INLINE Functor functor(types<Scalar...>) {
        return Functor{number<Scalar>()...};
    }

    template <class... Member>
    OPGEN_INLINE group<Member...> arguments(types<group<Member...>>, [[maybe_unused]] i64 n) {
        return {read(types<Member>(), n)...};
    }

  private:
    OPGEN_INLINE opgen_arg take() { return taken++ < count ? args[taken - 1] : opgen_arg{}; }

    template <int Index, class S, bool Read, bool Written>
    OPGEN_INLINE array<Index, S, Read, Written> read(types<array<Index, S, Read, Written>>, i64) {
        return {pointer<S>()};
    }
    template <int Index, class S> OPGEN_INLINE scalar<Index, S> read(types<scalar<Index, S>>, i64) {
        if constexpr (is_struct<S>)
            return kinds_match = false, scalar<Index, S>();
        else
            return {number<compute_t<S>>()};
    }
    template <int Index, class S>
    OPGEN_INLINE uniform<Index, S> read(types<uniform<Index, S>>, i64) {
        return {pointer<S>()};
    }
    template <int Index, class S> OPGEN_INLINE lookup<Index, S> read(types<lookup<Index, S>>, i64) {
        return {{pointer<S>(), number<i64>(), 1}};
    }
    OPGEN_INLINE position read(types<position>, i64) { return {0}; }
    OPGEN_INLINE opgen::count read(types<opgen::count>, i64 n) { return {n}; }
};

} // namespace opgen::gpu
