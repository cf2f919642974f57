#include "called.h"

#include "base/diagnostic.h"
#include "text/directives.h"
#include "text/lex.h"
#include "text/symbols.h"

#include <stdlib.h>
#include <string.h>

// A function's symbol, as in `result scope::last(parameters) qualifiers`.
typedef struct {
    const char *result; // which only a function template's symbol has
    const char *name, *scope, *last;
    Span parameters;
    const char *qualifiers;
} Function;

static Function parts_of(const Symbol *symbol, const char *start) {
    const char *name = symbol->name, *last = last_part(name);
    Span rest = tokens_of(start + strlen(name), (Place){"", 0});
    const Token *after = skip_group(rest.begin), *end = after;
    while (end < rest.end && !is(end, ")")) // as after a result that points to a function
        end++;
    return (Function){substring(symbol->text, start),
                      name,
                      substring(name, last > name ? last - 2 : name),
                      last,
                      (Span){rest.begin, after},
                      spelling_of((Span){after, end})};
}

static bool is_constructor(const Function *function) {
    return equal(without_arguments(function->last), last_part(without_arguments(function->scope)));
}

static bool has_no_result(const Function *function) {
    bool converts = starts_with(function->last, "operator ") &&
                    !is_one_of(without_arguments(function->last + strlen("operator ")),
                               "new new[] delete delete[]");
    return converts || *function->last == '~' || is_constructor(function);
}

// The symbol may have none, or one that is no C++, so the compiler works it out from a call.
static const char *result_of(const Function *function) {
    if (*function->result && !strchr(function->result, '('))
        return function->result;
    Spans types = split_arguments(inside(function->parameters));
    Strings values = {0};
    FOR_EACH (type, types)
        if (!is(type->begin, "."))
            PUSH(values, format("opgen_value<%s>()", spelling_of(*type)));
    const char *callee = function->name, *qualifiers = function->qualifiers;
    if (strchr(function->scope, '<') || *qualifiers)
        callee = format("opgen_value<%s %s%s>().%s", function->scope, qualifiers,
                        strchr(qualifiers, '&') ? "" : "&", function->last);
    return format("decltype(%s(%s)) ", callee, join(values, ", "));
}

static const char *instantiation_of(const Symbol *symbol, int number) {
    const char *start = strstr(symbol->text, format("%s(", symbol->name));
    if (!start) // a variable
        return format("template decltype(%s) %s;", symbol->name, symbol->name);
    Function function = parts_of(symbol, start);
    const char *parameters = spelling_of(function.parameters), *qualifiers = function.qualifiers;
    // An explicit instantiation must say whether it is __global__, which the symbol does not, and
    // may not repeat one that the user's file has.
    if (*function.result && !strchr(function.scope, '<'))
        return format("__attribute__((used)) static const auto opgen_%d = opgen_address<auto %s %s "
                      "-> %s>(&%s);",
                      number, parameters, qualifiers, result_of(&function), function.name);
    const char *name = is_constructor(&function)
                           ? format("%s::%s", function.scope, without_arguments(function.last))
                           : function.name;
    return format("template %s%s%s%s%s;", has_no_result(&function) ? "" : result_of(&function),
                  name, parameters, *qualifiers ? " " : "", qualifiers);
}

// ---- Which are wanted ---------------------------------------------------------------------------

static const char *unnameable_type_in(const Symbol *symbol) {
    static const char *const signs[][2] = {
        {"{lambda", "a lambda"},
        {"__nv_dl_", "a lambda"},
        {"__nv_hdl_", "a lambda"},
        {"{unnamed", "a type with no name"},
        {"(anonymous namespace)", "a type in an anonymous namespace"},
        {")::", "a function's local type"},
        {" const::", "a function's local type"},
        {"<main::", "a function's local type"},
        {" main::", "a function's local type"},
    };
    for (int at = 0; at < COUNT_OF(signs); at++)
        if (strstr(symbol->name, signs[at][0]))
            return signs[at][1];
    return NULL;
}

static const Entry *entry_for_symbol(const Unit *unit, const Symbol *symbol) {
    FOR_EACH (entry, unit->entries)
        FOR_EACH (name, (*entry)->called)
            if (strchr(symbol->name, '<') &&
                belongs_to(symbol, without_arguments(spelling_of(*name))))
                return *entry;
    return NULL;
}

static int compare_symbols(const void *a, const void *b) {
    return strcmp(((const Symbol *)a)->text, ((const Symbol *)b)->text);
}

// One that an object defines weakly still counts, since that object may be this unit's own.
static Symbols wanted_from(const Unit *unit, Symbols all) {
    Map settled = {0};
    Symbols wanted = {0};
    FOR_EACH (symbol, all)
        if (symbol->state == STRONG)
            map_put(&settled, symbol->text, symbol);
    FOR_EACH (symbol, all)
        if (symbol->state == WANTED && !map_get(&settled, symbol->text) &&
            entry_for_symbol(unit, symbol)) {
            map_put(&settled, symbol->text, symbol);
            PUSH(wanted, *symbol);
        }
    if (wanted.count > 0)
        qsort(wanted.items, wanted.count, sizeof(Symbol), compare_symbols);
    return wanted;
}

Calls calls_into(const Unit *unit, const Library *library) {
    Symbols wanted = unit->is_called ? wanted_from(unit, *library->symbols) : (Symbols){0};
    Calls calls = {0};
    FOR_EACH (symbol, wanted) {
        Place place = entry_for_symbol(unit, symbol)->place;
        if (unnameable_type_in(symbol)) {
            error_at(place,
                     "%s calls %s, and no other file can name %s; give it a name in a header that "
                     "from(...) includes",
                     symbol->object->name, symbol->name, unnameable_type_in(symbol));
            continue;
        }
        PUSH(calls, ((Called){instantiation_of(symbol, calls.count), symbol->object->name, place}));
    }
    return calls;
}
