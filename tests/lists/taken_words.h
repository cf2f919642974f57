// The helpers of taken_words.def. Each adds one, so that any other meaning shows.
#pragma once

#define GIVES_ONE(name)                                                                            \
    template <class... Argument> OPGEN_FN float name(Argument...) {                                \
        return 1;                                                                                  \
    }

OPGEN_FN float sigmoid(float) {
    return 1;
}
template <class X> OPGEN_FN X softplus(X) {
    return 1;
}
GIVES_ONE(detach)
GIVES_ONE(random_bits)
GIVES_ONE(random_uniform)
GIVES_ONE(random_normal)
GIVES_ONE(row_sum)
GIVES_ONE(row_mean)
GIVES_ONE(row_max)
GIVES_ONE(row_min)
GIVES_ONE(row_fold)
GIVES_ONE(real)
GIVES_ONE(imag)
GIVES_ONE(conj)
GIVES_ONE(arg)

struct c64 {
    float value;
};

constexpr float row_index = 1;

OPGEN_FN void each(float &y, float x) {
    y = x;
}
OPGEN_FN void where(bool holds, float &y) {
    y += holds;
}
