// SCATTER on the CPU.
#pragma once

#include "maths.hpp"

#include "bins.hpp"
#include "instructions.hpp"
#include "staged.hpp"

#include <opgen/kernel/accumulators.hpp>

namespace opgen::cpu {

// Indices and values are worked out in vectors, and then added one by one.
template <class Op> struct scattering {
    using inputs = staged_t<typename Op::opgen_inputs>;
    using state = typename Op::opgen_state;
    static constexpr int lanes = 64;

    static OPGEN_INLINE void add(const opgen_sheet &sheet, i64 first, int count) {
        const fold<Op, inputs, group<>> clauses(bound<typename Op::opgen_constants>(*sheet.plan));
        const inputs at = moved(on_sheet<inputs>::start(sheet), first);
        const u64 size = bound<typename Op::opgen_outputs>(*sheet.plan).whole.size;
        i64 indices[lanes];
        state values[lanes];
        OPGEN_INDEPENDENT
        OPGEN_NO_UNROLL
        for (int k = 0; k < count; k++) {
            const auto element = clauses.fetch(moved(at, k));
            const i64 index = clauses.index(element, 0);
            indices[k] = u64(index) < size ? index : -1;
            values[k] = u64(index) < size ? clauses.load(element, 0) : state();
        }
        gather(sheet, indices, values, count);
    }

    static OPGEN_OUT_OF_LINE void gather(const opgen_sheet &sheet, const i64 *indices,
                                         const state *values, int count) {
        const bin_cache<Op> bins(sheet);
        for (int k = 0; k < count; k++)
            if (indices[k] >= 0)
                bins.add(indices[k], values[k]);
    }

    static OPGEN_INLINE void whole(const opgen_sheet *sheet) {
        for (i64 first = 0; first + lanes <= sheet->steps; first += lanes)
            add(*sheet, first, lanes);
    }

    static OPGEN_INLINE void rest(const opgen_sheet *sheet) {
        add(*sheet, sheet->steps & -lanes, int(sheet->steps & (lanes - 1)));
    }

    static void close(const opgen_sheet *sheet) { bin_cache<Op>(*sheet).close(); }

    static opgen_mapper loops() {
        return {lanes, for_this_cpu<whole>(), without_vectors<rest>(), close, false};
    }
};

// An `update` clause runs for one element after another.
template <class Op, class = typename Op::opgen_outputs> struct updating;

template <class Op, class... Target>
struct updating<Op, group<Target...>> : bin_cache<one_target<Op, Target>>... {
    template <class Which> using bins = bin_cache<one_target<Op, Which>>;
    using inputs = staged_t<typename Op::opgen_inputs>;

    OPGEN_INLINE explicit updating(const opgen_sheet &sheet) : bins<Target>(sheet)... {}

    template <class Which, class Value> OPGEN_INLINE void take(i64 index, Value value) const {
        bins<Which>::add(index, value);
    }

    static OPGEN_INLINE void each(const opgen_sheet *sheet) {
        const updates<Op> clause(bound<typename Op::opgen_constants>(*sheet->plan),
                                 bound<typename Op::opgen_outputs>(*sheet->plan));
        const updating sink(*sheet);
        const inputs at = on_sheet<inputs>::start(*sheet);
        for (i64 k = 0, end = sheet->steps; k < end; k++) {
            fragment<inputs, 1> element;
            element.load(whole_policy(), moved(at, k));
            clause.run(sink, element);
        }
    }

    static void close(const opgen_sheet *sheet) { (bins<Target>(*sheet).close(), ...); }

    static opgen_mapper loops() { return {1, without_vectors<each>(), nullptr, close, true}; }
};

template <class Op> opgen_status run_scatter(const void * /*context*/, const opgen_plan *plan) {
    const opgen_mapper mapper =
        std::conditional_t<has_updates<Op>, updating<Op>, scattering<Op>>::loops();
    return opgen_cpu_map(plan, &mapper);
}

template <class Op>
opgen_status sweep(const void * /*context*/, const opgen_plan * /*plan*/,
                   const opgen_accumulators *given) {
    const opgen_accumulators floats = *given;
    for (i64 index = 0; index < floats.target.size; index++)
        accumulators<Op>::sweep(floats, index);
    return OPGEN_OK;
}

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    const opgen_scatterer how = {accumulators<Op>::widened, run_scatter<Op>, sweep<Op>, nullptr};
    return opgen_scatter(plan, &how);
}

} // namespace opgen::cpu
