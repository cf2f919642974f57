#include "spelling.h"

#include "text/directives.h"

const char *qualified_type(const Type *type) {
    return type->class == OPGEN_CLASS_BOOLEAN ? type->name : format("opgen::%s", type->name);
}

const char *stored_type(const Type *type) {
    return type == &axis_t ? "storage_t"
           : type->is_axis ? format("%s_storage", type->name)
                           : type->name;
}

const char *computed_type(const Type *type) {
    return computes_as(type)->name;
}

const char *from_global_scope(Span name) {
    const Token *first = name.begin;
    bool is_qualified = length_of(name) > 2 && first->kind == TOKEN_WORD && is(first + 1, ":") &&
                        is(first + 2, ":");
    return format("%s%s", is_qualified ? "::" : "", spelling_of(name));
}

const char *c_element(const Type *type) {
    return type->class == OPGEN_CLASS_NARROW ? "void" : type->c_type;
}

const char *c_scalar(const Type *type) {
    return computes_as(type)->c_type;
}

const char *operand_member(const Type *type) {
    return opgen_is_real(type->class)          ? "real"
           : type->class == OPGEN_CLASS_SIGNED ? "integer"
                                               : "natural";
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
