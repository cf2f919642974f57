// A thread gathers a target's updates here, so that few of them need an atomic. Index k has the
// slot k % size, and pushes out whichever index was there. src/cpu/bins.c finds the memory.
#pragma once

#include "drivers.h"

#include <opgen/host/bind.hpp>
#include <opgen/kernel/scatter.hpp>

namespace opgen::cpu {

template <class Op> class bin_cache {
    using state = typename Op::opgen_state;
    using target = typename Op::opgen_outputs;
    using tag = std::conditional_t<sizeof(state) == 8, u64, u32>; // k / size + 1, or zero

    struct slot {
        tag owner;
        state value;
    };
    static_assert(sizeof(slot) == 2 * sizeof(tag));

    scatterer<Op> to;
    slot *slots;
    int log_size;

  public:
    OPGEN_INLINE explicit bin_cache(const opgen_sheet &sheet)
        : to(bound<typename Op::opgen_constants>(*sheet.plan), bound<target>(*sheet.plan)),
          slots(static_cast<slot *>(sheet.at[target::index])),
          log_size(int(sheet.next_step[target::index])) {}

    OPGEN_INLINE void add(i64 index, state value) const {
        const i64 place = index & ((i64(1) << log_size) - 1);
        const tag owner = tag(index >> log_size) + 1;
        if (slots[place].owner == owner) {
            slots[place].value = to.combine(slots[place].value, value);
        } else {
            write_back(place);
            slots[place] = {owner, value};
        }
    }

    void close() const {
        for (i64 place = 0; place < i64(1) << log_size; place++)
            write_back(place);
    }

  private:
    OPGEN_INLINE void write_back(i64 place) const {
        if (const slot own = slots[place]; own.owner)
            to.update(i64(own.owner - 1) << log_size | place, own.value);
    }
};

} // namespace opgen::cpu
