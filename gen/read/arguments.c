#include "arguments.h"

#include "base/diagnostic.h"
#include "emit/spelling.h"
#include "extents.h"
#include "folded.h"
#include "model/expression.h"
#include "model/kind.h"
#include "model/names.h"
#include "text/code.h"

#include <stdlib.h>

static const char *role_words(void) {
    Strings words = {0};
    for (Role role = ROLE_IN, same; role < COUNT_OF(role_info); role++)
        if (find_role(role_info[role].name, &same))
            PUSH(words, role_info[role].name);
    return join(words, " ");
}

// Takes the role, if there is one, off the front of the words before the name.
static bool role(Span *words, Argument *argument) {
    const Token *first = words->begin;
    if (find_role(first->text, &argument->role)) {
        words->begin++;
        return true;
    }
    if (length_of(*words) > 1 && !names_a_type(first->text) &&
        !is_one_of(first->text, "row column") && names_a_type(first[1].text))
        return error_at(first->place, "unknown role '%s'%s", first->text,
                        suggestion(first->text, role_words()));
    return true;
}

// Likewise `row` or `column`. With no type after it, the word is the name of a type axis.
static bool extent(Span *words, Argument *argument, const Entry *entry) {
    const Token *word = words->begin;
    if (length_of(*words) < 2 || !is_one_of(word->text, "row column"))
        return true;
    bool is_row = is(word, "row");
    if (argument->role != ROLE_IN && argument->role != ROLE_OUT &&
        !(is_row && argument->role == ROLE_INOUT))
        return error_at(word->place, "only %s can stand before '%s'",
                        is_row ? "'in', 'out' or 'inout'" : "'in' or 'out'", word->text);
    if (!(entry->kind->row->traits & OPGEN_MAPS_ROWS))
        return error_at(word->place, "a %s has no '%s %s' arguments", kind_name(entry),
                        role_info[argument->role].name, word->text);
    argument->extent = is_row ? OPGEN_EXTENT_ROW : OPGEN_EXTENT_COLUMN;
    if (!argument->fold && argument->role == (is_row ? ROLE_INOUT : ROLE_OUT))
        argument->fold = "add";
    words->begin++;
    return true;
}

static bool array_or_scalar(Span written, Argument *argument, const Entry *entry) {
    Span span = without(written, "const");
    if (length_of(span) == 0)
        span = written;
    if (!take_folded(&span, argument) || !take_extents(&span, argument, entry))
        return false;
    for (const Token *token = span.begin; token < span.end; token++)
        if (token->kind != TOKEN_WORD && !is(token, ":"))
            return error_at(token->place,
                            "unexpected '%s' in an argument, which reads like "
                            "'in T x' for an array or 'T x' for a scalar",
                            token->text);
    const Token *name = span.end - 1;
    Span words = {span.begin, name};
    argument->name = name->text;
    if (length_of(words) > 0 && !(role(&words, argument) && extent(&words, argument, entry)))
        return false;
    if (length_of(words) == 0)
        return error_at(name->place, "an argument needs a type and a name, and here is only '%s'",
                        name->text);
    if (role_info[argument->role].is_written && mentions(written, "const"))
        return error_at(name->place, "'%s' is written, so it cannot be const", name->text);
    return parse_type(words, entry->axes, &argument->type) &&
           check_variable_name(name, "an argument");
}

Span before_default(Span argument) {
    const Token *equals = argument.begin;
    while (equals < argument.end && (equals == argument.begin || !is(equals, "=")))
        equals = skip_group(equals);
    return (Span){argument.begin, equals};
}

static bool is_real_literal(const Token *token) {
    char *suffix;
    const char *digits = default_in_c(&(Value){.words = {token, token + 1}});
    (void)strtod(digits, &suffix);
    return is_one_of(token->text, "INFINITY NAN") ||
           (token->kind == TOKEN_NUMBER && (!*suffix || is_one_of(suffix, "f F")));
}

// Such as -1.0 / 3, which goes into a table in C as it stands.
static bool is_arithmetic(Span words) {
    bool wants_operand = true;
    for (const Token *token = words.begin; token < words.end; token++) {
        bool is_operand = is_real_literal(token);
        if (wants_operand ? !is_operand && !is_one_of(token->text, "+ - (")
                          : !is_one_of(token->text, "+ - * / )"))
            return false;
        wants_operand = !is_operand && !is(token, ")");
    }
    return !wants_operand;
}

static bool read_default(Span words, Argument *argument, const Entry *entry) {
    if (argument->role != ROLE_SCALAR)
        return error_at(argument->place, "only a scalar can have a default, and '%s' is none",
                        argument->name);
    Value *value = allocate(sizeof *value);
    *value = (Value){.words = words, .key = joined(words, " ")};
    value->is_number = is_constant(words, &value->number);
    argument->fallback = value;
    bool takes_reals = false;
    Types types = types_of(argument->type, entry->instances);
    FOR_EACH (type, types)
        if ((*type)->class == OPGEN_CLASS_STRUCT)
            return error_at(argument->place, "'%s' is a struct, which has no default",
                            argument->name);
        else
            takes_reals |= opgen_is_real((*type)->class) || (*type)->class == OPGEN_CLASS_COMPLEX;
    return value->is_number || (takes_reals && is_arithmetic(words)) ||
           error_at(argument->place, "the default of '%s' must be %s", argument->name,
                    takes_reals ? "a number" : "an integer");
}

static bool add_argument(Span whole, Entry *entry) {
    Span span = before_default(whole);
    Argument argument = {.place = span.begin->place, .role = ROLE_SCALAR};
    const Kind *kind = entry->kind;
    if (length_of(span) == 0)
        return error_at(argument.place, "expected an argument before '%s'", span.end->text);
    if (kind->parse_argument ? !kind->parse_argument(span, &argument, entry)
                             : !array_or_scalar(span, &argument, entry))
        return false;
    if (!(kind->roles & ONLY(argument.role)))
        return error_at(argument.place, "a %s has no '%s' arguments", kind_name(entry),
                        role_info[argument.role].name);
    if (find_argument(entry, argument.name))
        return error_at(argument.place, "there are two arguments named '%s'", argument.name);
    if (find_axis(entry->axes, argument.name))
        return error_at(argument.place, "'%s' names both an argument and an axis", argument.name);
    if (span.end < whole.end && !read_default((Span){span.end + 1, whole.end}, &argument, entry))
        return false;
    if (!argument.extent)
        argument.extent =
            argument.role == ROLE_OUT ? kind->row->of_out : role_info[argument.role].extent;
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
    if (spans.count + passed_arguments(entry).count > MAX_ARGUMENTS)
        return error_at(field.begin->place, "an operator has at most %d arguments", MAX_ARGUMENTS);
    bool valid = true;
    FOR_EACH (span, spans)
        valid &= add_argument(*span, entry);
    return valid && check_folded(entry) && check_small_arrays(entry);
}
