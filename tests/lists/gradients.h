#pragma once

template <class X> OPGEN_FN X blend(X a, X b, X t) {
    return a + t * (std::exp(b) - a);
}
