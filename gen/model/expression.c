#include "expression.h"

#include "base/bounds.h"
#include "base/diagnostic.h"
#include "text/directives.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct Expression {
    const Token *token;
    const char *sign; // or NULL for an operand, which is one of the next two
    const Axis *axis;
    const Value *value;
    const Expression *operands[3];
};

typedef struct {
    const Token *at, *end;
    const Vocabulary *vocabulary;
    int size; // which bounds the depth of every recursion
    const Token *faulty;
    const char *fault;
} Parser;

// From the loosest to the tightest. A sign stands before any shorter one that begins it.
static const struct {
    const char *sign;
    int tightness;
} binary_signs[] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8},
    {"<=", 7}, {">=", 7}, {"<", 7}, {">", 7}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

// ---- Parsing ------------------------------------------------------------------------------------

static const Expression *refuse(Parser *parser, const char *fault) {
    parser->faulty = parser->fault ? parser->faulty : parser->at;
    parser->fault = parser->fault ? parser->fault : fault;
    return NULL;
}

static const Expression *node(Parser *parser, Expression expression) {
    return parser->fault ? NULL
                         : memcpy(allocate(sizeof expression), &expression, sizeof expression);
}

static bool starts_with_sign(const Parser *parser, const char *sign) {
    const Token *token = parser->at;
    for (; *sign; sign++, token++)
        if (token >= parser->end || token->kind != TOKEN_PUNCTUATION || token->text[0] != *sign ||
            (token > parser->at && token->spaced))
            return false;
    return true;
}

static bool accept(Parser *parser, const char *sign) {
    bool found = starts_with_sign(parser, sign);
    parser->at += found ? strlen(sign) : 0;
    return found;
}

static const Value *number_at(const Token *token) {
    Value value = {.is_number = true, .number = is(token, "true")};
    if (token->kind == TOKEN_NUMBER) {
        Text kept = {0};
        for (const char *c = token->text; *c; c++)
            append_bytes(&kept, c, *c != '\'');
        const char *digits = string_of(kept);
        bool is_binary = starts_with(digits, "0b") || starts_with(digits, "0B");
        char *suffix;
        errno = 0;
        value.number = strtoll(digits + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
        if (errno || suffix[strspn(suffix, "uUlL")])
            return NULL;
    } else if (!is_one_of(token->text, "true false")) {
        return NULL;
    }
    return memcpy(allocate(sizeof value), &value, sizeof value);
}

// How many of the next tokens spell the value, or zero.
static int length_of_match(const Parser *parser, const Value *value) {
    if (value->type) {
        const Token *end = parser->at;
        while (end < parser->end && (end->kind == TOKEN_WORD || is(end, ":")))
            end++;
        return type_spelt((Span){parser->at, end}) == value->type ? (int)(end - parser->at) : 0;
    }
    int length = length_of(value->words);
    for (int at = 0; at < length; at++)
        if (parser->at + at >= parser->end || !is(parser->at + at, value->words.begin[at].text))
            return 0;
    return length;
}

static const Expression *unknown_word(Parser *parser) {
    Strings known = {0};
    FOR_EACH (axis, parser->vocabulary->axes)
        PUSH(known, (*axis)->name);
    FOR_EACH (value, parser->vocabulary->values)
        PUSH(known, value_spelling(*value));
    const Token *last = parser->at;
    while (parser->end - last > 3 && is(last + 1, ":") && is(last + 2, ":"))
        last += 3;
    const char *word = spelling_of((Span){parser->at, last + 1});
    return refuse(parser, format("'%s' is no axis and no listed value%s", word,
                                 suggestion(word, join(known, " "))));
}

static const Expression *operand(Parser *parser) {
    Expression own = {parser->at, .value = number_at(parser->at)};
    int length = own.value != NULL;
    own.axis = find_axis(parser->vocabulary->axes, parser->at->text);
    length = own.axis ? 1 : length;
    FOR_EACH (value, parser->vocabulary->values) {
        int matched = (*value)->is_number ? 0 : length_of_match(parser, *value);
        if (matched > length)
            length = matched, own = (Expression){parser->at, .value = *value};
    }
    if (length == 0 && parser->at->kind == TOKEN_WORD)
        return unknown_word(parser);
    if (length == 0)
        return refuse(parser,
                      format("expected an integer or a name, and found '%s'", own.token->text));
    parser->at += length;
    return node(parser, own);
}

static const Expression *conditional(Parser *parser);

static const Expression *unary(Parser *parser) {
    const Token *token = parser->at;
    if (token == parser->end || parser->fault)
        return refuse(parser, "expected an integer or a name before the end");
    if (++parser->size > MAX_EXPRESSION_TERMS)
        return refuse(parser, format("a condition has at most %d terms", MAX_EXPRESSION_TERMS));
    if (accept(parser, "!") || accept(parser, "-") || accept(parser, "+") || accept(parser, "~"))
        return node(parser, (Expression){token, token->text, .operands = {unary(parser)}});
    if (!accept(parser, "("))
        return operand(parser);
    const Expression *inner = conditional(parser);
    return accept(parser, ")") ? inner
                               : refuse(parser, format("unexpected '%s'", parser->at->text));
}

static const Expression *binary(Parser *parser, int loosest) {
    for (const Expression *left = unary(parser);;) {
        const Token *token = parser->at;
        int at = 0;
        while (at < COUNT_OF(binary_signs) && !starts_with_sign(parser, binary_signs[at].sign))
            at++;
        if (!left || at == COUNT_OF(binary_signs) || binary_signs[at].tightness < loosest)
            return left;
        accept(parser, binary_signs[at].sign);
        const Expression *right = binary(parser, binary_signs[at].tightness + 1);
        left = node(parser, (Expression){token, binary_signs[at].sign, .operands = {left, right}});
    }
}

static const Expression *conditional(Parser *parser) {
    const Expression *condition = binary(parser, 1);
    const Token *token = parser->at;
    if (!condition || !accept(parser, "?"))
        return condition;
    const Expression *first = conditional(parser);
    if (!accept(parser, ":"))
        return refuse(parser, "expected ':' after '?'");
    return node(parser,
                (Expression){token, "?", .operands = {condition, first, conditional(parser)}});
}

static const Expression *whole(Parser *parser) {
    const Expression *expression = conditional(parser);
    return parser->at < parser->end ? refuse(parser, format("unexpected '%s'", parser->at->text))
                                    : expression;
}

// ---- Evaluating ---------------------------------------------------------------------------------

typedef struct {
    Instance instance;
    const Token *faulty;
    const char *fault;
} Evaluator;

static int64_t give_up(Evaluator *evaluator, const Expression *at, const char *fault) {
    if (!evaluator->fault)
        *evaluator = (Evaluator){evaluator->instance, at->token, fault};
    return 0;
}

static Value value_of(Evaluator *evaluator, const Expression *expression);

static int64_t number_of(Evaluator *evaluator, const Expression *expression) {
    Value value = value_of(evaluator, expression);
    if (value.is_number)
        return value.number;
    return give_up(evaluator, expression,
                   format("'%s' is no number that opgen knows: only == and != compare it, and with "
                          "another name",
                          value_spelling(&value)));
}

static bool are_equal(Evaluator *evaluator, const Expression *left, const Expression *right) {
    Value a = value_of(evaluator, left), b = value_of(evaluator, right);
    if (a.is_number != b.is_number)
        number_of(evaluator, a.is_number ? right : left);
    return a.is_number || b.is_number ? a.number == b.number : equal(a.key, b.key);
}

static bool shift(bool is_left, int64_t a, int bits, int64_t *result) {
    *result = a >> bits;
    return !is_left || !__builtin_mul_overflow(a, (int64_t)1 << bits, result);
}

// Returns false where C leaves the result undefined.
static bool calculate(const char *sign, int64_t a, int64_t b, int64_t *result) {
    if (is_one_of(sign, "/ %") && (b == 0 || (b == -1 && a == INT64_MIN)))
        return false;
    if (is_one_of(sign, "<< >>"))
        return b >= 0 && b < 63 && shift(*sign == '<', a, (int)b, result);
    if (*sign == '*')
        return !__builtin_mul_overflow(a, b, result);
    if (is_one_of(sign, "+ -"))
        return *sign == '+' ? !__builtin_add_overflow(a, b, result)
                            : !__builtin_sub_overflow(a, b, result);
    *result = equal(sign, "<=")   ? a <= b
              : equal(sign, ">=") ? a >= b
              : *sign == '<'      ? a < b
              : *sign == '>'      ? a > b
              : *sign == '/'      ? a / b
              : *sign == '%'      ? a % b
              : *sign == '&'      ? a & b
              : *sign == '|'      ? a | b
                                  : a ^ b;
    return true;
}

static int64_t result_of(Evaluator *evaluator, const Expression *expression) {
    const char *sign = expression->sign;
    const Expression *left = expression->operands[0], *right = expression->operands[1];
    if (is_one_of(sign, "== !="))
        return are_equal(evaluator, left, right) == (*sign == '=');
    int64_t a = number_of(evaluator, left), result;
    if (is_one_of(sign, "&& ||"))
        return (a != 0) == (*sign == '|') ? a != 0 : number_of(evaluator, right) != 0;
    if (is_one_of(sign, "! ~"))
        return *sign == '!' ? !a : ~a;
    if (right ? calculate(sign, a, number_of(evaluator, right), &result)
              : calculate(sign, 0, a, &result))
        return result;
    return give_up(evaluator, expression, format("'%s' overflows, or divides by zero", sign));
}

static Value value_of(Evaluator *evaluator, const Expression *expression) {
    const Expression *const *operands = expression->operands;
    if (!expression->sign)
        return expression->axis ? *value_in(evaluator->instance, expression->axis->name)
                                : *expression->value;
    if (equal(expression->sign, "?"))
        return value_of(evaluator, operands[number_of(evaluator, operands[0]) ? 1 : 2]);
    return (Value){.is_number = true, .number = result_of(evaluator, expression)};
}

// ---- The three together -------------------------------------------------------------------------

const Expression *parse_expression(Span words, const Vocabulary *vocabulary) {
    Parser parser = {words.begin, words.end, .vocabulary = vocabulary};
    const Expression *expression = whole(&parser);
    if (parser.fault)
        error_at(parser.faulty->place, "in where(...), %s", parser.fault);
    return parser.fault ? NULL : expression;
}

bool evaluate(const Expression *expression, Instance instance, int64_t *result) {
    Evaluator evaluator = {.instance = instance};
    *result = number_of(&evaluator, expression);
    return !evaluator.fault ||
           error_at(evaluator.faulty->place, "in where(...), %s", evaluator.fault);
}

bool is_constant(Span words, int64_t *result) {
    static const Vocabulary none;
    Parser parser = {words.begin, words.end, .vocabulary = &none};
    const Expression *expression = whole(&parser);
    Evaluator evaluator = {.fault = NULL};
    *result = parser.fault ? 0 : number_of(&evaluator, expression);
    return !parser.fault && !evaluator.fault;
}
