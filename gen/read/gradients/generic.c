// A derived backward runs the forward's code with a dual number for T. That is the same function
// only if the code treats both types alike. So whatever can tell them apart is refused, in the body
// and in the templates that it reaches: a dual never gets into a function that is no template.
#include "parts.h"

#include "base/diagnostic.h"
#include "emit/rewrite.h"
#include "model/vocabulary.h"
#include "text/code.h"
#include "text/statements.h"

#define OF_BYTES                                                                                   \
    "reinterpret_cast union memcpy memmove memset memcmp __builtin_memcpy asm fprintf sprintf "    \
    "snprintf"
#define OF_TYPES "alignof typeid void_t common_type_t __is_same __is_class"
// These answer for a dual as they do for a float.
#define FAIR_TRAITS                                                                                \
    "is_integral is_integral_v is_unsigned is_unsigned_v is_pointer_v is_negative is_nan"
#define FLOAT_TYPES "float double f32 f64"

typedef struct {
    const Entry *primal;
    Place gradient;
    const HeaderWords *headers;
    Map reached;
} Search;

static bool refuse(const Search *search, const Token *word, const char *fault, const char *remedy) {
    return error_at(word->place,
                    "'%s' %s, so the gradient that %s asks for would be that of "
                    "another function; %s, or write the backward by hand",
                    word->text, fault, spelt_place(search->gradient), remedy);
}

// ---- Words --------------------------------------------------------------------------------------

static bool is_type_parameter(Span code, const Token *word) {
    for (const Token *token = code.begin; token + 1 < code.end; token++)
        if (is_one_of(token->text, "class typename") && is(token + 1, word->text))
            return true;
    return false;
}

// kernel/gradient/dual.hpp answers sizeof(X) for a dual, if the forward has one precision.
static bool is_fair_size(const Search *search, Span code, const Token *word) {
    if (is(word + 1, ".") || (is(word + 1, "(") && find_type(word[2].text)))
        return true;
    return is(word + 1, "(") && is(word + 3, ")") && is_type_parameter(code, word + 2) &&
           has_one_precision(search->primal) &&
           !map_get(&search->headers->global_files, word->place.file);
}

static bool is_trait(const Token *word) {
    return starts_with(word->text, "is_") && is(word + 1, "<") && !word[1].spaced &&
           !is_one_of(word->text, FAIR_TRAITS);
}

// As in `(u32 *)&x`, `(u32 &)x` or `void *`.
static bool starts_punning(const Token *word) {
    return (is_one_of(word->text, "void char") && is(word + 1, "*") && !is(word - 1, "const")) ||
           (find_type(word->text) && is_one_of(word[-1].text, "( const") &&
            is_one_of(word[1].text, "* &") && is(word + 2, ")"));
}

static bool check_words(const Search *search, Span code, bool is_body) {
    for (const Token *word = code.begin; word < code.end; word++) {
        if (word->kind != TOKEN_WORD || (is_body && asks_of_axes(search->primal, code, word)))
            continue;
        if (is_one_of(word->text, OF_BYTES) || (word > code.begin && starts_punning(word)))
            return refuse(search, word, "reaches a number's bytes",
                          "do that to detach(...), in a function that is no template");
        bool asks_size = is(word, "sizeof") && !is_fair_size(search, code, word);
        bool asks_range = is(word, "numeric_limits") && !has_one_precision(search->primal);
        if (asks_size || asks_range || is_trait(word) || is_one_of(word->text, OF_TYPES))
            return refuse(search, word, "asks about a type that may be a dual number",
                          "ask it of T in the body, and pass the answer on");
    }
    return true;
}

// ---- Overloads ----------------------------------------------------------------------------------

static bool names_float(Span code) {
    for (const Token *word = code.begin; word < code.end; word++)
        if (is_one_of(word->text, FLOAT_TYPES))
            return true;
    return false;
}

// Whether a float would choose it over a template, or a template over another.
static bool is_special(const Definition *definition) {
    Span after_name = {definition->name, definition->head.end};
    return names_float(after_name) || mentions(definition->head, "enable_if_t") ||
           mentions(definition->head, "enable_if") || mentions(definition->head, "decltype");
}

// -1 for what is no function.
static int count_parameters(const Definition *definition) {
    for (const Token *token = definition->name; token < definition->head.end; token++)
        if (is(token, "(") && !is(token - 1, "operator"))
            return split_arguments(inside((Span){token, skip_group(token)})).count;
    return -1;
}

static bool has_generic_rival(const Search *search, const Definition *special) {
    FOR_EACH (definition, search->headers->definitions)
        if (definition != special && definition->is_generic &&
            is(definition->name, special->name->text) &&
            count_parameters(definition) == count_parameters(special))
            return true;
    return false;
}

// A dual would find opgen's function of that name. For three of them, the list's own is seen to
// win.
static bool hides_a_rule(const Definition *special, const Token *use) {
    return !special->is_generic && is_pure_function(use->text) && !is(use - 1, ":") &&
           !is_one_of(use->text, "sigmoid softplus detach");
}

static bool check_overloads(const Search *search, const Token *use) {
    FOR_EACH (definition, search->headers->definitions)
        if (is(definition->name, use->text) && is_special(definition) &&
            (has_generic_rival(search, definition) || hides_a_rule(definition, use)))
            return refuse(search, definition->name,
                          "means one thing for floats and another for other types",
                          "make it a single template");
    return true;
}

// ---- All that the body reaches ------------------------------------------------------------------

static bool check_reach(Search *search, Span code);

// A class that is no template may have members that are.
static bool check_definition(Search *search, const Definition *definition) {
    if (definition->is_generic)
        return check_words(search, definition->whole, false) &&
               check_reach(search, definition->whole);
    return mentions(definition->head, "(") || check_reach(search, definition->whole);
}

static bool check_reach(Search *search, Span code) {
    for (const Token *use = code.begin; use < code.end; use++) {
        if (use->kind != TOKEN_WORD || map_get(&search->reached, use->text))
            continue;
        map_put(&search->reached, use->text, search);
        if (!is(use, "operator") && !check_overloads(search, use))
            return false;
        FOR_EACH (definition, search->headers->definitions)
            if (is(definition->name, use->text) && !check_definition(search, definition))
                return false;
    }
    return true;
}

// Whether it is arithmetic on an input that has a gradient.
static const Token *gradient_in(const Entry *primal, Span value) {
    const Token *found = NULL;
    for (const Token *token = value.begin; token < value.end; token++) {
        const Argument *input = find_argument(primal, token->text);
        bool is_call = token->kind == TOKEN_WORD && is(token + 1, "(");
        if (is_one_of(token->text, "< > = ! ? & | . [ {") || find_type(token->text) ||
            (is_call && (!is_pure_function(token->text) || drops_gradient(token->text))))
            return NULL;
        found = input && input->is_wanted && !found ? token : found;
    }
    return found;
}

// The compiler would refuse these too, but with pages of errors, and in a lazy library only later.
static bool check_locals(const Search *search) {
    Span body = search->primal->body;
    for (const Token *type = body.begin; type + 3 < body.end; type++) {
        if (!is_one_of(type->text, FLOAT_TYPES) || type[1].kind != TOKEN_WORD || !is(type + 2, "="))
            continue;
        const Token *input =
            gradient_in(search->primal, (Span){type + 3, end_of_operand(body, type + 3)});
        if (input)
            return error_at(type->place,
                            "'%s' would lose the gradient of '%s', which %s asks for; declare it T "
                            "or auto, or give it detach(...)",
                            type[1].text, input->text, spelt_place(search->gradient));
    }
    return true;
}

bool check_generic(const Entry *primal, Place gradient, const HeaderWords *taken) {
    static const Token operators[] = {{TOKEN_WORD, "operator", {0}, false}};
    Search search = {.primal = primal, .gradient = gradient, .headers = taken};
    return check_locals(&search) && check_words(&search, primal->body, true) &&
           check_reach(&search, primal->body) &&
           check_reach(&search, (Span){operators, operators + 1});
}
