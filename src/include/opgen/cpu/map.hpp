// MAP on the CPU.
#pragma once

#include "maths.hpp"

#include "instructions.hpp"
#include "staged.hpp"

#include <opgen/kernel/fragment.hpp>

namespace opgen::cpu {

// Two bf16 in a word become floats, and back, with no shuffling of a vector's lanes.
template <class Member> constexpr bool goes_in_pairs = !is_array<Member>;
template <int Index, bool Read, bool Written>
constexpr bool goes_in_pairs<array<Index, bf16, Read, Written>> = true;
template <class... Member>
constexpr bool goes_in_pairs<group<Member...>> = (goes_in_pairs<Member> && ...);

struct unaligned_policy : whole_policy {
    template <int Width, class Member> OPGEN_INLINE auto load(const Member &at) const {
        pack<typename traits<Member>::stored, Width> packed;
        memcpy(&packed.words[0], at.data, sizeof packed);
        return packed;
    }
    template <class Member, class Pack>
    OPGEN_INLINE void store(const Member &at, const Pack &packed) const {
        memcpy(at.data, &packed.words[0], sizeof packed);
    }
};

template <class Op> struct mapping {
    using arguments = staged_t<typename Op::opgen_arguments>;
    static constexpr int lanes = on_sheet<arguments>::lanes;

    static constexpr int width = goes_in_pairs<arguments> ? 2 : 1;
    using policy = std::conditional_t<width == 2, unaligned_policy, whole_policy>;

    template <int Width, class Policy = whole_policy>
    static OPGEN_INLINE void run(const arguments &at) {
        fragment<arguments, Width> elements;
        elements.load(Policy(), at);
        elements.template map<Op>(Policy(), at);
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
            for (i64 k = 0; k < lanes / width; k++)
                run<width, policy>(moved(at, k * width));
        }
    }

    static OPGEN_INLINE void rest(const opgen_sheet *sheet) {
        const arguments at = on_sheet<arguments>::start(*sheet);
        const i64 end = sheet->steps;
        OPGEN_NO_UNROLL
        for (i64 k = end & -lanes; k < end; k++)
            run<1>(moved(at, k));
    }

    static opgen_mapper loops() {
        return {lanes, for_this_cpu<whole>(), without_vectors<rest>(), nullptr, false};
    }
};

template <class Op> opgen_status map(const opgen_plan *plan) {
    const opgen_mapper mapper = mapping<Op>::loops();
    return opgen_cpu_map(plan, &mapper);
}

} // namespace opgen::cpu
