#include "probe.h"

#include "base/home.h"
#include "base/process.h"
#include "emit/instances/describe.h"
#include "model/substitute.h"
#include "text/code.h"
#include "text/directives.h"
#include "text/lex.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START "opgen_start_of_the_text"
#define CLASS "opgen_class<"

static const char *new_temporary_file(const char *text) {
    const char *folder = getenv("TMPDIR");
    char *path = (char *)format("%s/opgen-XXXXXX", folder ? folder : "/tmp");
    int file = mkstemp(path);
    if (file < 0 || dprintf(file, "%s", text) < 0 || close(file) != 0)
        fail("cannot write a temporary file: %s", strerror(errno));
    return path;
}

// Returns a temporary file that holds what nvcc has made of the text, after the entry's files.
static const char *compiled(const char *mode, const char *text, const Entry *entry,
                            const Library *library) {
    Text whole = {0};
    Headers files = entry->declared.count > 0 ? entry->declared : entry->files;
    FOR_EACH (file, files)
        append_format(&whole, "#include \"%s\"\n", file->file);
    const char *source = new_temporary_file(format("%s%s", string_of(whole), text));
    const char *made = new_temporary_file(""), *nvcc = getenv("OPGEN_NVCC");
    Strings command =
        split_words(format("%s %s -x cu -w --expt-relaxed-constexpr --extended-lambda %s",
                           nvcc && *nvcc ? nvcc : "nvcc", mode, join(entry->options, " ")));
    FOR_EACH (folder, library->include_folders)
        PUSH(command, format("-I%s", *folder));
    FOR_EACH (definition, library->definitions)
        PUSH(command, format("-D%s", *definition));
    PUSH(command, source), PUSH(command, "-o"), PUSH(command, made);
    Outcome outcome = run_program((Program){.command = command});
    unlink(source);
    if (!outcome.succeeded) {
        unlink(made);
        fail("nvcc cannot tell the symbols of '%s'; does it need -I or -D options?\n%s",
             entry->name, string_of(outcome.errors));
    }
    return made;
}

// ---- What an entry declares ---------------------------------------------------------------------

// What the macros of an EXPAND make of its text.
static Span expansion_of(const Entry *entry, const Library *library) {
    Text text = {0}, output = {0};
    append(&text, "#define " COMMA " ,\n" START "\n");
    FOR_EACH (instance, entry->listed)
        append_format(&text, "%s\n", spelling_of(with_spellings(entry->body, *instance)));
    const char *made = compiled("-E -Xcompiler=-P", text.data, entry, library);
    read_file(made, &output);
    unlink(made);
    const char *start = strstr(string_of(output), START);
    return tokens_of(start ? start + strlen(START) : "", entry->place);
}

// Instances and functions that the host's linker sees. `device` is what is left of __device__.
static bool makes_a_symbol(Span statement) {
    Declaration own = read_declaration(statement);
    bool is_template = is(statement.begin, "template");
    if (mentions(own.head, "static") || mentions(own.head, "inline") ||
        mentions(own.head, "device"))
        return false;
    return is_template ? !is(own.head.begin, "<")
                       : length_of(own.name) > 0 && length_of(own.body) > 0;
}

static Spans declarations_of(const Entry *entry, const Library *library) {
    Spans found = {0};
    if (!entry->is_expand) {
        FOR_EACH (instance, entry->listed)
            PUSH(found, with_values(entry->body, *instance));
        return found;
    }
    Span text = expansion_of(entry, library), statement = {text.begin, text.begin};
    for (const Token *token = text.begin; token < text.end; token = statement.end) {
        statement.end = skip_group(token);
        if (!is_one_of(token->text, "; {"))
            continue;
        if (makes_a_symbol(statement))
            PUSH(found, statement);
        statement.begin = statement.end;
    }
    return found;
}

// NULL for what has no address, as a constructor, or no stated type.
static const char *reference_to(Declaration own) {
    if (own.is_class)
        return format("&" CLASS "%s>", spelling_of(own.head));
    const Token *arrow = own.parameters.end;
    while (arrow < own.head.end && !is(arrow, "-"))
        arrow = skip_group(arrow);
    const char *result = spelling_of(without(own.result, "\"C\""));
    if (!*result || equal(result, "auto"))
        return NULL;
    return format("opgen_address<auto %s -> %s>(&%s)",
                  spelling_of((Span){own.parameters.begin, arrow}), result, spelling_of(own.name));
}

static const char *probe_for(Spans declarations, const Entry *entry, Strings *templates) {
    Text text = {0};
    append_format(&text, "#include \"%s/instances/called.m4\"\n", template_folder());
    append(&text, "template <class T> using opgen_as = T;\ntemplate <class> void opgen_class();\n");
    FOR_EACH (code, declarations) {
        Declaration own = read_declaration(*code);
        bool is_plain = entry->is_expand && !is(code->begin, "template");
        push_if_new(templates, template_of(own));
        if (reference_to(own))
            append_format(&text, "%s\n%s auto opgen_%d = %s;\n", line_directive(entry->place),
                          is_plain ? format("%s;", spelling_of(own.head)) : extern_line(own),
                          (int)(code - declarations.items), reference_to(own));
    }
    return text.data;
}

void add_to_listing(Listing *listing, const Entry *entry, const Library *library) {
    FOR_EACH (name, entry->called)
        push_if_new(&listing->templates, without_arguments(spelling_of(*name)));
    if (entry->called.count > 0 || entry->listed.count == 0)
        return;
    const char *probe = probe_for(declarations_of(entry, library), entry, &listing->templates);
    Strings object = {0};
    PUSH(object, compiled("-c", probe, entry, library));
    Symbols symbols = read_symbols(object);
    unlink(object.items[0]);
    FOR_EACH (symbol, symbols) {
        const char *name = symbol->name, *end = name + strlen(name);
        if (starts_with(name, CLASS))
            PUSH(listing->classes, substring(name + strlen(CLASS), end - 1 - (end[-2] == ' ')));
        else if (symbol->state != WEAK && belongs_to_any(symbol, listing->templates))
            PUSH(listing->functions, symbol->text);
    }
}
