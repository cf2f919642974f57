// require(condition, "message"). The generator puts the message in the operator's table, and its
// number in the call.
#pragma once

#include "portable.hpp"

#include <opgen/plan.h>

namespace opgen {

// One more than a requirement's number, or zero. No array has this type, so a CPU loop can keep the
// variable in a register, and still vectorises.
enum class unmet : int {};

} // namespace opgen

#ifndef __CUDACC__
extern "C" __attribute__((visibility("hidden"))) __thread opgen::unmet opgen_unmet_requirement;
#endif

namespace opgen {

// A member of an operator's constants, and what its code calls.
struct requirements {
    const char *const **failure;
    const char *const *messages;
    bool is_muted; // while a kernel runs the code on values that are not the caller's

    OPGEN_INLINE requirements value() const { return {failure, messages, false}; }

    template <class Condition>
    OPGEN_INLINE void operator()(const Condition &holds, [[maybe_unused]] int number) const {
        [[maybe_unused]] const bool fails = !holds & !is_muted;
#if OPGEN_ARCH
        if (__builtin_expect(fails, false))
            *failure = messages + number;
#elif !defined __CUDACC__
        const int own = fails ? number + 1 : 0, earlier = int(opgen_unmet_requirement);
        opgen_unmet_requirement = unmet(own > earlier ? own : earlier);
#endif
    }

    // A ROW's body runs in each pass, and is checked once all its collectives are known.
    template <class Condition, class Pass>
    OPGEN_INLINE void operator()(const Condition &holds, int number, const Pass &pass) const {
        if (Pass::knows_all && pass.unmet)
            *pass.unmet = holds ? *pass.unmet : number + 1;
        else if (Pass::knows_all)
            (*this)(holds, number);
    }
};

// The requirements that opgen adds. They come first among those of their kinds.
enum { offsets_are_sorted = 0 };
enum { row_outputs_agree = 0, collectives_are_reached = 1 };

} // namespace opgen
