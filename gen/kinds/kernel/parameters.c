// A KERNEL's arguments, which read as in C: `T`, `const float *`, `void *` and `T f(T, T)`.
#include "base/diagnostic.h"
#include "model/names.h"
#include "parts.h"
#include "text/code.h"

static bool is_qualifier(const Token *token) {
    return is_one_of(token->text, "const __restrict__ __restrict restrict");
}

static bool c_type(Span span, Argument *argument, const Entry *entry) {
    const Token *star = span.begin;
    while (star < span.end && !is(star, "*"))
        star++;
    Span words = {span.begin, star};
    bool is_pointer = star < span.end, is_const = mentions(words, "const");
    words.begin += length_of(words) > 0 && is(words.begin, "const");
    words.end -= length_of(words) > 0 && is(words.end - 1, "const");
    for (const Token *token = star + 1; token < span.end; token++)
        if (!is_qualifier(token))
            return error_at(token->place, "unexpected '%s' after '*'", token->text);
    if (length_of(words) == 0)
        return error_at(span.end->place, "expected a type before '%s'", span.end->text);
    if (length_of(words) > 1 && find_role(words.begin->text, &argument->role))
        return error_at(span.begin->place, "a KERNEL's arguments have no roles: write 'T *x'");
    argument->role = !is_pointer ? ROLE_SCALAR : is_const ? ROLE_CONST_POINTER : ROLE_POINTER;
    argument->type = &void_type;
    bool is_void = length_of(words) == 1 && is(words.begin, "void");
    return (is_void && is_pointer) || parse_type(words, entry->axes, &argument->type);
}

// `T a` is `T`.
static Span without_name(Span parameter) {
    if (length_of(without(parameter, "const")) < 2)
        return parameter;
    const Token *last = parameter.end - 1;
    bool is_name = last->kind == TOKEN_WORD && !is(last - 1, ":") && !is_qualifier(last) &&
                   !names_a_type(last->text) && !is(last, "char");
    return (Span){parameter.begin, parameter.end - is_name};
}

// T f(T, T)
static bool functor_signature(Span result, Span parameters, Entry *entry) {
    Signature *signature = &entry->wanted;
    Argument returned = {.type = &void_type};
    if (!(length_of(result) == 1 && is(result.begin, "void")) && !c_type(result, &returned, entry))
        return false;
    if (returned.role == ROLE_POINTER || returned.role == ROLE_CONST_POINTER)
        return error_at(result.begin->place, "no functor returns a pointer");
    signature->result = returned.type;
    Spans spans = split_list(parameters);
    FOR_EACH (span, spans) {
        Argument parameter = {0};
        if (!c_type(without_name(*span), &parameter, entry))
            return false;
        PUSH(signature->parameters, parameter);
    }
    return true;
}

// opaque(lib::Params) p
static bool opaque_value(Span span, Argument *argument) {
    const Token *name = span.end - 1;
    if (!is_call((Span){span.begin, name}) || length_of(span) < 5)
        return error_at(argument->place,
                        "expected a type and a name, as in 'opaque(lib::Params) p'");
    *argument = (Argument){name->text, argument->place, ROLE_OPAQUE, .type = &void_type,
                           .spelt_type = inside((Span){span.begin + 1, name})};
    return check_variable_name(name, "an argument");
}

bool parse_kernel_parameter(Span span, Argument *argument, Entry *entry) {
    if (is(span.begin, "opaque") && is(span.begin + 1, "("))
        return opaque_value(span, argument);
    const Token *after_name = span.begin;
    while (after_name < span.end && !is(after_name, "("))
        after_name++;
    Span parameters = {after_name, span.end};
    if (after_name == span.begin || (after_name < span.end && !is_parenthesised(parameters)))
        return error_at(argument->place, "expected a functor such as 'T f(T, T)'");
    const Token *name = after_name - 1;
    Span type = {span.begin, name};
    argument->name = name->text;
    argument->type = &void_type;
    if (!check_variable_name(name, "an argument"))
        return false;
    if (after_name < span.end) {
        argument->role = ROLE_FUNCTOR;
        return functor_signature(type, inside(parameters), entry);
    }
    argument->role = ROLE_STREAM;
    return (length_of(type) == 1 && is_one_of(type.begin->text, "stream cudaStream_t")) ||
           c_type(type, argument, entry);
}
