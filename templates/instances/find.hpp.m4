// What the tables of INSTANCES are made of. Each list has a copy, so that it needs nothing else.
#ifndef OPGEN_FIND_HPP
#define OPGEN_FIND_HPP

#include <algorithm>
#include <array>
#include <stdint.h>
#include <string_view>
#include <type_traits>

template <class opgen_type> using opgen_as = opgen_type;

namespace opgen::instances {

template <class X> constexpr bool is_number = std::is_integral_v<X> || std::is_enum_v<X>;

struct key {
    std::string_view text;
    uint64_t bits = 0;
    bool is_negative = false;

    bool operator<(const key &other) const {
        if (bits != other.bits)
            return bits < other.bits;
        return is_negative != other.is_negative ? is_negative : text < other.text;
    }
};

// A value as the list spells it.
struct name : key {
    constexpr name(const char *given) { text = given ? given : ""; }
    template <class X, std::enable_if_t<std::is_class_v<X>, int> = 0>
    constexpr name(const X &given) { text = std::string_view(given); }
};

// Any integer or enumerator. None is narrowed, so 2^32 + 64 is not 64, and 2 is not true.
struct number : key {
    template <class X, std::enable_if_t<is_number<X> && sizeof(X) <= 8, int> = 0>
    constexpr number(X given) {
        bits = uint64_t(given);
        if constexpr (std::is_enum_v<X>)
            *this = std::underlying_type_t<X>(given);
        else if constexpr (std::is_signed_v<X>)
            is_negative = given < 0;
    }
};

template <class... Key> std::array<key, sizeof...(Key)> keys(const Key &...each) {
    return {static_cast<const key &>(each)...};
}

// How an axis that has this value is asked for, and how it is listed.
template <auto Value> using key_t = std::conditional_t<is_number<decltype(Value)>, number, name>;
template <auto Value>
using shown_t = std::conditional_t<is_number<decltype(Value)>, decltype(Value), const char *>;

template <auto Value> constexpr shown_t<Value> shown([[maybe_unused]] const char *spelling) {
    if constexpr (is_number<decltype(Value)>)
        return Value;
    else
        return spelling;
}

// X, but only once Later is known. Until then the compiler passes no judgement on its uses.
template <class X, class Later> using later_t = std::conditional_t<true, X, Later>;

struct row {
    int signature;
    void (*function)();
};

// Only the compiler knows the values of enumerators, so the rows are sorted at their first use.
template <class Table> [[gnu::visibility("hidden")]] const int *sorted_rows() {
    static const auto order = [] {
        std::array<int, Table::opgen_count + 1> all = {};
        for (int at = 0; at < Table::opgen_count; at++)
            all.data()[at] = at;
        std::sort(all.begin(), all.end() - 1,
                  [](int a, int b) { return Table::opgen_keys(a) < Table::opgen_keys(b); });
        return all;
    }();
    return order.data();
}

// The first row whose keys start with those that are wanted and whose signature fits, or else the
// null one at the end.
template <class Table, class Keys> const row &search(const Keys &wanted, const bool *fits = nullptr) {
    const int *first = sorted_rows<Table>(), *last = first + Table::opgen_count;
    const auto keys_of = [](int at) {
        Keys some = {};
        std::copy_n(Table::opgen_keys(at).begin(), some.size(), some.begin());
        return some;
    };
    const row *rows = Table::opgen_rows();
    first = std::partition_point(first, last, [&](int at) { return keys_of(at) < wanted; });
    for (; first < last && !(wanted < keys_of(*first)); first++)
        if (!fits || fits[rows[*first].signature])
            return rows[*first];
    return rows[Table::opgen_count];
}

} // namespace opgen::instances

#endif
