#include "arguments.h"

#include "code.h"
#include "diagnostic.h"
#include "names.h"

#define ROLE_WORDS "in out inout lookup uniform target"

// Takes the role, if there is one, off the front of the words before the name.
static bool role(Span *words, Argument *argument) {
    const Token *first = words->begin;
    for (argument->role = 0; argument->role < ROLE_SCALAR; argument->role++)
        if (is(first, role_info[argument->role].name)) {
            words->begin++;
            return true;
        }
    if (length_of(*words) > 1 && !names_a_type(first->text) && names_a_type(first[1].text))
        return error_at(first->place, "unknown role '%s'%s", first->text,
                        suggestion(first->text, ROLE_WORDS));
    return true;
}

static bool array_or_scalar(Span written, Argument *argument) {
    Span span = without(written, "const");
    if (length_of(span) == 0)
        span = written;
    for (const Token *token = span.begin; token < span.end; token++)
        if (token->kind != TOKEN_WORD && !is(token, ":"))
            return error_at(token->place,
                            "unexpected '%s' in an argument, which reads like "
                            "'in T x' for an array or 'T x' for a scalar",
                            token->text);
    const Token *name = span.end - 1;
    Span words = {span.begin, name};
    argument->name = name->text;
    if (length_of(words) > 0 && !role(&words, argument))
        return false;
    if (length_of(words) == 0)
        return error_at(name->place, "an argument needs a type and a name, and here is only '%s'",
                        name->text);
    if (role_info[argument->role].is_written && mentions(written, "const"))
        return error_at(name->place, "'%s' is written, so it cannot be const", name->text);
    return parse_type(words, &argument->type) && check_variable_name(name, "an argument");
}

static bool is_qualifier(const Token *token) {
    return is_one_of(token->text, "const __restrict__ __restrict restrict");
}

// A KERNEL's types read as in C: `T`, `const float *`, `void *`.
static bool c_type(Span span, Argument *argument) {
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
    if (length_of(words) > 1 && is_one_of(words.begin->text, ROLE_WORDS))
        return error_at(span.begin->place, "a KERNEL's arguments have no roles: write 'T *x'");
    argument->role = !is_pointer ? ROLE_SCALAR : is_const ? ROLE_CONST_POINTER : ROLE_POINTER;
    argument->type = TYPE_VOID;
    bool is_void = length_of(words) == 1 && is(words.begin, "void");
    return (is_void && is_pointer) || parse_type(words, &argument->type);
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
static bool functor_signature(Span result, Span parameters, Signature *signature) {
    Argument returned = {.type = TYPE_VOID};
    if (!(length_of(result) == 1 && is(result.begin, "void")) && !c_type(result, &returned))
        return false;
    if (returned.role == ROLE_POINTER || returned.role == ROLE_CONST_POINTER)
        return error_at(result.begin->place, "no functor returns a pointer");
    signature->result = returned.type;
    Spans spans = split_list(parameters);
    FOR_EACH (span, spans) {
        Argument parameter = {0};
        if (!c_type(without_name(*span), &parameter))
            return false;
        PUSH(signature->parameters, parameter);
    }
    return true;
}

static bool kernel_parameter(Span span, Argument *argument, Entry *entry) {
    const Token *after_name = span.begin;
    while (after_name < span.end && !is(after_name, "("))
        after_name++;
    Span parameters = {after_name, span.end};
    if (after_name == span.begin || (after_name < span.end && !is_parenthesised(parameters)))
        return error_at(argument->place, "expected a functor such as 'T f(T, T)'");
    const Token *name = after_name - 1;
    Span type = {span.begin, name};
    argument->name = name->text;
    if (!check_variable_name(name, "an argument"))
        return false;
    if (after_name < span.end) {
        argument->role = ROLE_FUNCTOR;
        return functor_signature(type, inside(parameters), &entry->wanted);
    }
    argument->role = ROLE_STREAM;
    return (length_of(type) == 1 && is_one_of(type.begin->text, "stream cudaStream_t")) ||
           c_type(type, argument);
}

static bool add_argument(Span span, Entry *entry) {
    Argument argument = {.place = span.begin->place};
    if (length_of(span) == 0)
        return error_at(argument.place, "expected an argument before '%s'", span.end->text);
    if (entry->kind == KIND_KERNEL ? !kernel_parameter(span, &argument, entry)
                                   : !array_or_scalar(span, &argument))
        return false;
    if (!(kind_info[entry->kind].roles & ONLY(argument.role)))
        return error_at(argument.place, "a %s has no '%s' arguments", kind_info[entry->kind].name,
                        role_info[argument.role].name);
    if (find_argument(entry, argument.name))
        return error_at(argument.place, "there are two arguments named '%s'", argument.name);
    PUSH(entry->arguments, argument);
    return true;
}

bool parse_arguments(Span field, Entry *entry) {
    if (!is_parenthesised(field))
        return error_at(field.begin->place,
                        "expected the arguments in parentheses, such as (in T x, out T y)");
    Span list = inside(field);
    if (length_of(list) == 1 && is(list.begin, "void"))
        return true;
    Spans spans = split_list(list);
    if (spans.count > MAX_ARGUMENTS)
        return error_at(field.begin->place, "an operator has at most %d arguments", MAX_ARGUMENTS);
    bool valid = true;
    FOR_EACH (span, spans)
        valid &= add_argument(*span, entry);
    return valid;
}
