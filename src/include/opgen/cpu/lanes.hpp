// A block of OPGEN_LANES states. Each field has an array of its own, as vectors need.
#pragma once

#include "instructions.hpp"
#include "staged.hpp"

namespace opgen::cpu {

template <class State, class = void> struct lanes {
    using kept = std::conditional_t<std::is_same_v<State, bool>, u32, State>;
    kept values[OPGEN_LANES];

    OPGEN_INLINE State get(i64 lane) const { return State(values[lane]); }
    OPGEN_INLINE void set(i64 lane, const State &state) { values[lane] = state; }

    // Unlike an assignment, it lets the copy live in registers.
    OPGEN_INLINE void take_all(const lanes &from) {
        OPGEN_INDEPENDENT
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            values[lane] = from.values[lane];
    }

    OPGEN_INLINE void take_some(int first, int end, const lanes &from) {
        OPGEN_INDEPENDENT
        for (int lane = 0; lane < OPGEN_LANES; lane++) {
            const kept old = values[lane], fresh = from.values[lane];
            values[lane] = u32(lane - first) < u32(end - first) ? fresh : old;
        }
    }
};

template <auto Field, class = decltype(Field)> struct field_lanes;

template <auto Field, class Value, class Owner> struct field_lanes<Field, Value Owner::*> {
    lanes<Value> own;
};

template <class State, class Fields> struct lanes_by_field;

template <class State, auto... Field>
struct lanes_by_field<State, fields<Field...>> : field_lanes<Field>... {
    OPGEN_INLINE State get(i64 lane) const {
        State state;
        ((state.*Field = field_lanes<Field>::own.get(lane)), ...);
        return state;
    }
    OPGEN_INLINE void set(i64 lane, const State &state) {
        (field_lanes<Field>::own.set(lane, state.*Field), ...);
    }
    OPGEN_INLINE void take_all(const lanes_by_field &from) {
        (field_lanes<Field>::own.take_all(from.field_lanes<Field>::own), ...);
    }
    OPGEN_INLINE void take_some(int first, int end, const lanes_by_field &from) {
        (field_lanes<Field>::own.take_some(first, end, from.field_lanes<Field>::own), ...);
    }
};

template <class State>
struct lanes<State, std::void_t<typename State::opgen_fields>>
    : lanes_by_field<State, typename State::opgen_fields> {};

template <class State> OPGEN_INLINE void fill(lanes<State> &block, const State &state) {
    for (int lane = 0; lane < OPGEN_LANES; lane++)
        block.set(lane, state);
}

} // namespace opgen::cpu
