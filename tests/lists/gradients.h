#pragma once

template <class X> OPGEN_FN X blend(X a, X b, X t) {
    return a + t * (std::exp(b) - a);
}

template <class X> OPGEN_FN X padded_root(X x) {
    return sqrt(x + (sizeof(X) == 4 ? 0.25F : 1e-12F));
}
