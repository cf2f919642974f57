// MAP on the CPU.
#pragma once

#include "maths.hpp"

#include "instructions.hpp"
#include "staged.hpp"

#include <opgen/kernel/held.hpp>

namespace opgen::cpu {

template <class Op> struct mapping {
    using arguments = staged_t<typename Op::opgen_arguments>;
    static constexpr int lanes = on_sheet<arguments>::lanes;

    static OPGEN_INLINE void run(const arguments &at) {
        held<arguments, 1> element;
        element.load(whole_site(), at);
        element.template map<Op>(whole_site(), at);
    }

    static OPGEN_INLINE void whole(const opgen_sheet *sheet) {
        const bool is_far = sheet->is_far;
        const arguments first = on_sheet<arguments>::start(*sheet);
        for (i64 done = 0, end = sheet->steps & -lanes; done < end; done += lanes) {
            const arguments at = moved(first, done);
            if (is_far)
                prefetch<lanes>(strides<arguments>::in(sheet->ahead).move(at, 1));
            OPGEN_INDEPENDENT
            OPGEN_NO_UNROLL
            for (int lane = 0; lane < lanes; lane++)
                run(moved(at, lane));
        }
    }

    static OPGEN_INLINE void rest(const opgen_sheet *sheet) {
        const arguments at = on_sheet<arguments>::start(*sheet);
        const i64 end = sheet->steps;
        OPGEN_NO_UNROLL
        for (i64 k = end & -lanes; k < end; k++)
            run(moved(at, k));
    }
};

template <class Op> opgen_status map(const opgen_plan *plan) {
    using own = mapping<Op>;
    const opgen_mapper mapper = {
        own::lanes, for_this_cpu<own::whole>(), without_vectors<own::rest>(), 0, {}, {}};
    return opgen_cpu_map(plan, &mapper);
}

} // namespace opgen::cpu
