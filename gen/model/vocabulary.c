#include "vocabulary.h"

#include "base/base.h"

#include <string.h>

#define FLAT_MATHS "floor ceil trunc round rint nearbyint lround lrint isnan isinf isfinite signbit"

#define MATHS                                                                                      \
    "exp exp2 exp10 expm1 log log2 log10 log1p sqrt cbrt pow hypot sin cos tan asin acos atan "    \
    "atan2 sinh cosh tanh asinh acosh atanh erf erfc fabs fmin fmax fdim fmod remainder copysign " \
    "fma ldexp"

#define FLAT_HELPERS                                                                               \
    "detach floor_div is_negative random_bits random_uniform random_uniform64 random_normal"

#define HELPERS                                                                                    \
    "abs min max clamp rsqrt sigmoid softplus floor_mod shift_left shift_right convert lowest "    \
    "highest wrapped normal_cdf quick_exp quick_reciprocal quick_silu divide"

// As exp or expf.
static bool is_among(const char *word, const char *maths) {
    const char *last = word + strlen(word) - 1;
    return is_one_of(word, maths) ||
           (*word && *last == 'f' && is_one_of(substring(word, last), maths));
}

bool drops_gradient(const char *word) {
    return is_among(word, FLAT_MATHS) || is_one_of(word, FLAT_HELPERS);
}

bool is_pure_function(const char *word) {
    return drops_gradient(word) || is_among(word, MATHS) || is_one_of(word, HELPERS);
}
