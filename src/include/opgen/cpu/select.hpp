// SELECT on the CPU. `keep` runs in vectors, and `store` for one kept element after another.
#pragma once

#include "map.hpp"

#include <opgen/kernel/fold.hpp>

namespace opgen::cpu {

// A MAP that writes what `keep` says, in the place of the count.
template <class Op> struct marking {
    using mark = out<traits<typename Op::opgen_counts::array>::column, bool>;
    using opgen_arguments =
        joined_t<joined_t<group<mark>, typename Op::opgen_inputs>, typename Op::opgen_constants>;

    template <class... X> static OPGEN_INLINE void opgen_body(bool &is_kept, const X &...x) {
        is_kept = Op::opgen_load(x...);
    }
};

template <class Op> OPGEN_INLINE void store_kept(const opgen_sheet *sheet) {
    using inputs = staged_t<typename Op::opgen_inputs>;
    const fold<Op, inputs> clauses(bound<typename Op::opgen_constants>(*sheet->plan));
    const inputs from = on_sheet<inputs>::start(*sheet);
    const auto to = moved(bound<typename Op::opgen_outputs>(*sheet->plan), sheet->first_row);
    const u16 *kept = static_cast<const u16 *>(sheet->own);
    for (i64 k = 0, end = sheet->steps; k < end; k++)
        clauses.store(true, moved(to, k), clauses.fetch(moved(from, kept[k])));
}

template <class Op> opgen_status select(const opgen_plan *plan) {
    const opgen_mapper marker = mapping<marking<Op>>::loops();
    return opgen_cpu_select(plan, &marker, without_vectors<store_kept<Op>>());
}

} // namespace opgen::cpu
