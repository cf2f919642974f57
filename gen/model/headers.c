#include "headers.h"

#include "base/diagnostic.h"
#include "base/path.h"
#include "text/scan.h"
#include "text/survey.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool parse_file_name(Span contents, const char *what, const char **path) {
    const Token *name = contents.begin;
    if (length_of(contents) != 1 || name->text[0] != '"' || strlen(name->text) < 3)
        return error_at(name->place, "expected a file's name in quotes, as in %s(\"file.h\")",
                        what);
    *path = unquoted(name);
    return true;
}

bool parse_file_names(const Entry *entry, Clause clause, Headers *files) {
    Spans names = split_list(entry->clauses[clause]);
    FOR_EACH (name, names) {
        Header header = {.place = name->begin->place};
        if (!parse_file_name(*name, clause_info[clause].name, &header.path))
            return false;
        PUSH(*files, header);
    }
    return true;
}

bool is_source_file(Header header) {
    const char *suffix = strrchr(header.path, '.');
    return suffix && is_one_of(suffix, ".cu .cpp .cc .cxx");
}

const char *real_file(const char *path) {
    struct stat status;
    char real[PATH_MAX];
    bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) && realpath(path, real);
    return found ? format("%s", real) : NULL;
}

const char *search_header(const Library *library, const char *name, const char *beside) {
    if (name[0] == '/')
        return real_file(name);
    const char *found = beside ? real_file(format("%s%s", folder_of(beside), name)) : NULL;
    FOR_EACH (folder, library->include_folders)
        found = found ? found : real_file(format("%s/%s", *folder, name));
    return found;
}

bool locate_header(const Library *library, Header *header) {
    header->file = search_header(library, header->path, header->place.file);
    return header->file ||
           error_at(header->place, "cannot find '%s' beside this list or in a -I folder",
                    header->path);
}

const char *own_header_of(const Library *library, const Directive *directive) {
    const Token *name = directive->operands.begin;
    bool is_quoted = equal(directive->name, "include") && name->text[0] == '"';
    return is_quoted ? search_header(library, unquoted(name), directive->place.file) : NULL;
}

const char *system_header_of(const Library *library, const Directive *directive) {
    const Token *name = directive->operands.begin;
    if (!equal(directive->name, "include") || own_header_of(library, directive))
        return NULL;
    if (name->text[0] == '"')
        return format("<%s>", unquoted(name));
    return is(name, "<") ? spelling_of(directive->operands) : NULL;
}

void add_own_headers(const Library *library, const char *file, OwnHeaders *headers) {
    FOR_EACH (known, *headers)
        if (equal(known->file, file))
            return;
    Directives directives = read_directives(file);
    PUSH(*headers, ((OwnHeader){file, directives}));
    FOR_EACH (directive, directives) {
        const char *inner = own_header_of(library, directive);
        if (inner)
            add_own_headers(library, inner, headers);
    }
}

OwnHeaders headers_of_bodies(const Library *library) {
    OwnHeaders all = {0};
    FOR_EACH (header, library->included)
        PUSH(all, *header);
    FOR_EACH (header, library->headers)
        add_own_headers(library, header->file, &all);
    return all;
}

HeaderWords words_of_headers(const Library *library) {
    OwnHeaders headers = headers_of_bodies(library);
    HeaderWords taken = {0};
    FOR_EACH (header, headers) {
        if (header - headers.items >= library->included.count)
            map_put(&taken.global_files, header->file, header);
        FOR_EACH (directive, header->directives)
            if (equal(directive->name, "define"))
                map_put(&taken.macros, directive->operands.begin->text, header);
        add_definitions(header->file, header->directives, &taken.definitions);
        Strings words = outermost_words(read_code(header->file));
        FOR_EACH (word, words)
            map_put(&taken.declared, *word, header);
    }
    return taken;
}

bool is_taken(const char *word, const Entry *entry, const HeaderWords *taken) {
    return find_argument(entry, word) || find_axis(entry->axes, word) ||
           map_get(&taken->macros, word) || map_get(&taken->declared, word);
}

// What opgen's headers include, directly or by way of the system's.
static const char needed_by_opgen[] =
    "alloca.h assert.h bit cmath concepts cstdlib ctype.h cuda_bf16.h cuda_fp16.h cuda_fp8.h "
    "cuda_runtime.h endian.h exception features.h features-time64.h initializer_list limits "
    "limits.h math.h new opgen.h stdarg.h stdbool.h stdc-predef.h stddef.h stdint.h stdio.h "
    "stdlib.h string.h strings.h time.h type_traits typeinfo utility version";

const char *list_folder(const Library *library) {
    const char *folder = folder_of(library->list_path);
    Strings names = split_words(needed_by_opgen);
    FOR_EACH (name, names)
        if (real_file(format("%s%s", folder, *name)))
            return NULL;
    return strlen(folder) > 1 ? substring(folder, folder + strlen(folder) - 1)
           : *folder          ? folder
                              : ".";
}

static bool has_name(Operators operators, const char *name) {
    FOR_EACH (op, operators)
        if (equal(op->name, name))
            return true;
    return false;
}

static bool may_be_generated(const Library *library, const char *name) {
    if (is_source_file((Header){.path = name}))
        FOR_EACH (unit, library->units)
            if (equal((*unit)->name, name))
                return true;
    if (!starts_with(name, library->prefix))
        return false;
    const char *rest = name + strlen(library->prefix), *suffix = strrchr(rest, '.');
    if (!suffix || !is_one_of(suffix, ".h .hpp .cuh .c .cpp .cu"))
        return false;
    const char *stem = substring(rest, suffix);
    if (*stem == '_' && !is_one_of(suffix, ".h .cuh"))
        return has_name(library->operators, stem + 1) || has_name(library->templates, stem + 1);
    return !*stem || *stem == '-';
}

// As written where that finds the same file, so that generated headers can be installed. Standalone
// files find those beside the list from their own folder, and so need no -I for them.
const char *include_name(const Library *library, Header header) {
    const char *beside =
        list_folder(library) && !library->is_standalone ? library->list_path : NULL;
    const char *by_compiler = search_header(library, header.path, beside);
    bool is_found =
        by_compiler && equal(by_compiler, header.file) && !may_be_generated(library, header.path);
    if (!library->is_standalone)
        return is_found ? header.path : header.file;
    bool is_beside = header.path[0] == '/' ||
                     real_file(format("%s%s", folder_of(header.place.file), header.path));
    return is_found && !is_beside ? header.path
                                  : relative_path(library->output_folder, header.file);
}

static bool is_guard(const OwnHeader *header, const Directive *directive) {
    const Directive *next = directive + 1;
    return directive == header->directives.items && header->directives.count > 1 &&
           equal(directive->name, "ifndef") && equal(next->name, "define") &&
           length_of(next->operands) == 1 &&
           is(next->operands.begin, directive->operands.begin->text);
}

static bool is_given(const Library *library, const char *macro) {
    FOR_EACH (definition, library->definitions)
        if (equal(substring(*definition, end_of_word(*definition)), macro))
            return true;
    return false;
}

Strings tested_macros(const Library *library) {
    Strings macros = {0};
    OwnHeaders headers = headers_of_bodies(library);
    FOR_EACH (header, headers)
        FOR_EACH (directive, header->directives) {
            bool counts = is_condition(directive) && !is_guard(header, directive);
            for (const Token *word = directive->operands.begin;
                 counts && word < directive->operands.end; word++)
                if (word->kind == TOKEN_WORD && !starts_with(word->text, "__") &&
                    !is_given(library, word->text) &&
                    !is_one_of(word->text, "defined and or not true false"))
                    push_if_new(&macros, word->text);
        }
    return macros;
}
