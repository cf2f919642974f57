// Neighbouring elements that move to and from memory in one access, of up to 16 bytes.
#pragma once

#include "storage.hpp"

namespace opgen {

template <class S, int Width, bool = is_compound<S>> struct pack;

template <class S, int Width> struct alignas(Width * sizeof(bits_t<S>)) pack<S, Width, false> {
    static constexpr int element_bits = 8 * sizeof(bits_t<S>), bits = Width * element_bits;
    // Small elements share words, as they will share registers.
    using word = unsigned_of<(element_bits > 32 ? 64 : bits < 32 ? bits : 32) / 8>;
    static constexpr int per_word = sizeof(word) / sizeof(bits_t<S>);

    word words[Width / per_word];

    OPGEN_INLINE bits_t<S> code(int k) const {
        return bits_t<S>(words[k / per_word] >> (k % per_word * element_bits));
    }
    OPGEN_INLINE compute_t<S> operator[](int k) const { return decode<S>(code(k)); }

    static OPGEN_INLINE pack splat(bits_t<S> code) {
        pack packed = {};
        OPGEN_UNROLL
        for (int k = 0; k < Width; k++)
            packed.add(k, code);
        return packed;
    }

    static OPGEN_INLINE pack of(const compute_t<S> (&values)[Width]) {
        pack packed = {};
        if constexpr (is_narrow<S> && Width > 1) {
            OPGEN_UNROLL
            for (int k = 0; k < Width; k += 2)
                packed.add(k, word(format_t<S>::encode_pair(values[k], values[k + 1])));
        } else {
            OPGEN_UNROLL
            for (int k = 0; k < Width; k++)
                packed.add(k, encode<S>(values[k]));
        }
        return packed;
    }

    OPGEN_INLINE void add(int k, word code) {
        words[k / per_word] |= word(code << (k % per_word * element_bits));
    }

    // `from` and `to` are aligned to the whole pack.
    static OPGEN_INLINE pack load(const bits_t<S> *from) {
        if constexpr (Width == 1)
            return {{*from}};
        else
            return *reinterpret_cast<const pack *>(from);
    }

    OPGEN_INLINE void store(bits_t<S> *to) const {
        if constexpr (Width == 1)
            *to = words[0];
        else
            *reinterpret_cast<pack *>(to) = *this;
    }
};

// Complex numbers and structs, which share no words.
template <class S, int Width> struct pack<S, Width, true> {
    bits_t<S> elements[Width];

    OPGEN_INLINE bits_t<S> code(int k) const { return elements[k]; }
    OPGEN_INLINE compute_t<S> operator[](int k) const { return elements[k]; }
    OPGEN_INLINE void add(int k, const bits_t<S> &code) { elements[k] = code; }

    static OPGEN_INLINE pack splat(const bits_t<S> &code) {
        return made([&](int) { return code; });
    }
    static OPGEN_INLINE pack of(const compute_t<S> (&values)[Width]) {
        return made([&](int k) { return values[k]; });
    }

    static OPGEN_INLINE pack load(const bits_t<S> *from) {
        if (has_words(from))
            return bit_cast<pack>(words(*reinterpret_cast<const words *>(from)));
        return made([&](int k) { return from[k]; });
    }

    OPGEN_INLINE void store(bits_t<S> *to) const {
        if (has_words(to)) {
            *reinterpret_cast<words *>(to) = bit_cast<words>(*this);
            return;
        }
        OPGEN_UNROLL
        for (int k = 0; k < Width; k++)
            to[k] = elements[k];
    }

    // A GPU moves it in the largest words that divide it, wherever it is aligned to those.
    static constexpr size_t bytes = Width * sizeof(bits_t<S>),
                            word_bytes = (bytes | 16) & -(bytes | 16);
    struct alignas(word_bytes) words {
        unsigned_of<smaller(word_bytes, 4)> word[bytes / smaller(word_bytes, 4)];
    };

  private:
    static OPGEN_INLINE bool has_words(const void *at) {
        return OPGEN_ARCH != 0 && word_bytes > alignof(bits_t<S>) &&
               (is_complex<S> || uintptr_t(at) % word_bytes == 0);
    }

    template <class Element> static OPGEN_INLINE pack made(Element element) {
        pack packed;
        OPGEN_UNROLL
        for (int k = 0; k < Width; k++)
            packed.elements[k] = element(k);
        return packed;
    }
};

} // namespace opgen
