#include "symbols.h"

#include "base/process.h"
#include "directives.h"
#include "scan.h"

#include <stdlib.h>
#include <string.h>

static Strings lines_from(const char *command, const char *file, Text input) {
    Program program = {split_words(command), input, NULL, false};
    if (file)
        PUSH(program.command, strchr("-@", *file) ? format("./%s", file) : file);
    Outcome outcome = run_program(program);
    if (!outcome.succeeded)
        fail("cannot read the symbols: %s", string_of(outcome.errors));
    Strings lines = {0};
    for (char *line = outcome.output.data, *end; line && (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        PUSH(lines, line);
    }
    return lines;
}

// The line is nm's: a name, a letter and, if the object defines it, an address and a size.
static void add_symbol(Symbols *symbols, const char *line, const Object *object) {
    Strings fields = split_words(line);
    if (fields.count < 2)
        return;
    const char *letter = fields.items[1];
    Symbol symbol = {.text = fields.items[0], .object = object};
    symbol.state = is_one_of(letter, "U w v") ? WANTED : is_one_of(letter, "W V u") ? WEAK : STRONG;
    symbol.bytes = fields.count > 3 ? strtol(fields.items[3], NULL, 16) : 0;
    PUSH(*symbols, symbol);
}

// `size` has a heading, and then a line for each object, whose fourth field is the total.
static const Object *new_object(const char *name, Strings sizes, int number) {
    Object *object = allocate(sizeof *object);
    object->name = name;
    char *field = number + 1 < sizes.count ? (char *)sizes.items[number + 1] : "";
    for (int at = 0; at < 4; at++)
        object->bytes = strtol(field, &field, 10);
    return object;
}

// In an archive, a line such as "lib.a[one.o]:" starts each member.
static void read_file_of(Symbols *symbols, const char *file) {
    Strings lines = lines_from("nm --portability --extern-only", file, (Text){0});
    Strings sizes = lines_from("size", file, (Text){0});
    const Object *object = new_object(file, sizes, 0);
    int members = 0;
    FOR_EACH (line, lines) {
        const char *end = *line + strlen(*line);
        if (end - *line > 2 && equal(end - 2, "]:"))
            object = new_object(substring(*line, end - 1), sizes, members++);
        else
            add_symbol(symbols, *line, object);
    }
}

// A tag such as [abi:cxx11] is no C++.
static const char *without_tags(const char *text) {
    const char *tag = strstr(text, "[abi:");
    return tag ? format("%s%s", substring(text, tag), without_tags(strchr(tag, ']') + 1)) : text;
}

Symbols read_symbols(Strings files) {
    Symbols symbols = {0};
    Text mangled = {0};
    FOR_EACH (file, files)
        read_file_of(&symbols, *file);
    FOR_EACH (symbol, symbols)
        append_format(&mangled, "%s\n", symbol->text);
    Strings texts = lines_from("c++filt --no-recurse-limit", NULL, mangled);
    Strings names = lines_from("c++filt --no-recurse-limit --no-params", NULL, mangled);
    if (texts.count != symbols.count || names.count != symbols.count)
        fail("c++filt gave %d lines for %d symbols", texts.count, symbols.count);
    for (int at = 0; at < symbols.count; at++) {
        symbols.items[at].text = without_tags(texts.items[at]);
        symbols.items[at].name = without_tags(names.items[at]);
    }
    return symbols;
}

// ---- Their names --------------------------------------------------------------------------------

// Within parentheses, < and > may be comparisons.
static const char *after_arguments(const char *at) {
    int angles = 0, parentheses = 0;
    do {
        parentheses += (*at == '(') - (*at == ')');
        angles += parentheses ? 0 : (*at == '<') - (*at == '>');
    } while (*++at && angles > 0);
    return at;
}

static bool is_operator(const char *part) {
    return starts_with(part, "operator") && end_of_word(part) == part + strlen("operator");
}

const char *last_part(const char *name) {
    const char *last = name;
    for (const char *at = name; *at && !is_operator(last);
         at = *at == '<' ? after_arguments(at) : at + 1)
        last = starts_with(at, "::") ? at + 2 : last;
    return last;
}

const char *without_arguments(const char *name) {
    const char *last = last_part(name), *sign = last;
    if (is_operator(last)) { // whose own < is no bracket
        sign += strlen("operator");
        sign += strspn(sign, " ");
        sign += strspn(sign, "<");
    }
    Text kept = {0};
    for (const char *at = name + strspn(name, ": "); *at;)
        if (*at == '<' && (at < last || at >= sign))
            at = after_arguments(at);
        else if (*at++ != ' ')
            append_bytes(&kept, at - 1, 1);
    return string_of(kept);
}

const char *template_of(Declaration declaration) {
    Span head = declaration.head;
    return without_arguments(
        spelling_of(declaration.is_class ? (Span){head.begin + 1, head.end} : declaration.name));
}

bool belongs_to(const Symbol *symbol, const char *template) {
    if (*symbol->name != *template)
        return false;
    const char *own = without_arguments(symbol->name);
    return equal(own, template) ||
           (starts_with(own, template) && starts_with(own + strlen(template), "::"));
}

bool belongs_to_any(const Symbol *symbol, Strings templates) {
    FOR_EACH (template, templates)
        if (belongs_to(symbol, *template))
            return true;
    return false;
}
