#include "types.h"

#include "base/diagnostic.h"

#include <string.h>

static const Type table[] = {
#define OPGEN_TYPE(constant, name, class, bits, code, c_type, header, common, sets, spellings)     \
    {#name, "OPGEN_" #constant, #c_type, header, sets, spellings, OPGEN_CLASS_##class, false, 0},
#include <opgen/types.def>
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_TYPE(type)                                                                        \
    for (const Type *type = table; type < table + COUNT_OF(table); type++)                         \
        if (type->class != OPGEN_CLASS_STRUCT)
// NOLINTEND(bugprone-macro-parentheses)

static Map structs;
static int struct_count;

const Type axis_t = {.name = "T", .header = "", .is_axis = true};
const Type void_type = {
    .name = "void", .constant = "OPGEN_NO_TYPE", .c_type = "void", .header = ""};

const Type *new_axis_type(const char *name) {
    Type *type = allocate(sizeof *type);
    *type = axis_t;
    type->name = name;
    return type;
}

const Type *declare_struct(const char *name, const char *symbol) {
    Type *type = allocate(sizeof *type);
    *type = (Type){
        name, "OPGEN_STRUCT", symbol, "", .class = OPGEN_CLASS_STRUCT, .number = ++struct_count};
    map_put(&structs, name, type);
    return type;
}

void forget_structs(void) {
    structs = (Map){0};
    struct_count = 0;
}

int compare_type_order(const Type *a, const Type *b) {
    return a && b && (a->number || b->number) ? a->number - b->number : (a > b) - (a < b);
}

void add_type(Types *types, const Type *type) {
    FOR_EACH (known, *types)
        if (*known == type)
            return;
    PUSH(*types, type);
    const Type **at = types->items + types->count - 1;
    for (; at > types->items && compare_type_order(at[-1], type) > 0; at--)
        at[0] = at[-1];
    *at = type;
}

const Type *find_type(const char *spelling) {
    FOR_EACH_TYPE (type)
        if (equal(spelling, type->name) || is_one_of(spelling, type->spellings))
            return type;
    return map_get(&structs, spelling);
}

const Type *computes_as(const Type *type) {
    return type->class == OPGEN_CLASS_NARROW ? find_type("f32") : type;
}

bool is_type_name(const char *word) {
    const Type *type = find_type(word);
    return type && !opgen_is_compound(type->class) && equal(word, type->name);
}

bool names_a_type(const char *word) {
    const Type *type = find_type(word);
    return equal(word, axis_t.name) || (type && !opgen_is_compound(type->class));
}

// std::size_t is size_t.
static Span without_namespace(Span words) {
    const Token *colon = words.begin + is_one_of(words.begin->text, "std opgen");
    bool is_qualified = words.end - colon > 2 && is(colon, ":") && is(colon + 1, ":");
    return is_qualified ? (Span){colon + 2, words.end} : words;
}

// float32 is f32, as in the frameworks. Returns NULL for any other sort of name.
static const char *short_name(const char *word) {
    static const char *const stems[][2] = {
        {"float", "f"}, {"int", "i"}, {"uint", "u"}, {"complex", "c"}};
    for (int at = 0; at < COUNT_OF(stems); at++) {
        const char *name = starts_with(word, stems[at][0])
                               ? format("%s%s", stems[at][1], word + strlen(stems[at][0]))
                               : "";
        if (*name && find_type(name))
            return name;
    }
    return NULL;
}

// FLOAT is as near to a set as to a type, so both are offered.
static bool unknown_type(Span words, const char *sets) {
    Text names = {0};
    FOR_EACH_TYPE (known)
        append_format(&names, "%s %s ", known->name, known->spellings);
    const char *spelling = joined(words, " "), *type = short_name(spelling);
    const char *set = type ? NULL : nearest_word(spelling, sets);
    type = type ? type : nearest_word(spelling, names.data);
    return error_at(words.begin->place, "unknown type '%s'%s", spelling,
                    offer(set && type ? format("%s' or '%s", set, type)
                          : set       ? set
                                      : type));
}

const Type *type_spelt(Span words) {
    return length_of(words) > 0 ? find_type(joined(without_namespace(words), "-")) : NULL;
}

bool parse_element_type(Span words, const Type **type) {
    if (length_of(words) == 1 && is(words.begin, "t"))
        return error_at(words.begin->place, "unknown type 't'; did you mean 'T'?");
    *type = equal(joined(without_namespace(words), "-"), axis_t.name) ? &axis_t : type_spelt(words);
    return *type || unknown_type(words, "");
}

static const char *set_names(void) {
    Text names = {0};
    FOR_EACH_TYPE (type)
        append_format(&names, "%s ", type->sets);
    return string_of(names);
}

bool is_set_name(const char *word) {
    return is_one_of(word, set_names());
}

static bool type_or_set(Span words, Types *set) {
    const char *spelling = joined(without_namespace(words), "-");
    const Type *named = find_type(spelling);
    bool is_known = named;
    if (named)
        add_type(set, named);
    FOR_EACH_TYPE (type)
        if (is_one_of(spelling, type->sets)) {
            add_type(set, type);
            is_known = true;
        }
    return is_known || unknown_type(words, set_names());
}

// Lists nest, since a #define may stand for one.
bool parse_type_set(Span field, Types *set) {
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
