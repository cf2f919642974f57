#include "types.h"

#include "diagnostic.h"

#include <string.h>

// clang-format off
const TypeInfo type_info[TYPE_COUNT] = {
    {"bool",   "OPGEN_BOOL",   "bool",     "bool",     "natural", "_Bool"},
    {"i8",     "OPGEN_I8",     "int8_t",   "int8_t",   "integer", "int8_t signed-char"},
    {"i16",    "OPGEN_I16",    "int16_t",  "int16_t",  "integer", "int16_t short short-int"},
    {"i32",    "OPGEN_I32",    "int32_t",  "int32_t",  "integer", "int32_t int signed signed-int"},
    {"i64",    "OPGEN_I64",    "int64_t",  "int64_t",  "integer", "int64_t long long-int long-long long-long-int ptrdiff_t"},
    {"u8",     "OPGEN_U8",     "uint8_t",  "uint8_t",  "natural", "uint8_t unsigned-char"},
    {"u16",    "OPGEN_U16",    "uint16_t", "uint16_t", "natural", "uint16_t unsigned-short unsigned-short-int"},
    {"u32",    "OPGEN_U32",    "uint32_t", "uint32_t", "natural", "uint32_t unsigned unsigned-int"},
    {"u64",    "OPGEN_U64",    "uint64_t", "uint64_t", "natural", "uint64_t size_t unsigned-long unsigned-long-int unsigned-long-long unsigned-long-long-int"},
    {"f16",    "OPGEN_F16",    "void",     "float",    "real",    "half __half"},
    {"bf16",   "OPGEN_BF16",   "void",     "float",    "real",    "bfloat16 nv_bfloat16 __nv_bfloat16"},
    {"f32",    "OPGEN_F32",    "float",    "float",    "real",    "float"},
    {"f64",    "OPGEN_F64",    "double",   "double",   "real",    "double"},
    {"f8e4m3", "OPGEN_F8E4M3", "void",     "float",    "real",    "__nv_fp8_e4m3"},
    {"f8e5m2", "OPGEN_F8E5M2", "void",     "float",    "real",    "__nv_fp8_e5m2"},
};

static const struct {
    const char *name;
    TypeSet types;
} sets[] = {
    {"FLOATS",   RANGE(TYPE_F16,    TYPE_F64)},
    {"FP8",      RANGE(TYPE_F8E4M3, TYPE_F8E5M2)},
    {"SIGNED",   RANGE(TYPE_I8,     TYPE_I64)},
    {"UNSIGNED", RANGE(TYPE_U8,     TYPE_U64)},
    {"INTS",     RANGE(TYPE_I8,     TYPE_U64)},
    {"NUMBERS",  RANGE(TYPE_I8,     TYPE_F64)},
    {"ALL",      RANGE(TYPE_BOOL,   TYPE_F8E5M2)},
};
// clang-format on

const TypeInfo *info_of(Type type) {
    static const TypeInfo void_info = {"void", "OPGEN_NO_TYPE", "void", NULL, NULL, ""};
    return type == TYPE_VOID ? &void_info : &type_info[type];
}

bool has_type(TypeSet set, Type type) {
    return set & ONLY(type);
}

Type first_type(TypeSet set) {
    return (Type)__builtin_ctz(set);
}

const char *type_names(TypeSet set) {
    Strings names = {0};
    for (Type t = 0; t < TYPE_COUNT; t++)
        if (has_type(set, t))
            PUSH(names, type_info[t].name);
    return join(names, ", ");
}

Type with_t(Type type, Type t) {
    return type == TYPE_T ? t : type;
}

Type computes_as(Type type) {
    return type >= TYPE_F16 && type <= TYPE_F8E5M2 && type != TYPE_F64 ? TYPE_F32 : type;
}

static bool find_type(const char *spelling, Type *found) {
    for (Type type = 0; type < TYPE_COUNT; type++)
        if (equal(spelling, type_info[type].name) ||
            is_one_of(spelling, type_info[type].spellings)) {
            *found = type;
            return true;
        }
    return false;
}

bool is_type_name(const char *word) {
    Type type;
    return find_type(word, &type) && equal(word, type_info[type].name);
}

bool names_a_type(const char *word) {
    Type type;
    return equal(word, "T") || find_type(word, &type);
}

// std::size_t is size_t.
static Span without_namespace(Span words) {
    const Token *colon = words.begin + is_one_of(words.begin->text, "std opgen");
    bool is_qualified = words.end - colon > 2 && is(colon, ":") && is(colon + 1, ":");
    return is_qualified ? (Span){colon + 2, words.end} : words;
}

static const char *joined(Span words, const char *separator) {
    Strings texts = {0};
    for (const Token *word = words.begin; word < words.end; word++)
        PUSH(texts, word->text);
    return join(texts, separator);
}

// float32 is f32, as in the frameworks. Returns NULL for any other sort of name.
static const char *short_name(const char *word) {
    static const char *const stems[][2] = {{"float", "f"}, {"int", "i"}, {"uint", "u"}};
    for (int at = 0; at < COUNT_OF(stems); at++) {
        const char *name = starts_with(word, stems[at][0])
                               ? format("%s%s", stems[at][1], word + strlen(stems[at][0]))
                               : "";
        if (is_type_name(name))
            return name;
    }
    return NULL;
}

// FLOAT is as near to a set as to a type, so both are offered.
static bool unknown_type(Span words, const char *set_names) {
    Text names = {0};
    for (Type type = 0; type < TYPE_COUNT; type++)
        append_format(&names, "%s %s ", type_info[type].name, type_info[type].spellings);
    const char *spelling = joined(words, " "), *type = short_name(spelling);
    const char *set = type ? NULL : nearest_word(spelling, set_names);
    type = type ? type : nearest_word(spelling, names.data);
    return error_at(words.begin->place, "unknown type '%s'%s", spelling,
                    offer(set && type ? format("%s' or '%s", set, type)
                          : set       ? set
                                      : type));
}

bool parse_type(Span words, Type *type) {
    const char *spelling = joined(without_namespace(words), "-");
    *type = TYPE_T;
    if (equal(spelling, "t"))
        return error_at(words.begin->place, "unknown type 't'; did you mean 'T'?");
    return equal(spelling, "T") || find_type(spelling, type) || unknown_type(words, "");
}

static bool type_or_set(Span words, TypeSet *set) {
    const char *spelling = joined(without_namespace(words), "-");
    Type type;
    if (find_type(spelling, &type)) {
        *set |= ONLY(type);
        return true;
    }
    Text set_names = {0};
    for (int s = 0; s < COUNT_OF(sets); s++) {
        if (equal(spelling, sets[s].name)) {
            *set |= sets[s].types;
            return true;
        }
        append_format(&set_names, "%s ", sets[s].name);
    }
    return unknown_type(words, set_names.data);
}

// Lists nest, since a #define may stand for one.
bool parse_type_set(Span field, TypeSet *set) {
    bool is_list = is_parenthesised(field);
    if (length_of(is_list ? inside(field) : field) == 0)
        return error_at(field.begin->place, "expected a type or a set of types, such as FLOATS");
    if (!is_list)
        return type_or_set(field, set);
    Spans members = split_list(inside(field));
    FOR_EACH (member, members)
        if (!parse_type_set(*member, set))
            return false;
    return true;
}
