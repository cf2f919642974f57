#include "mistakes.h"

#include "base/diagnostic.h"
#include "model/headers.h"
#include "model/kind.h"
#include "parse.h"
#include "sharing.h"
#include "text/code.h"
#include "text/marker.h"
#include "text/scopes.h"

#include <string.h>

// What the user's headers do with macros: from a name to its first directive of that sort.
typedef struct {
    Map defined, undefined, tested, files;
} HeaderMacros;

static void put_first(Map *map, const char *name, const void *value) {
    if (!map_get(map, name))
        map_put(map, name, (void *)value);
}

static void note_directive(HeaderMacros *macros, const Directive *directive) {
    Span operands = directive->operands;
    if (equal(directive->name, "define"))
        put_first(&macros->defined, operands.begin->text, directive);
    if (equal(directive->name, "undef"))
        put_first(&macros->undefined, operands.begin->text, directive);
    for (const Token *token = operands.begin; token < operands.end; token++)
        if (is_condition(directive) && token->kind == TOKEN_WORD)
            put_first(&macros->tested, token->text, directive);
}

static HeaderMacros macros_of_headers(const Library *library, Entries entries) {
    OwnHeaders headers = headers_of_bodies(library);
    FOR_EACH (entry, entries)
        FOR_EACH (named, entry->files)
            add_own_headers(library, named->file, &headers);
    HeaderMacros macros = {0};
    FOR_EACH (header, headers) {
        put_first(&macros.files, header->file, header);
        FOR_EACH (directive, header->directives)
            note_directive(&macros, directive);
    }
    return macros;
}

// ---- A list and its headers are preprocessed apart ----------------------------------------------

// One that the list includes by #include as well means the same to both.
static bool is_header(const HeaderMacros *headers, const char *file) {
    const char *real = real_file(file);
    return real && map_get(&headers->files, real);
}

static void check_definition(const Macro *macro, const HeaderMacros *headers) {
    const Directive *directive = map_get(&headers->defined, macro->name);
    const Directive *other = directive ? directive : map_get(&headers->tested, macro->name);
    // Each reader of an X-macro file defines that macro in its own way, and undefines it after.
    bool is_x_macro =
        macro->definition[strlen(macro->name)] == '(' && map_get(&headers->undefined, macro->name);
    if (!other || is_x_macro || is_built_in(macro->place.file) ||
        is_header(headers, macro->place.file) ||
        (directive && equal(spelling_of(directive->operands), macro->definition)))
        return;
    error_at(macro->place,
             "only the list sees this definition of '%s', and not %s, which %s; "
             "define it with -D, or in the header alone",
             macro->name, spelt_place(other->place), directive ? "has its own" : "tests it");
}

// One that nvcc or a header of the toolkit would define.
static bool is_of_cuda(const char *macro) {
    const char *end = strrchr(macro, '_');
    bool is_version = end && is_one_of(end, "_VERSION _MAJOR _MINOR");
    const char *library = substring(macro, macro + strcspn(macro, "_"));
    return starts_with(macro, "__CUDA") || starts_with(macro, "__NVCC") ||
           (is_version && is_one_of(library, "CUDA CUDART CCCL CUB THRUST CUBLAS CUDNN NCCL"));
}

static void check_condition(const Directive *condition, const Map *listed,
                            const HeaderMacros *headers) {
    for (const Token *word = condition->operands.begin; word < condition->operands.end; word++) {
        const Directive *unseen = map_get(&headers->defined, word->text);
        if (map_get(listed, word->text))
            continue;
        if (is_of_cuda(word->text))
            error_at(word->place,
                     "a list never sees %s; test it in an INCLUDE, or define it with -D",
                     word->text);
        else if (unseen)
            error_at(word->place, "a list's conditions do not see '%s', which is defined at %s",
                     word->text, spelt_place(unseen->place));
    }
}

static bool is_for_other_readers(const Directive *condition) {
    const char *test = joined(without(without(condition->operands, "("), ")"), " ");
    return equal(condition->name, "ifndef")
               ? equal(test, "OPGEN_GENERATOR")
               : equal(test, "0") || equal(test, "! defined OPGEN_GENERATOR");
}

// But for those in a group that opgen never reads.
static void check_conditions(Directives directives, const Map *listed,
                             const HeaderMacros *headers) {
    int hidden = 0; // the depth within such a group
    FOR_EACH (directive, directives) {
        if (hidden == 1 && starts_with(directive->name, "el"))
            hidden = 0;
        if (hidden)
            hidden += starts_with(directive->name, "if") - equal(directive->name, "endif");
        else if (is_condition(directive) && !(hidden = is_for_other_readers(directive)))
            check_condition(directive, listed, headers);
    }
}

// The list's own macro wins over a later keyword. One that is empty is most likely a default.
static void check_keyword(const Macro *macro) {
    const char *rest = macro->definition + strlen(macro->name), *end = strstr(rest, "...)");
    if (is_one_of(macro->name, keywords()) && *rest == '(' && end && !end[4 + strspn(end + 4, " ")])
        error_at(macro->place,
                 "this definition erases the %s entries after it; put it under "
                 "'#ifndef OPGEN_GENERATOR'",
                 macro->name);
}

static void check_macros(const Lexed *list, const HeaderMacros *headers) {
    Map listed = {0};
    FOR_EACH (macro, list->macros) {
        put_first(&listed, macro->name, macro);
        check_definition(macro, headers);
        check_keyword(macro);
    }
    FOR_EACH (file, list->files)
        if (!is_header(headers, *file))
            check_conditions(read_directives(*file), &listed, headers);
}

// ---- Entries ------------------------------------------------------------------------------------

static bool uses_macro_of(const HeaderMacros *headers, Span code) {
    for (const Token *token = code.begin; token < code.end; token++)
        if (map_get(&headers->defined, token->text))
            return true;
    return false;
}

static void check_outputs(const Entry *entry, const HeaderMacros *headers) {
    Span code = entry->assignments;
    if (!code.begin || uses_macro_of(headers, code)) // which may set anything
        return;
    FOR_EACH (argument, entry->arguments)
        if (role_info[argument->role].is_written && argument->extent != OPGEN_EXTENT_SINGLE &&
            !uses_outer_name(code, argument->name))
            error_at(code.begin->place, "'%s' is never set%s", argument->name,
                     mentions(code, argument->name) ? ": a variable of that name hides it" : "");
}

void check_for_mistakes(const Library *library, Entries entries, const Lexed *list) {
    HeaderMacros headers = macros_of_headers(library, entries);
    check_macros(list, &headers);
    check_for_copied_variables(library);
    FOR_EACH (entry, entries) {
        check_outputs(entry, &headers);
        if (entry->kind && entry->kind->warn)
            entry->kind->warn(entry, library->operators);
    }
}
