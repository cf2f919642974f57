// Each argument's part of a tile, in one thread's registers.
#pragma once

#include "exchange.cuh"
#include "place.cuh"

#include <opgen/gpu/memory/transfers.cuh>
#include <opgen/kernel/folded.hpp>
#include <opgen/kernel/fragment.hpp>

namespace opgen::gpu {

template <class Tile, class Member>
using array_in = tile_array<Tile, OPGEN_TILE_ARGUMENTS + traits<Member>::column>;

// A partial output is in its compute type.
template <class Tile, class Member, class S = typename traits<Member>::stored>
using held_in =
    std::conditional_t<array_in<Tile, Member>::use == OPGEN_USE_PARTIAL, compute_t<S>, S>;

// NVRTC would split a plain store that stands under a condition, and put all that leads up to it
// behind a branch.
template <class Pack, class X>
__device__ __forceinline__ void store_if(bool is_wanted, const Pack &packed, X *to) {
    [[maybe_unused]] const auto own = words<Pack>::of(packed);
#define OPGEN_STORE(type, list, ...)                                                               \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global." type " [%1], " list         \
                 "; }" ::"r"(int(is_wanted)),                                                      \
                 "l"(__cvta_generic_to_global(to)), __VA_ARGS__                                    \
                 : "memory")
    if constexpr (sizeof packed == 16)
        OPGEN_STORE("v4.u32", "{%2, %3, %4, %5}", "r"(own.word[0]), "r"(own.word[1]),
                    "r"(own.word[2]), "r"(own.word[3]));
    else if constexpr (sizeof packed == 8)
        OPGEN_STORE("v2.u32", "{%2, %3}", "r"(own.word[0]), "r"(own.word[1]));
    else if constexpr (sizeof packed == 4)
        OPGEN_STORE("u32", "%2", "r"(own.word[0]));
    else if constexpr (sizeof packed == 2)
        OPGEN_STORE("u16", "%2", "h"(u16(*packed.words)));
    else
        OPGEN_STORE("u8", "%2", "h"(u16(*packed.words)));
#undef OPGEN_STORE
}

// A thread at one tile.
template <class Op, class Tile, bool IsMirrored> struct tile_cursor : tile_place<Tile, IsMirrored> {
    const tile_parameter<Op, Tile> *given;

    template <class Array> __device__ __forceinline__ i64 offset_in(int element) const {
        const i64 *strides = given->strides[Array::column];
        return this->template origin_in<Array>(strides) +
               this->template distance_in<Array>(strides, element);
    }

    // Of each array. As integers, these could hang the optimiser of CUDA 13.0 as it looks for their
    // memory space.
    const void *origins[Tile::columns];

    // Returns a bitwise or of the inputs' addresses, which is never -1.
    template <class... Member> __device__ __forceinline__ i64 locate(types<group<Member...>>) {
        return (locate<Member>() | ... | 0);
    }

    template <class Member> __device__ __forceinline__ auto *address(int element) const {
        using array = array_in<Tile, Member>;
        return (bits_t<held_in<Tile, Member>> *)origins[array::column] +
               this->template distance_in<array>(given->strides[array::column], element);
    }

    // Lanes that are seen to count from a multiple of their number can share a random block.
    __device__ __forceinline__ i64 position_of(int element) const {
        using array = tile_array<Tile, OPGEN_TILE_POSITION>;
        const int lane = array::index_of(element) % array::access;
        const i64 first = member<position>(given->arguments).first;
        return ((first + offset_in<array>(element - lane)) & -array::access) + lane;
    }

    __device__ __forceinline__ i64 row_of(int element) const {
        return offset_in<tile_array<Tile, OPGEN_TILE_ROW>>(element);
    }

  private:
    template <class Member> __device__ __forceinline__ i64 locate() {
        if constexpr (is_array<Member>) {
            using array = array_in<Tile, Member>;
            const void *origin =
                (const bits_t<held_in<Tile, Member>> *)member<Member>(given->arguments).data +
                offset_in<array>(0);
            origins[array::column] = origin;
            return traits<Member>::is_read && array::use == OPGEN_USE_PLAIN ? i64(origin) : 0;
        }
        return 0;
    }
};

// A thread's values of one argument, in the order of its packs. Only a small array has several
// items for each index.
template <class Tile, class Member> struct tile_values {
    using array = array_in<Tile, Member>;
    static constexpr int items = traits<Member>::items, size = array::size * items;

    static __device__ __forceinline__ constexpr int place_of(int element, int item) {
        const int index = array::index_of(element);
        return array::interleaved ? index * items + item : item * array::size + index;
    }
    static __device__ __forceinline__ constexpr int element_at(int place) {
        return array::element_of(array::interleaved ? place / items : place % array::size);
    }
    static __device__ __forceinline__ constexpr int item_at(int place) {
        return array::interleaved ? place % items : place / array::size;
    }

    template <class Cursor>
    static __device__ __forceinline__ auto *address(const Cursor &at, int element, int item) {
        auto *first = at.template address<Member>(element);
        if constexpr (traits<Member>::has_small_arrays && !array::interleaved)
            return first + member<Member>(at.given->arguments).offset_of(item);
        else
            return first + item;
    }
    template <class Cursor>
    static __device__ __forceinline__ auto *address(const Cursor &at, int place) {
        return address(at, element_at(place), item_at(place));
    }
    template <class Cursor>
    static __device__ __forceinline__ bool is_visited(const Cursor &at, int place) {
        return at.template visits<array::moves>(element_at(place));
    }
};

// What a body is given for one element.
template <class Member> struct element_value {
    using type = decltype(std::declval<slot<Member, 1> &>().get(0));
    std::remove_reference_t<type> value;
};

// ---- Inputs. `load` comes once before a loop, and in each of its turns. -------------------------

template <class Tile, class Member, bool = traits<Member>::is_read> struct tile_input {
    static constexpr bool changes_in_loop = false;
    slot<Member, 1> constant;

    template <class Cursor> __device__ __forceinline__ void load(const Cursor &at) {
        constant.load(whole_policy(), member<Member>(at.given->arguments));
    }
    template <class Cursor>
    __device__ __forceinline__ element_value<Member> get([[maybe_unused]] const Cursor &at,
                                                         [[maybe_unused]] int element,
                                                         [[maybe_unused]] bool counts) {
        if constexpr (std::is_same_v<Member, position>)
            return {at.position_of(element)};
        else if constexpr (std::is_same_v<Member, requirements>)
            return {{constant.value.failure, constant.value.messages, !counts}};
        else if constexpr (traits<Member>::is_written)
            return {};
        else
            return {constant.value};
    }
    template <class Cursor> __device__ __forceinline__ auto reload(const Cursor &at, int element) {
        return get(at, element, at.has(element));
    }
    template <class Cursor> static __device__ __forceinline__ void prefetch(const Cursor &) {}
    template <class Cursor> __device__ __forceinline__ void stage(const Cursor &, char *&) {}
    template <class Cursor> __device__ __forceinline__ void unstage(const Cursor &, char *&) {}
    __device__ __forceinline__ void forget() {}
};

template <class Tile, class Member> struct tile_input<Tile, Member, true> {
    using array = array_in<Tile, Member>;
    using own = tile_values<Tile, Member>;
    using S = typename traits<Member>::stored;
    static constexpr int access = array::access;
    static constexpr bool changes_in_loop = array::changes_in_loop;

    pack<S, access> packs[own::size / access];

    template <class Cursor> __device__ __forceinline__ void load(const Cursor &at) {
        if constexpr (array::use == OPGEN_USE_PLAIN) {
            static_for<own::size, access>([&](int index) {
                if (own::is_visited(at, index))
                    load_pack(at, index);
            });
        }
    }

    template <class Cursor> static __device__ __forceinline__ void prefetch(const Cursor &at) {
        if constexpr (array::use == OPGEN_USE_PLAIN && array::contiguous == 0 && array::is_whole &&
                      own::items == 1) {
            const int bytes = smaller(at.x.left, at.x.count * at.x.threads) * sizeof(bits_t<S>);
            static_for<array::size, array::template count<0>>([&](int index) {
                if (at.has(array::element_of(index)))
                    prefetch_bytes(at.template address<Member>(array::element_of(index)), bytes);
            });
        }
    }

    // A thread has places of its own in shared memory, and so needs no barrier.
    template <class Cursor> __device__ __forceinline__ void stage(const Cursor &at, char *&shared) {
        for_each_staged(at, shared, [&](int index, pack<S, access> *place) {
            start_copy(place, own::address(at, index));
        });
    }

    template <class Cursor>
    __device__ __forceinline__ void unstage(const Cursor &at, char *&shared) {
        if constexpr (changes_in_loop && !is_staged)
            load(at);
        for_each_staged(at, shared,
                        [&](int index, pack<S, access> *place) { packs[index / access] = *place; });
    }

    template <class Cursor>
    __device__ __forceinline__ element_value<Member> get(const Cursor &at, int element, bool) {
        return made([&](int item) {
            const int index = own::place_of(element, item);
            if (array::use == OPGEN_USE_LATE && index % access == 0)
                load_pack(at, index);
            return packs[index / access][index % access];
        });
    }

    // From memory, and so the element need not be a constant.
    template <class Cursor>
    static __device__ __forceinline__ element_value<Member> reload(const Cursor &at, int element) {
        return made([&](int item) { return decode<S>(*own::address(at, element, item)); });
    }

    // Hides that these are the same values, so that no register keeps what was worked out of them.
    __device__ __forceinline__ void forget() {
        if constexpr (OPGEN_ARCH != 0 && array::use == OPGEN_USE_PLAIN && sizeof *packs >= 4) {
            constexpr int words = sizeof *packs / sizeof *packs->words;
            static_for<own::size / access * words>([&](int at) {
                auto &word = packs[at / words].words[at % words];
                word = opaque(word);
            });
        }
    }

  private:
    template <class Item> static __device__ __forceinline__ auto made(const Item &item_at) {
        element_value<Member> found = {};
        if constexpr (array::use != OPGEN_USE_ABSENT)
            static_for<own::items>([&](int k) { item(found.value, k) = item_at(k); });
        return found;
    }

    static constexpr bool is_staged =
        array::use == OPGEN_USE_PLAIN && changes_in_loop && sizeof(pack<S, access>) >= 4;

    template <class Cursor, class Visit>
    static __device__ __forceinline__ void for_each_staged(const Cursor &at, char *&shared,
                                                           const Visit &visit) {
        if constexpr (is_staged) {
            auto *first = reinterpret_cast<pack<S, access> *>(shared) + threadIdx.x;
            static_for<own::size, access>([&](int index) {
                if (own::is_visited(at, index))
                    visit(index, first + index / access * threads_in<Tile>);
            });
            shared += divide_up(sizeof packs * threads_in<Tile>, 16) * 16;
        }
    }

    template <class Cursor> __device__ __forceinline__ void load_pack(const Cursor &at, int index) {
        packs[index / access] = pack<S, access>::load(own::address(at, index));
    }
};

template <class Group> struct tile_element;

template <class... Member> struct tile_element<group<Member...>> : element_value<Member>... {
    template <class Which> __device__ __forceinline__ auto &get() {
        return element_value<Which>::value;
    }
};

template <class Tile, class Group> struct tile_inputs;

template <class Tile, class... Member>
struct tile_inputs<Tile, group<Member...>> : tile_input<Tile, Member>... {
    template <bool InLoop, class Cursor> __device__ __forceinline__ void load(const Cursor &at) {
        ((tile_input<Tile, Member>::changes_in_loop == InLoop ? tile_input<Tile, Member>::load(at)
                                                              : void()),
         ...);
    }
    template <class Cursor> static __device__ __forceinline__ void prefetch(const Cursor &at) {
        (tile_input<Tile, Member>::prefetch(at), ...);
    }
    template <class Cursor> __device__ __forceinline__ void stage(const Cursor &at) {
        char *shared = shared_memory();
        (tile_input<Tile, Member>::stage(at, shared), ...);
    }
    template <class Cursor> __device__ __forceinline__ void unstage(const Cursor &at) {
        char *shared = shared_memory();
        await_copies();
        (tile_input<Tile, Member>::unstage(at, shared), ...);
    }
    __device__ __forceinline__ void adopt([[maybe_unused]] const tile_inputs &loaded) {
        ((tile_input<Tile, Member>::changes_in_loop
              ? void(static_cast<tile_input<Tile, Member> &>(*this) = loaded)
              : void()),
         ...);
    }
    // Unless the element `counts`, no `require` does.
    template <class Cursor>
    __device__ __forceinline__ tile_element<group<Member...>> get(const Cursor &at, int element,
                                                                  bool counts) {
        return {tile_input<Tile, Member>::get(at, element, counts)...};
    }
    template <class Cursor>
    __device__ __forceinline__ tile_element<group<Member...>> reload(const Cursor &at,
                                                                     int element) {
        return {tile_input<Tile, Member>::reload(at, element)...};
    }
    __device__ __forceinline__ void forget() { (tile_input<Tile, Member>::forget(), ...); }
};

// ---- Outputs ------------------------------------------------------------------------------------

template <class Op, class Tile, class Member, bool IsOfRow, bool = traits<Member>::is_written>
struct tile_output {
    static constexpr bool changes_in_loop = false;

    __device__ __forceinline__ void clear() {}
    template <class... Any> __device__ __forceinline__ void put(const Any &...) {}
    template <class... Any> __device__ __forceinline__ void flush(Any &...) {}
    template <class... Any> static __device__ __forceinline__ bool has_nan(const Any &...) {
        return false;
    }
};

// One that `IsOfRow` takes only the value of a row's first element.
template <class Op, class Tile, class Member, bool IsOfRow>
struct tile_output<Op, Tile, Member, IsOfRow, true> {
    using array = array_in<Tile, Member>;
    using own = tile_values<Tile, Member>;
    using C = compute_t<typename traits<Member>::stored>;
    using value = typename traits<Member>::value;
    using S = held_in<Tile, Member>;
    using fold = folded_at<Op, traits<Member>::column>;
    static constexpr int access = array::access, ignored = IsOfRow ? Tile::folded : 0;
    static constexpr bool changes_in_loop = array::changes_in_loop;

    C values[own::size / access][access];

    __device__ __forceinline__ void clear() {
        if constexpr (array::folds) {
            static_for<own::size>([&](int index) { at_index(index) = fold::identity(); });
        }
    }

    template <class Cursor>
    __device__ __forceinline__ void put(const Cursor &at, int element, const value &found) {
        if (!takes(element))
            return;
        const bool counts = at.has(element) && at.template is_at_origin<ignored>();
        static_for<own::items>(
            [&](int k) { put_item(at, own::place_of(element, k), item(found, k), counts); });
    }

    template <class Cursor>
    __device__ __forceinline__ void flush(const Cursor &at, exchange<Tile> &threads) {
        if constexpr (array::folds) {
            constexpr int axes = all_axes & ~array::moves;
            C totals[own::size];
            static_for<own::size>([&](int index) { totals[index] = at_index(index); });
            threads.template reduce<axes, array::folds_in_cluster ? scope::first_of_cluster
                                                                  : scope::block>(fold(), totals);
            static_for<own::size>([&](int index) {
                at_index(index) = totals[index];
                if (index % access == access - 1)
                    store_pack(at, index / access,
                               at.template leads<axes, array::folds_in_cluster>() &&
                                   at.template has<array::moves>(own::element_at(index)));
            });
        }
    }

    // A GPU tests two values at once.
    static __device__ __forceinline__ bool has_nan(int element, const value &a, const value &b) {
        bool any = false;
        static_for<own::items>(
            [&](int k) { any |= !((item(a, k) < item(b, k)) | (item(a, k) >= item(b, k))); });
        return takes(element) && any;
    }

  private:
    static __device__ __forceinline__ constexpr bool takes(int element) {
        return array::use != OPGEN_USE_ABSENT && tile_part<Tile, ignored>::index_of(element) == 0;
    }

    template <class Cursor>
    __device__ __forceinline__ void put_item(const Cursor &at, int index, C found, bool counts) {
        if constexpr (array::folds) {
            at_index(index) = counts ? fold::combine(at_index(index), found) : at_index(index);
        } else {
            at_index(index) = found;
            if (index % access == access - 1)
                store_pack(at, index / access, counts);
        }
    }

    __device__ __forceinline__ C &at_index(int index) {
        return values[index / access][index % access];
    }

    template <class Cursor>
    __device__ __forceinline__ void store_pack(const Cursor &at, int number, bool is_wanted) const {
        store_if(is_wanted, pack<S, access>::of(values[number]), own::address(at, number * access));
    }
};

template <class Body, class Tile, class = typename Body::arguments> struct tile_outputs;

template <class Body, class Tile, class Member>
using output_in = tile_output<typename Body::op, Tile, Member, Body::template is_of_row<Member>>;

template <class Body, class Tile, class... Member>
struct tile_outputs<Body, Tile, group<Member...>> : output_in<Body, Tile, Member>... {
    template <class Which> using of = output_in<Body, Tile, Which>;
    using values = tile_element<group<Member...>>;

    // One that changes in the loop is cleared and flushed in each turn, and any other once.
    template <bool InLoop> __device__ __forceinline__ void clear() {
        ((of<Member>::changes_in_loop == InLoop ? of<Member>::clear() : void()), ...);
    }
    template <bool InLoop, class Cursor>
    __device__ __forceinline__ void flush(const Cursor &at, exchange<Tile> &threads) {
        ((of<Member>::changes_in_loop == InLoop ? of<Member>::flush(at, threads) : void()), ...);
    }
    template <class Cursor>
    __device__ __forceinline__ void put(const Cursor &at, int element, values &found) {
        (of<Member>::put(at, element, found.template get<Member>()), ...);
    }
    static __device__ __forceinline__ bool has_nan(int element, values &a, values &b) {
        return (of<Member>::has_nan(element, a.template get<Member>(), b.template get<Member>()) |
                ...);
    }
};

} // namespace opgen::gpu
