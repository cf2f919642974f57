#include "describe_headers.h"

#include "files.h"
#include "flags.h"
#include "model/headers.h"
#include "text/code.h"
#include "text/scan.h"
#include "text/survey.h"

#include <string.h>

// An outline lies in another folder than its header, so __has_include needs whole paths.
static const char *condition_text(const Library *library, const Directive *directive) {
    int count = length_of(directive->operands);
    Token *tokens = copy_of(directive->operands);
    for (Token *token = tokens; token < tokens + count; token++) {
        const char *file = token->text[0] == '"'
                               ? search_header(library, unquoted(token), directive->place.file)
                               : NULL;
        token->text = file ? format("\"%s\"", file) : token->text;
    }
    return spelling_of((Span){tokens, tokens + count});
}

static void describe_directive(RecordList *lines, const Library *library,
                               const Directive *directive, Strings *changed) {
    const char *own = own_header_of(library, directive);
    const char *system = system_header_of(library, directive);
    const char *name = directive->name, *first = directive->operands.begin->text;
    bool is_change = is_one_of(name, "define undef") && *first;
    bool is_kept = is_condition(directive) || is_one_of(name, "else endif") ||
                   (equal(name, "pragma") && equal(first, "once"));
    if (!own && !system && !is_change && !is_kept)
        return;
    Record line = new_record(lines);
    set_word(&line, "EFFECT", own ? "own" : system ? "system" : is_change ? "change" : "none");
    set_text(&line, "SUBJECT", own ? outline_name(library, own) : system ? system : first);
    set_text(
        &line, "DIRECTIVE",
        format("#%s%s%s", name, *first ? " " : "",
               is_kept ? condition_text(library, directive) : spelling_of(directive->operands)));
    add_record(lines, line);
    if (is_change)
        push_if_new(changed, first);
}

// templates/scope/outline.hpp.m4 says what they are for.
static void describe_outlines(Record *root, const Library *library) {
    OwnHeaders headers = outlined_headers(library);
    RecordList outlines = set_list(root, "OUTLINES");
    Strings changed = {0};
    FOR_EACH (header, headers) {
        Record outline = new_record(&outlines);
        set_text(&outline, "OUTLINE", outline_name(library, header->file));
        RecordList lines = set_list(&outline, "LINES");
        FOR_EACH (directive, header->directives)
            describe_directive(&lines, library, directive, &changed);
        add_record(&outlines, outline);
    }
    set_strings(root, "CHANGED_MACROS", "MACRO", changed);
}

// The last of several for one name comes first, since it is the one that counts.
static void describe_plain_words(Record *root, const Library *library) {
    RecordList words = set_list(root, "PLAIN_WORDS");
    for (int at = library->definitions.count - 1; at >= 0; at--) {
        const char *given = library->definitions.items[at], *equals = strchr(given, '=');
        if (!is_plain_word(given) || library->is_standalone)
            continue;
        Record word = new_record(&words);
        set_text(&word, "MACRO", substring(given, end_of_word(given)));
        set_text(&word, "DEFINITION",
                 equals ? format("%s %s", substring(given, equals), equals + 1)
                        : format("%s 1", given));
        add_record(&words, word);
    }
}

// Whether only nvcc can compile it. One that tests for nvcc sees to that itself.
static bool is_for_nvcc(const Library *library, const char *file) {
    OwnHeaders headers = {0};
    add_own_headers(library, file, &headers);
    FOR_EACH (header, headers) {
        bool has_test = false;
        FOR_EACH (directive, header->directives)
            has_test |= mentions(directive->operands, "__CUDACC__") ||
                        mentions(directive->operands, "__CUDA_ARCH__");
        if (!has_test && has_device_code(read_code(header->file)))
            return true;
    }
    return false;
}

static void describe_included(Record *root, const char *field, const Library *library,
                              bool is_global) {
    bool has_gpu_only = false;
    FOR_EACH (op, library->operators)
        has_gpu_only |= first_entry(op)->is_gpu_only;
    RecordList headers = set_list(root, field);
    FOR_EACH (header, library->headers) {
        if (header->is_global != is_global)
            continue;
        Record record = new_record(&headers);
        set_text(&record, "HEADER", include_name(library, *header));
        set_flag(&record, "IS_FOR_NVCC", has_gpu_only && is_for_nvcc(library, header->file));
        if (!is_global)
            set_text(&record, "OUTLINE", outline_name(library, header->file));
        add_record(&headers, record);
    }
}

static bool is_inside_the_namespace(const Library *library, const char *file) {
    FOR_EACH (header, library->included)
        if (equal(header->file, file))
            return true;
    return false;
}

// Those that are opened both inside the bodies' namespace and at global scope.
static Strings shared_namespaces(const Library *library) {
    OwnHeaders all = headers_of_bodies(library);
    FOR_EACH (unit, library->units)
        FOR_EACH (file, (*unit)->files)
            add_own_headers(library, file->file, &all);
    Map opened[2] = {0};
    Strings shared = {0};
    FOR_EACH (header, all) {
        bool side = is_inside_the_namespace(library, header->file);
        Strings names =
            library->included.count ? namespaces_of(read_code(header->file)) : (Strings){0};
        FOR_EACH (name, names) {
            map_put(&opened[side], *name, opened);
            if (map_get(&opened[!side], *name))
                push_if_new(&shared, *name);
        }
    }
    return shared;
}

void describe_headers(Record *root, const Library *library) {
    describe_included(root, "HEADERS", library, false);
    describe_included(root, "GLOBAL_HEADERS", library, true);
    set_strings(root, "SHARED_NAMESPACES", "NAME", shared_namespaces(library));
    describe_outlines(root, library);
    describe_plain_words(root, library);
}
