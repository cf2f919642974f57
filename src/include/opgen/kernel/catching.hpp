// What the user's host code throws becomes the call's status, since the caller may be C.
#pragma once

#include <opgen/plan.h>

#include <exception>

namespace opgen {

#if __cpp_exceptions

template <class Work> opgen_status catching(const opgen_plan &plan, const Work &work) try {
    return work();
} catch (const std::exception &thrown) {
    return opgen_fail(OPGEN_ERROR_DEVICE, "%s: threw: %s", plan.op->name, thrown.what());
} catch (...) {
    return opgen_fail(OPGEN_ERROR_DEVICE, "%s: threw an exception", plan.op->name);
}

// Carries one exception from any of several threads to the one that waits for them.
class first_exception {
    std::exception_ptr thrown;
    bool is_taken = false;

  public:
    template <class Work> void watch(const Work &work) try { work(); } catch (...) {
        if (!__atomic_exchange_n(&is_taken, true, __ATOMIC_RELAXED))
            thrown = std::current_exception();
    }

    void rethrow() const {
        if (thrown)
            std::rethrow_exception(thrown);
    }
};

#else

template <class Work> opgen_status catching(const opgen_plan &, const Work &work) {
    return work();
}

struct first_exception {
    template <class Work> void watch(const Work &work) { work(); }
    void rethrow() const {}
};

#endif

} // namespace opgen
