#include "spelling.h"

#include "text/directives.h"

const char *qualified_type(const Type *type) {
    return type->class == OPGEN_CLASS_BOOLEAN ? type->name
           : type->class == OPGEN_CLASS_STRUCT
               ? format("opgen::stored_struct<opgen_type_%s>", type->c_type)
               : format("opgen::%s", type->name);
}

const char *stored_type(const Type *type) {
    return type == &axis_t                  ? "storage_t"
           : type->is_axis                  ? format("%s_storage", type->name)
           : opgen_is_compound(type->class) ? qualified_type(type)
                                            : type->name;
}

const char *computed_type(const Type *type) {
    return type->class == OPGEN_CLASS_COMPLEX ? qualified_type(type) : computes_as(type)->name;
}

const char *from_global_scope(Span name) {
    const Token *first = name.begin;
    bool is_qualified = length_of(name) > 2 && first->kind == TOKEN_WORD && is(first + 1, ":") &&
                        is(first + 2, ":");
    return format("%s%s", is_qualified ? "::" : "", spelling_of(name));
}

const char *c_element(const Type *type) {
    return type->class == OPGEN_CLASS_NARROW || opgen_is_compound(type->class) ? "void"
                                                                               : type->c_type;
}

const char *c_scalar(const Type *type) {
    return type->class == OPGEN_CLASS_STRUCT ? "const void *" : computes_as(type)->c_type;
}

const char *scalar_operand(const Type *type, const char *name) {
    if (type->class == OPGEN_CLASS_COMPLEX)
        return format("opgen_complex_operand(%s.real, %s.imag)", name, name);
    const char *member = opgen_is_real(type->class)          ? "real"
                         : type->class == OPGEN_CLASS_STRUCT ? "data"
                         : type->class == OPGEN_CLASS_SIGNED ? "integer"
                                                             : "natural";
    return format("{.%s = %s}", member, name);
}

const char *default_in_c(const Value *fallback) {
    if (fallback->is_number)
        return format("%lld", (long long)fallback->number);
    Text text = {0};
    for (const Token *token = fallback->words.begin; token < fallback->words.end; token++) {
        const char *word = is(token, "INFINITY") ? "__builtin_inf()"
                           : is(token, "NAN")    ? "__builtin_nan(\"\")"
                                                 : token->text;
        append(&text, token->spaced && text.length > 0 ? " " : "");
        for (const char *c = word; *c; c++)
            append_bytes(&text, c, *c != '\''); // C has no separators of digits
    }
    return string_of(text);
}
