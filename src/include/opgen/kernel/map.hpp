// A MAP on one thread's share of the elements: load them all, run the body, store the results.
#pragma once

#include "arguments.hpp"

namespace opgen {

// A share of contiguous arrays: up to Depth packs of Width elements, Stride elements apart.
template <int Width, int Depth, int Stride> struct dense_share {
    static constexpr int width = Width, depth = Depth;
    i64 first;
    int room; // elements from `first` to the end of the work

    OPGEN_INLINE bool has(int d) const { return d * Stride < room; }
    OPGEN_INLINE i64 position(int d, int k) const { return first + (d * Stride + k); }

    template <int Index, class S, bool Written>
    OPGEN_INLINE pack<S, Width> load(array<Index, S, true, Written> from, int d) const {
        return pack<S, Width>::load(from.data + position(d, 0));
    }
    template <int Index, class S, bool Read>
    OPGEN_INLINE void store(array<Index, S, Read, true> to, int d, pack<S, Width> packed) const {
        packed.store(to.data + position(d, 0));
    }
};

// What a thread holds of one argument. This one is for the roles that all elements have in common.
template <class Share, class Argument> struct slot {
    decltype(Argument().value()) value;

    OPGEN_INLINE slot(const Share &, Argument argument) : value(argument.value()) {}
    OPGEN_INLINE auto get(const Share &, int, int) const { return value; }
    OPGEN_INLINE void flush(const Share &, int) const {}
};

template <class Share> struct slot<Share, position> {
    OPGEN_INLINE slot(const Share &, position) {}
    OPGEN_INLINE i64 get(const Share &share, int d, int k) const { return share.position(d, k); }
    OPGEN_INLINE void flush(const Share &, int) const {}
};

template <class Share, int Index, class S, bool Read, bool Written>
struct slot<Share, array<Index, S, Read, Written>> {
    array<Index, S, Read, Written> argument;
    pack<S, Share::width> loaded[Share::depth];
    compute_t<S> values[Share::width]; // of the pack at hand

    OPGEN_INLINE slot(const Share &share, array<Index, S, Read, Written> whole) : argument(whole) {
        if constexpr (Read) {
            OPGEN_UNROLL
            for (int d = 0; d < Share::depth; d++)
                if (share.has(d))
                    loaded[d] = share.load(argument, d);
        }
    }
    OPGEN_INLINE compute_t<S> &get(const Share &, int d, int k) {
        if constexpr (Read)
            return values[k] = loaded[d][k];
        else
            return values[k] = 0;
    }
    OPGEN_INLINE void flush(const Share &share, int d) const {
        if constexpr (Written)
            share.store(argument, d, pack<S, Share::width>::of(values));
    }
};

template <class Op, class Share, class... Slot>
OPGEN_INLINE void map_slots(const Share &share, Slot &&...slots) {
    OPGEN_UNROLL
    for (int d = 0; d < Share::depth; d++) {
        if (!share.has(d))
            break;
        OPGEN_UNROLL
        for (int k = 0; k < Share::width; k++)
            Op::opgen_body(slots.get(share, d, k)...);
        (slots.flush(share, d), ...);
    }
}

// Every load comes before the first store. That keeps many in flight, and lets an output be an
// input.
template <class Op, class Share, class... Argument>
OPGEN_INLINE void map_share(const Share &share, const group<Argument...> &arguments) {
    map_slots<Op>(share, slot<Share, Argument>(share, static_cast<const Argument &>(arguments))...);
}

} // namespace opgen
