// A caller's number as a scalar argument. A float is rounded; an integer must fit exactly.
#include "planner.h"

#include <inttypes.h>

static bool is_signed(opgen_type type) {
    return opgen_types[type].class == OPGEN_CLASS_SIGNED;
}

static double as_real(const opgen_arg *given, opgen_type type) {
    bool is_double = type == OPGEN_F64 ||
                     type == OPGEN_C128; // an integer goes straight to float, so as to round once
    if (given->kind == OPGEN_ARG_INT)
        return is_double ? (double)given->value.integer : (float)given->value.integer;
    if (given->kind == OPGEN_ARG_UINT)
        return is_double ? (double)given->value.natural : (float)given->value.natural;
    return given->value.real;
}

typedef struct {
    bool is_negative;
    uint64_t bits; // two's complement
} Whole;

static bool as_whole(const opgen_arg *given, Whole *whole) {
    if (given->kind != OPGEN_ARG_FLOAT) {
        bool is_negative = given->kind == OPGEN_ARG_INT && given->value.integer < 0;
        *whole = (Whole){is_negative, given->value.natural};
        return true;
    }
    double real = given->value.real;
    if (!(real >= -0x1p63 && real < 0x1p64))
        return false;
    *whole = (Whole){real < 0, real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real};
    return real == (real < 0 ? (double)(int64_t)whole->bits : (double)whole->bits);
}

static bool fits(Whole whole, opgen_type type) {
    size_t value_bits = type == OPGEN_BOOL ? 1 : 8 * opgen_type_size(type) - is_signed(type);
    uint64_t highest = UINT64_MAX >> (64 - value_bits);
    return whole.is_negative ? is_signed(type) && ~whole.bits <= highest : whole.bits <= highest;
}

static Phrase number_phrase(const opgen_arg *given) {
    Phrase phrase = {""};
    if (given->kind == OPGEN_ARG_FLOAT)
        opgen_add_to_phrase(&phrase, "%.17g", given->value.real);
    else if (given->kind == OPGEN_ARG_INT)
        opgen_add_to_phrase(&phrase, "%" PRId64, given->value.integer);
    else
        opgen_add_to_phrase(&phrase, "%" PRIu64, given->value.natural);
    return phrase;
}

static opgen_status bind_complex(const opgen_op *op, int arg, const opgen_c128 *given,
                                 opgen_operand *operand) {
    if (!given)
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is NULL");
    *operand = opgen_complex_operand(given->real, given->imag);
    return OPGEN_OK;
}

opgen_status opgen_bind_scalar(const opgen_op *op, int arg, opgen_type type, const opgen_arg *given,
                               opgen_operand *operand) {
    if (opgen_types[type].class == OPGEN_CLASS_COMPLEX && given->kind == OPGEN_ARG_COMPLEX)
        return bind_complex(op, arg, given->value.pointer, operand);
    if (given->kind < OPGEN_ARG_FLOAT || given->kind > OPGEN_ARG_UINT)
        return opgen_refuse(OPGEN_ERROR_TYPE, op, arg, "must be a %snumber",
                            given->kind == OPGEN_ARG_COMPLEX ? "real " : "");
    if (opgen_types[type].class == OPGEN_CLASS_COMPLEX) {
        *operand = opgen_complex_operand(as_real(given, type), 0);
        return OPGEN_OK;
    }
    if (opgen_is_real(opgen_types[type].class)) {
        operand->real = as_real(given, type);
        return OPGEN_OK;
    }
    Whole whole;
    if (!as_whole(given, &whole) || !fits(whole, type))
        return opgen_refuse(OPGEN_ERROR_VALUE, op, arg, "is %s, which %s cannot hold",
                            number_phrase(given).text, opgen_type_name(type));
    operand->natural = whole.bits;
    return OPGEN_OK;
}
