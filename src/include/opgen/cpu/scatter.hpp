// SCATTER on the CPU.
#pragma once

#include "loops.hpp"

#include <opgen/kernel/scatter.hpp>

namespace opgen::cpu {

// A thread gathers its updates here, so that few of them need an atomic. Index k has the slot
// k % size, and pushes out whichever index was there.
template <class Op> class bin_cache {
    static constexpr int size = 1024;
    const scatterer<Op> &to;
    i64 indices[size];
    typename Op::opgen_state values[size];

    void write_back(int slot) const {
        if (indices[slot] >= 0)
            to.update(indices[slot], values[slot]);
    }

  public:
    explicit bin_cache(const scatterer<Op> &to) : to(to) { memset(indices, 0xFF, sizeof indices); }

    void add(i64 index, typename Op::opgen_state value) {
        const int slot = int(index % size);
        if (indices[slot] == index) {
            values[slot] = to.combine(values[slot], value);
        } else {
            write_back(slot);
            indices[slot] = index;
            values[slot] = value;
        }
    }

    void flush() const {
        for (int slot = 0; slot < size; slot++)
            write_back(slot);
    }
};

template <class Op> opgen_status scatter_all(const opgen_plan *plan) {
    using inputs = typename Op::opgen_inputs;
    opgen_layout room;
    const axes<inputs> walked(opgen_layout_of(plan, &room)->kept);
    const inputs origin = inputs::bind(*plan);
    const scatterer<Op> to(Op::opgen_constants::bind(*plan), Op::opgen_outputs::bind(*plan));
    for_each_range(plan->n, 1, [&](i64 begin, i64 end) {
        bin_cache<Op> bins(to);
        for_each_run(walked, origin, begin, end, [&](const inputs &at, i64 count) {
            for (i64 k = 0; k < count; k++) {
                const auto element = to.fetch(walked.axis[0].stride.move(at, k));
                const i64 index = to.index(element, 0);
                if (to.has(index))
                    bins.add(index, to.load(element, 0));
            }
        });
        bins.flush();
    });
    return OPGEN_OK;
}

template <class Op> opgen_status scatter(const opgen_plan *plan) {
    return guarded(scatter_all<Op>, plan);
}

} // namespace opgen::cpu
