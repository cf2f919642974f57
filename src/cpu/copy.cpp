#include "copy.h"

#include <opgen/cpu/drivers.h>
#include <opgen/cpu/instructions.hpp>

using namespace opgen;

namespace {

template <class E> struct view {
    E *first;
    i64 across, down;
    int onward = 1; // or -1, where the caller goes through memory backwards

    explicit view(const Rectangle &given)
        : first(static_cast<E *>(given.first)), across(given.across), down(given.down) {}

    E *at(i64 x, i64 y) const { return first + x * across + y * down; }
    void turn() { std::swap(across, down); }
    void flip(i64 height) {
        first += (height - 1) * down;
        down = -down;
        onward = -onward;
    }
};

template <class E, int Side> struct square {
    typedef E row __attribute__((vector_size(Side * sizeof(E))));

    template <int From, size_t... K>
    static OPGEN_INLINE void interleave(row &to, const row &a, const row &b,
                                        std::index_sequence<K...>) {
#ifdef __clang__
        to = __builtin_shufflevector(a, b, (K % 2 * Side + From + K / 2)...);
#else
        to = __builtin_shuffle(a, b, row{E(K % 2 * Side + From + K / 2)...});
#endif
    }

    // Each round moves one bit of an element's index from its row to its column.
    static OPGEN_INLINE void transpose(E *to, i64 to_pitch, const E *from, i64 from_pitch) {
        row rows[Side], next[Side];
#pragma GCC unroll 16
        for (int k = 0; k < Side; k++)
            memcpy(&rows[k], from + k * from_pitch, sizeof(row));
#pragma GCC unroll 4
        for (int done = 1; done < Side; done *= 2) {
#pragma GCC unroll 8
            for (int k = 0; k < Side / 2; k++) {
                constexpr auto all = std::make_index_sequence<Side>();
                interleave<0>(next[2 * k], rows[k], rows[k + Side / 2], all);
                interleave<Side / 2>(next[2 * k + 1], rows[k], rows[k + Side / 2], all);
            }
#pragma GCC unroll 16
            for (int k = 0; k < Side; k++)
                rows[k] = next[k];
        }
#pragma GCC unroll 16
        for (int k = 0; k < Side; k++)
            memcpy(to + k * to_pitch, &rows[k], sizeof(row));
    }

    // `to` is contiguous across, and `from` down. The last squares overlap their neighbours.
    static OPGEN_INLINE void cover(view<E> to, view<E> from, i64 width, i64 height) {
        const bool reads_on = goes_on(width, from.across), writes_on = goes_on(height, to.down);
        for (i64 column = 0; column < width; column += Side)
            for (i64 line = 0; line < height; line += Side) {
                const i64 x = smaller(column, width - Side), y = smaller(line, height - Side);
                if (reads_on && line % per_line == 0)
                    ask_for(from.at(x, y) + from.onward * ahead, from.across);
                if (writes_on && column % per_line == 0)
                    ask_for(to.at(x, y) + to.onward * ahead, to.down);
                transpose(to.at(x, y), to.down, from.at(x, y), from.across);
            }
    }

  private:
    static constexpr i64 per_line = 64 / sizeof(E), ahead = 5 * per_line;

    // A few long rows are a fold's lanes, which it takes up again where this copy leaves them. They
    // are still too many for the CPU's own prefetcher.
    static OPGEN_INLINE bool goes_on(i64 rows, i64 pitch) {
        return rows <= OPGEN_LANES && pitch >= 16 * per_line;
    }
    static OPGEN_INLINE void ask_for(const E *first, i64 pitch) {
#pragma GCC unroll 16
        for (int k = 0; k < Side; k++)
            __builtin_prefetch(first + k * pitch);
    }
};

#ifdef __x86_64__

// For contiguous rows of up to OPGEN_LANES, these become masked loads and stores.

template <class E>
OPGEN_WITH_AVX512 void copy_masked(view<E> to, view<E> from, int width, i64 height) {
    for (i64 y = 0; y < height; y++) {
        E *__restrict target = to.at(0, y);
        const E *__restrict source = from.at(0, y);
        OPGEN_INDEPENDENT
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            if (lane < width)
                target[lane] = source[lane];
    }
}

template <class E> OPGEN_WITH_AVX512 void pad_masked(E *rows, view<E> from, int width, i64 height) {
    for (i64 y = 0; y < height; y++, rows += OPGEN_LANES) {
        const E *source = from.at(0, y), last = source[width - 1];
        OPGEN_INDEPENDENT
        for (int lane = 0; lane < OPGEN_LANES; lane++)
            rows[lane] = lane < width ? source[lane] : last;
    }
}

template <class E> constexpr int wide_side = smaller(64 / int(sizeof(E)), 16);

template <class E>
OPGEN_WITH_AVX512 void transpose_wide(view<E> to, view<E> from, i64 width, i64 height) {
    square<E, wide_side<E>>::cover(to, from, width, height);
}
#endif

// Elements that lie in packs of `Count`, as a point's coordinates do, to a row for each, or back.
template <class E, int Count, bool ToRows>
OPGEN_INLINE void regroup(E *packs, E *rows, i64 pitch, i64 length) {
    OPGEN_INDEPENDENT
    for (i64 k = 0; k < length; k++) {
        OPGEN_UNROLL
        for (int row = 0; row < Count; row++)
            if constexpr (ToRows)
                rows[row * pitch + k] = packs[k * Count + row];
            else
                packs[k * Count + row] = rows[row * pitch + k];
    }
}

template <class E, int Count> bool regroup_if(view<E> to, view<E> from, i64 width, i64 height) {
    if (height == Count && from.across == Count)
        cpu::for_this_cpu<regroup<E, Count, true>>()(from.first, to.first, to.down, width);
    else if (width == Count && to.down == Count)
        cpu::for_this_cpu<regroup<E, Count, false>>()(to.first, from.first, from.across, height);
    else
        return false;
    return true;
}

// Unless a side is too short. AVX2 shuffles within halves, and gains nothing on 16-byte rows.
template <class E> bool transpose(view<E> to, view<E> from, i64 width, i64 height) {
    constexpr int side = 16 / sizeof(E);
    if (regroup_if<E, 2>(to, from, width, height) || regroup_if<E, 3>(to, from, width, height) ||
        regroup_if<E, 4>(to, from, width, height))
        return true;
#ifdef __x86_64__
    if (opgen_instruction_set == OPGEN_AVX512 && smaller(width, height) >= wide_side<E>)
        return transpose_wide(to, from, width, height), true;
#endif
    if (smaller(width, height) < side)
        return false;
    return square<E, side>::cover(to, from, width, height), true;
}

template <class E> OPGEN_INLINE void copy_rows(view<E> to, view<E> from, i64 width, i64 height) {
    for (i64 y = 0; y < height; y++) {
        E *__restrict target = to.at(0, y);
        const E *__restrict source = from.at(0, y);
        if (from.across == 1)
            memcpy(target, source, width * sizeof(E));
        else if (from.across == 0)
            for (i64 x = 0; x < width; x++)
                target[x] = *source;
        else
            for (i64 x = 0; x < width; x++)
                target[x] = source[-x];
    }
}

template <class E> OPGEN_SCALAR void copy_each(view<E> to, view<E> from, i64 width, i64 height) {
    for (i64 y = 0; y < height; y++) {
#pragma GCC unroll 4
        for (i64 x = 0; x < width; x++)
            *to.at(x, y) = *from.at(x, y);
    }
}

template <class E> void copy(view<E> to, view<E> from, i64 width, i64 height) {
    const auto turn = [&] { to.turn(), from.turn(), std::swap(width, height); };
    const auto flip = [&] { to.flip(height), from.flip(height); };
    if (to.across == -1) // as in a reversed SCAN
        turn();
    if (to.down == -1)
        flip();
    if (to.across != 1 && to.down == 1)
        turn();
    if (from.down == -1)
        flip();
#ifdef __x86_64__
    if (opgen_instruction_set == OPGEN_AVX512 && to.across == 1 && from.across == 1 &&
        width <= OPGEN_LANES)
        return copy_masked(to, from, int(width), height);
#endif
    constexpr i64 short_row = 6;
    if (to.across == 1 && width >= short_row && u64(from.across + 1) <= 2)
        return cpu::for_this_cpu<copy_rows<E>>()(to, from, width, height);
    if (to.across == 1 && from.down == 1 && transpose(to, from, width, height))
        return;
    if (width < short_row && width < height)
        turn();
    copy_each(to, from, width, height);
}

template <class E> OPGEN_INLINE void pad(E *rows, int width, i64 height) {
    for (E *row = rows; row < rows + height * OPGEN_LANES; row += OPGEN_LANES) {
        const E last = row[width - 1];
        OPGEN_NO_UNROLL
        for (int lane = 0; lane < OPGEN_LANES; lane++) {
            const E own = row[lane];
            row[lane] = lane < width ? own : last;
        }
    }
}

template <class E> void copy_padded(E *rows, view<E> from, int width, i64 height) {
#ifdef __x86_64__
    if (opgen_instruction_set == OPGEN_AVX512 && from.across == 1)
        return pad_masked(rows, from, width, height);
#endif
    copy(view<E>({rows, 1, OPGEN_LANES}), from, width, height);
    cpu::for_this_cpu<pad<E>>()(rows, width, height);
}

// Any other elements than aligned words.
bool is_compound(int bytes, const Rectangle &a, const Rectangle &b) {
    return bytes > 8 || ((bytes | uintptr_t(a.first) | uintptr_t(b.first)) & (bytes - 1));
}

void copy_compounds(i64 bytes, const Rectangle &to, const Rectangle &from, i64 width, i64 height) {
    const bool has_runs = to.across == 1 && from.across == 1;
    for (i64 y = 0; y < height; y++)
        for (i64 x = 0; x < (has_runs ? 1 : width); x++)
            memcpy(static_cast<char *>(to.first) + (x * to.across + y * to.down) * bytes,
                   static_cast<char *>(from.first) + (x * from.across + y * from.down) * bytes,
                   has_runs ? width * bytes : bytes);
}

template <class Work> void with_elements_of(int bytes, const Work &work) {
    bytes == 1 ? work(u8{1}) : bytes == 2 ? work(u16{2}) : bytes == 4 ? work(u32{4}) : work(u64{8});
}

} // namespace

void opgen_copy_rectangle(int element_bytes, Rectangle to, Rectangle from, i64 width, i64 height) {
    if (is_compound(element_bytes, to, from))
        return copy_compounds(element_bytes, to, from, width, height);
    with_elements_of(element_bytes, [&](auto element) {
        using E = decltype(element);
        copy(view<E>(to), view<E>(from), width, height);
    });
}

void opgen_copy_padded(int element_bytes, void *to, Rectangle from, i64 width, i64 height) {
    if (is_compound(element_bytes, from, from)) {
        char *rest = static_cast<char *>(to) + width * element_bytes;
        copy_compounds(element_bytes, {to, 1, OPGEN_LANES}, from, width, height);
        return copy_compounds(element_bytes, {rest, 1, OPGEN_LANES},
                              {rest - element_bytes, 0, OPGEN_LANES}, OPGEN_LANES - width, height);
    }
    with_elements_of(element_bytes, [&](auto element) {
        using E = decltype(element);
        copy_padded(static_cast<E *>(to), view<E>(from), int(width), height);
    });
}
