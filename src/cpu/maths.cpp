// What cpu/maths.hpp links a body's maths to. libmvec rounds differently at each width, so every
// form of a function, the scalar one too, goes to that of the process's instruction set.
#include <opgen/cpu/instructions.hpp>

#include <math.h>

#if defined __x86_64__ && defined __GLIBC__

using namespace opgen;

namespace {

template <class F, int Bytes> struct vector_of {
    typedef F type __attribute__((vector_size(Bytes)));
};
template <class F, int Bytes> using vec = typename vector_of<F, Bytes>::type;

// Those of one argument ignore the second. A form is null if this glibc is too old to have it.
template <class F> struct forms {
    F (*scalar)(F, F);
    vec<F, 16> (*sse)(vec<F, 16>, vec<F, 16>);
    vec<F, 32> (*avx2)(vec<F, 32>, vec<F, 32>);
    vec<F, 64> (*avx512)(vec<F, 64>, vec<F, 64>);
    F zero_below;
};

template <class F> OPGEN_INLINE bool has_any_below(vec<F, 16> x, F limit) {
    return __builtin_ia32_movmskps((vec<float, 16>)(x < limit));
}

template <class F> OPGEN_WITH_AVX2 OPGEN_INLINE bool has_any_below(vec<F, 32> x, F limit) {
    return __builtin_ia32_movmskps256((vec<float, 32>)(x < limit));
}

template <class F> OPGEN_WITH_AVX512 OPGEN_INLINE bool has_any_below(vec<F, 64> x, F limit) {
    constexpr int less = 1, all = -1, as_rounded = 4;
    if constexpr (sizeof(F) == 4)
        return __builtin_ia32_cmpps512_mask(x, limit - vec<F, 64>(), less, all, as_rounded);
    else
        return __builtin_ia32_cmppd512_mask(x, limit - vec<F, 64>(), less, all, as_rounded);
}

// Calls `form` on x and y, repeated until they fill its vectors.
#define OPGEN_DEFINE_CALL(name, TARGET, form, bytes)                                               \
    template <class F>                                                                             \
    TARGET OPGEN_OUT_OF_LINE vec<F, bytes> name##_masked(const forms<F> &f, vec<F, bytes> x) {     \
        const vec<F, bytes> zero = {}, found = f.form(x < f.zero_below ? zero : x, x);             \
        return x < f.zero_below ? zero : found;                                                    \
    }                                                                                              \
    template <class F, class V, size_t... K>                                                       \
    TARGET OPGEN_INLINE V name(const forms<F> &f, V x, V y, std::index_sequence<K...>) {           \
        constexpr size_t count = sizeof(V) / sizeof(F);                                            \
        const vec<F, bytes> all_x = {x[K % count]...}, all_y = {y[K % count]...};                  \
        const vec<F, bytes> found =                                                                \
            f.zero_below < 0 && __builtin_expect(has_any_below(all_x, f.zero_below), false)        \
                ? name##_masked(f, all_x)                                                          \
                : f.form(all_x, all_y);                                                            \
        if constexpr (sizeof(V) == (bytes))                                                        \
            return found;                                                                          \
        V wanted;                                                                                  \
        memcpy(&wanted, &found, sizeof wanted);                                                    \
        return wanted;                                                                             \
    }                                                                                              \
    template <class F, class V> TARGET OPGEN_INLINE V name(const forms<F> &f, V x, V y) {          \
        return name(f, x, y, std::make_index_sequence<(bytes) / sizeof(F)>());                     \
    }                                                                                              \
    template <class F, class V>                                                                    \
    TARGET OPGEN_OUT_OF_LINE V name##_apart(const forms<F> &f, V x, V y) {                         \
        return name(f, x, y);                                                                      \
    }
OPGEN_DEFINE_CALL(with_sse, , sse, 16)
OPGEN_DEFINE_CALL(with_avx2, OPGEN_WITH_AVX2, avx2, 32)
OPGEN_DEFINE_CALL(with_avx512, OPGEN_WITH_AVX512, avx512, 64)

template <class F>
OPGEN_OUT_OF_LINE vec<F, 16> of_narrow(const forms<F> &f, vec<F, 16> x, vec<F, 16> y) {
    if (!f.sse) {
        for (size_t k = 0; k < 16 / sizeof(F); k++)
            x[k] = f.scalar(x[k], y[k]);
        return x;
    }
    return opgen_instruction_set == OPGEN_AVX512 ? with_avx512_apart(f, x, y)
           : opgen_instruction_set == OPGEN_AVX2 ? with_avx2_apart(f, x, y)
                                                 : with_sse(f, x, y);
}

template <class F> OPGEN_OUT_OF_LINE F of_scalar(const forms<F> &f, F x, F y) {
    constexpr vec<F, 16> zero = {};
    return f.sse ? of_narrow(f, x - zero, y - zero)[0] : f.scalar(x, y);
}

// For a vector that is wider than the instruction set's.
template <class F>
OPGEN_OUT_OF_LINE void in_pieces(const forms<F> &f, void *x, const void *y, int bytes) {
    for (int k = 0; k < bytes / 16; k++) {
        vec<F, 16> &own = static_cast<vec<F, 16> *>(x)[k];
        own = of_narrow(f, own, static_cast<const vec<F, 16> *>(y)[k]);
    }
}

#define OPGEN_WITH_AVX __attribute__((target("avx")))

template <class F, class V>
OPGEN_WITH_AVX OPGEN_OUT_OF_LINE V of_32_bytes(const forms<F> &f, V x, V y) {
    if (f.sse && opgen_instruction_set != OPGEN_BASELINE)
        return opgen_instruction_set == OPGEN_AVX2 ? with_avx2_apart(f, x, y)
                                                   : with_avx512_apart(f, x, y);
    return in_pieces(f, &x, &y, sizeof x), x;
}

template <class F, class V>
OPGEN_WITH_AVX512 OPGEN_OUT_OF_LINE V of_64_bytes(const forms<F> &f, V x, V y) {
    return in_pieces(f, &x, &y, sizeof x), x;
}

template <class Form> OPGEN_INLINE bool is_chosen(Form form, opgen_instructions set) {
    return __builtin_expect(form != nullptr, true) &&
           __builtin_expect(opgen_instruction_set == set, true);
}

} // namespace

// The names are those of the vector function ABI: an instruction set, the lanes and the arguments.
#define OPGEN_16_float "4"
#define OPGEN_32_float "8"
#define OPGEN_64_float "16"
#define OPGEN_16_double "2"
#define OPGEN_32_double "4"
#define OPGEN_64_double "8"
#define OPGEN_SECOND_v x
#define OPGEN_SECOND_vv y

#define OPGEN_FORM(symbol, set, bytes, arguments, F, name)                                         \
    extern "C" vec<F, bytes> symbol(vec<F, bytes>, vec<F, bytes>) __asm__(                         \
        "_ZGV" #set "N" OPGEN_##bytes##_##F #arguments "_" name)

#define OPGEN_OWN_FORM(TARGET, set, bytes, name, arguments, F, ...)                                \
    OPGEN_FORM(opgen_##set##_##name, set, bytes, arguments, F, "opgen_" #name);                    \
    TARGET vec<F, bytes> opgen_##set##_##name(vec<F, bytes> x, [[maybe_unused]] vec<F, bytes> y) { \
        const auto &f = forms_of_##name;                                                           \
        const auto w = OPGEN_SECOND_##arguments;                                                   \
        return __VA_ARGS__;                                                                        \
    }

#if __has_attribute(noplt)
#define OPGEN_WEAK __attribute__((weak, noplt))
#else
#define OPGEN_WEAK __attribute__((weak))
#endif

#define OPGEN_VECTOR(name, arguments, F, zero_below)                                               \
    extern "C" F scalar_##name(F, F) __asm__(#name);                                               \
    OPGEN_FORM(sse_##name, b, 16, arguments, F, #name) OPGEN_WEAK;                                 \
    OPGEN_FORM(avx2_##name, d, 32, arguments, F, #name) OPGEN_WEAK;                                \
    OPGEN_FORM(avx512_##name, e, 64, arguments, F, #name) OPGEN_WEAK;                              \
    static const forms<F> forms_of_##name = {scalar_##name, sse_##name, avx2_##name,               \
                                             avx512_##name, zero_below};                           \
    extern "C" F opgen_##name(F x, [[maybe_unused]] F y) {                                         \
        return of_scalar(forms_of_##name, x, OPGEN_SECOND_##arguments);                            \
    }                                                                                              \
    OPGEN_OWN_FORM(, b, 16, name, arguments, F, of_narrow(f, x, w))                                \
    OPGEN_OWN_FORM(OPGEN_WITH_AVX, c, 32, name, arguments, F, of_32_bytes(f, x, w))                \
    OPGEN_OWN_FORM(OPGEN_WITH_AVX2, d, 32, name, arguments, F,                                     \
                   is_chosen(f.avx2, OPGEN_AVX2) ? with_avx2(f, x, w) : of_32_bytes(f, x, w))      \
    OPGEN_OWN_FORM(OPGEN_WITH_AVX512, e, 64, name, arguments, F,                                   \
                   is_chosen(f.avx512, OPGEN_AVX512) ? with_avx512(f, x, w)                        \
                                                     : of_64_bytes(f, x, w))
#include <opgen/cpu/maths.def>

// A linker takes libmvec from -lm only for a name that is not weak.
#if __GLIBC_PREREQ(2, 22)
OPGEN_FORM(needed_sincos, b, 16, vvv, double, "sincos");
__attribute__((used)) static const auto needs_libmvec = needed_sincos;
#endif

#define OPGEN_EXTREME_FORM(TARGET, set, bytes, name, F, beats)                                     \
    OPGEN_FORM(opgen_##set##_##name, set, bytes, vv, F, "opgen_" #name);                           \
    TARGET vec<F, bytes> opgen_##set##_##name(vec<F, bytes> x, vec<F, bytes> y) {                  \
        return ((x beats y) | (y != y)) ? x : y;                                                   \
    }
#define OPGEN_EXTREME(name, F, beats)                                                              \
    extern "C" F opgen_##name(F x, F y) {                                                          \
        return x beats y || y != y ? x : y;                                                        \
    }                                                                                              \
    OPGEN_EXTREME_FORM(, b, 16, name, F, beats)                                                    \
    OPGEN_EXTREME_FORM(OPGEN_WITH_AVX, c, 32, name, F, beats)                                      \
    OPGEN_EXTREME_FORM(OPGEN_WITH_AVX2, d, 32, name, F, beats)                                     \
    OPGEN_EXTREME_FORM(OPGEN_WITH_AVX512, e, 64, name, F, beats)
OPGEN_EXTREME(fminf, float, <)
OPGEN_EXTREME(fmaxf, float, >)
OPGEN_EXTREME(fmin, double, <)
OPGEN_EXTREME(fmax, double, >)

#endif
