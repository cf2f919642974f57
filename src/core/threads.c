// The CPU's threads, which are OpenMP's where it can be used.
#define __STDC_WANT_IEC_60559_BFP_EXT__ // NOLINT(bugprone-reserved-identifier): for femode_t

#include <opgen/runtime.h>

#include <fenv.h>
#include <pthread.h>
#include <stdbool.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static bool is_forked;

static void note_fork(void) {
    is_forked = true;
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

// The fork may have come before this library was loaded. glibc counts forks, and shows the count in
// the upper bits of a `once` whose function is running. Not every kernel's /proc would tell.
static void note_earlier_forks(void) {
    is_forked = once >> 2 != 0;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_once(&once, note_earlier_forks);
    pthread_atfork(NULL, NULL, note_fork);
}

// One, inside the caller's own parallel region, where OpenMP would allocate a team for each call,
// and after a fork, where it would wait for ever for the parent's threads.
int opgen_thread_count(void) {
#ifdef _OPENMP
    return is_forked || omp_in_parallel() ? 1 : omp_get_max_threads();
#else
    return 1;
#endif
}

// XLA, for one, flushes subnormals to zero while it runs.
static femode_t enter_default_modes(void) {
    femode_t before;
    fegetmode(&before);
    fesetmode(FE_DFL_MODE);
    return before;
}

// A new thread inherits the modes of its maker, and OpenMP lends it to other libraries too.
void opgen_parallel_for(int64_t parts, void (*work)(const void *context, int64_t part),
                        const void *context) {
    femode_t callers = enter_default_modes();
    if (parts == 1 || opgen_thread_count() == 1) {
        for (int64_t part = 0; part < parts; part++)
            work(context, part);
    } else {
#pragma omp parallel for schedule(static)
        for (int64_t part = 0; part < parts; part++) {
            femode_t workers = enter_default_modes();
            work(context, part);
            fesetmode(&workers);
        }
    }
    fesetmode(&callers);
}
