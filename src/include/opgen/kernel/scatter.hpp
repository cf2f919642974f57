// A SCATTER's clauses, together with its target.
#pragma once

#include "atomic.hpp"
#include "fold.hpp"
#include "updates.hpp"

namespace opgen {

template <class Op> struct scatterer : fold<Op> {
    using state = typename Op::opgen_state;
    using stored = typename Op::opgen_outputs::stored;

    table<stored> target;

    OPGEN_INLINE scatterer(const typename Op::opgen_constants &constants,
                           const typename Op::opgen_outputs &outputs)
        : fold<Op>(constants), target(outputs.whole) {}

    OPGEN_INLINE bool has(i64 index) const { return u64(index) < u64(target.size); }

    template <class S> OPGEN_INLINE void update_at(bits_t<S> *address, state value) const {
        atomic_combine<typename Op::opgen_builtin, S>(
            address, value, [this](state a, state b) { return this->combine(a, b); });
    }

    OPGEN_INLINE void update(i64 index, state value) const {
        update_at<stored>(target.data + index * target.stride, value);
    }
};

} // namespace opgen
