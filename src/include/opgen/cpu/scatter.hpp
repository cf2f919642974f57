// SCATTER on the CPU.
#pragma once

#include "maths.hpp"

#include "instructions.hpp"
#include "staged.hpp"

#include <opgen/kernel/scatter.hpp>

namespace opgen::cpu {

// A thread gathers its updates here, so that few of them need an atomic. Index k has the slot
// k % size, and pushes out whichever index was there.
template <class Op> struct bin_cache {
    using state = typename Op::opgen_state;
    static constexpr int size = 1024;
    i64 indices[size];
    state values[size];

    static bin_cache &of(const opgen_sheet &sheet) { return *static_cast<bin_cache *>(sheet.own); }

    static scatterer<Op> target_of(const opgen_sheet &sheet) {
        return {Op::opgen_constants::bind(*sheet.plan), Op::opgen_outputs::bind(*sheet.plan)};
    }

    static void open(const opgen_sheet *sheet) { memset(of(*sheet).indices, 0xFF, sizeof indices); }

    // Negative indices are dropped.
    static OPGEN_OUT_OF_LINE void add(const opgen_sheet &sheet, const i64 *indices,
                                      const state *values, int count) {
        const scatterer<Op> to = target_of(sheet);
        for (int k = 0; k < count; k++)
            if (indices[k] >= 0)
                of(sheet).add(to, indices[k], values[k]);
    }

    static void close(const opgen_sheet *sheet) {
        const scatterer<Op> to = target_of(*sheet);
        for (int slot = 0; slot < size; slot++)
            of(*sheet).write_back(to, slot);
    }

  private:
    void write_back(const scatterer<Op> &to, int slot) const {
        if (indices[slot] >= 0)
            to.update(indices[slot], values[slot]);
    }

    void add(const scatterer<Op> &to, i64 index, state value) {
        const int slot = int(index & (size - 1));
        if (indices[slot] == index) {
            values[slot] = to.combine(values[slot], value);
        } else {
            write_back(to, slot);
            indices[slot] = index;
            values[slot] = value;
        }
    }
};

// Indices and values are worked out in vectors, and then added one by one.
template <class Op> struct scattering {
    using inputs = staged_t<typename Op::opgen_inputs>;
    using state = typename Op::opgen_state;
    static constexpr int lanes = 64;

    static OPGEN_INLINE void add(const opgen_sheet &sheet, i64 first, int count) {
        const fold<Op, inputs, group<>> clauses(Op::opgen_constants::bind(*sheet.plan));
        const inputs at = moved(on_sheet<inputs>::start(sheet), first);
        const u64 size = Op::opgen_outputs::bind(*sheet.plan).whole.size;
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
        bin_cache<Op>::add(sheet, indices, values, count);
    }

    static OPGEN_INLINE void whole(const opgen_sheet *sheet) {
        for (i64 first = 0; first + lanes <= sheet->steps; first += lanes)
            add(*sheet, first, lanes);
    }

    static OPGEN_INLINE void rest(const opgen_sheet *sheet) {
        add(*sheet, sheet->steps & -lanes, int(sheet->steps & (lanes - 1)));
    }
};

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    using own = scattering<Op>;
    using bins = bin_cache<Op>;
    const opgen_mapper mapper = {own::lanes,
                                 for_this_cpu<own::whole>(),
                                 without_vectors<own::rest>(),
                                 sizeof(bins),
                                 bins::open,
                                 bins::close};
    return opgen_cpu_map(plan, &mapper);
}

} // namespace opgen::cpu
