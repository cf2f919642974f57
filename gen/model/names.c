#include "names.h"

#include "base/bounds.h"
#include "base/diagnostic.h"
#include "types.h"

#include <ctype.h>
#include <string.h>

static const char cpp_keywords[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq";

static const char python_keywords[] =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";

// Macros of the standard headers and compilers that a person might well choose as a name.
static const char macros[] = "EOF I INFINITY NAN NULL assert complex errno linux stderr stdin "
                             "stdout unix";

static bool is_identifier(const char *word) {
    for (const char *c = word; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_')
            return false;
    return *word && !isdigit((unsigned char)*word);
}

static bool belongs_to_opgen(const char *name) {
    return equal(name, "opgen") || starts_with(name, "opgen_") || starts_with(name, "OPGEN_");
}

static bool check_name(const Token *name, const char *what) {
    if (!is_identifier(name->text))
        return error_at(name->place, "'%s' cannot name %s: use ASCII letters, digits and '_'",
                        name->text, what);
    if (strlen(name->text) > MAX_NAME_LENGTH)
        return error_at(name->place, "the name of %s has at most %d characters", what,
                        MAX_NAME_LENGTH);
    if (belongs_to_opgen(name->text))
        return error_at(name->place, "'%s' cannot name %s: opgen uses such names itself",
                        name->text, what);
    return true;
}

bool check_operator_name(const Token *name) {
    return check_name(name, "an operator");
}

bool check_variable_name(const Token *name, const char *what) {
    const char *text = name->text;
    if (is_one_of(text, cpp_keywords))
        return error_at(name->place, "'%s' cannot name %s: it is a C++ keyword", text, what);
    const Type *type = find_type(text);
    if (is_type_name(text) || (type && type->class == OPGEN_CLASS_STRUCT) ||
        is_one_of(text, "T storage_t literal_t"))
        return error_at(name->place, "'%s' cannot name %s: it is a type", text, what);
    if (is_one_of(text, "EOF INFINITY NAN NULL errno"))
        return error_at(name->place, "'%s' cannot name %s: it is a macro in C++", text, what);
    return check_name(name, what);
}

bool check_axis_name(const Token *name, bool is_of_instances) {
    if (is_of_instances && is(name, "T"))
        return true;
    if (!is_of_instances && is_one_of(name->text, "i n a b acc"))
        return error_at(name->place, "'%s' cannot name an axis: an entry's code has it already",
                        name->text);
    return check_variable_name(name, "an axis");
}

bool is_valid_prefix(const char *prefix) {
    return is_identifier(prefix) && strlen(prefix) <= MAX_NAME_LENGTH &&
           !belongs_to_opgen(prefix) && !is_one_of(prefix, cpp_keywords) &&
           !is_one_of(prefix, macros) && !is_one_of(prefix, "std cuda") && !names_a_type(prefix);
}

const char *cpp_name(const char *name) {
    bool is_taken = is_one_of(name, cpp_keywords) || is_one_of(name, macros) ||
                    equal(name, "device"); // the namespace of ops.cuh
    return is_taken ? format("%s_", name) : name;
}

const char *python_name(const char *name) {
    return is_one_of(name, python_keywords) ? format("%s_", name) : name;
}

bool is_reserved_in_c(const char *name) {
    return equal(name, "restrict") || is_one_of(name, macros) || names_a_type(name);
}
