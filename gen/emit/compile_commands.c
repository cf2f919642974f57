#include "compile_commands.h"

#include "base/home.h"
#include "files.h"
#include "flags.h"
#include "model/headers.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *directory;
    Strings flags; // for every file
    Strings files, entries;
} Database;

static const char *json_string(const char *string) {
    Text text = {0};
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        append_format(&text, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    return format("\"%s\"", string_of(text));
}

static void add_quoted(Strings *quoted, Strings words) {
    FOR_EACH (word, words)
        PUSH(*quoted, json_string(*word));
}

// `seen` is what the file sees without including it.
static void add_file(Database *database, const char *file, const char *compiler, Strings seen) {
    if (!push_if_new(&database->files, file))
        return;
    Strings words = {0};
    add_quoted(&words, split_words(compiler));
    add_quoted(&words, database->flags);
    add_quoted(&words, seen);
    PUSH(words, json_string(file));
    PUSH(database->entries,
         format("  {\"directory\": %s, \"file\": %s, \"arguments\": [%s]}",
                json_string(database->directory), json_string(file), join(words, ", ")));
}

static const char *const as_c = "cc -x c -fsyntax-only";
static const char *const as_cpp = "c++ -x c++ -std=c++17 -fsyntax-only -Wno-unknown-pragmas";
static const char *const as_cuda = "clang++ -x cuda -std=c++17 -fsyntax-only --cuda-host-only";

static Strings also_seeing(Strings seen, const char *header) {
    Strings more = {0};
    FOR_EACH (word, seen)
        PUSH(more, *word);
    PUSH(more, "-include");
    PUSH(more, header);
    return more;
}

static void add_header(Database *database, const Library *library, const char *file,
                       const char *compiler, Strings seen) {
    OwnHeaders headers = {0};
    add_own_headers(library, file, &headers);
    FOR_EACH (header, headers)
        add_file(database, header->file, compiler, seen);
}

static void add_users_headers(Database *database, const Library *library, const char *scope) {
    Strings seen = also_seeing(split_words("-DOPGEN_EDITING"), scope);
    FOR_EACH (header, library->headers) {
        add_header(database, library, header->file, as_cpp, seen);
        seen = also_seeing(seen, header->file);
    }
    Map added = {0};
    FOR_EACH (unit, library->units)
        FOR_EACH (file, (*unit)->files) {
            if (!map_get(&added, file->file))
                add_header(database, library, file->file, as_cuda,
                           (*unit)->operators.count ? seen : (Strings){0});
            map_put(&added, file->file, file);
        }
}

void print_compile_commands(const Library *library, const char *folder) {
    char directory[PATH_MAX];
    if (!getcwd(directory, sizeof directory))
        fail("cannot find the current folder: %s", strerror(errno));
    Database database = {.directory = directory, .flags = compiler_flags(library)};
    PUSH(database.flags, format("-I%s", include_folder()));
    PUSH(database.flags, format("-I%s", folder));

    Strings names = output_names(library);
    FOR_EACH (name, names) {
        const char *suffix = strrchr(*name, '.');
        const char *compiler = is_one_of(suffix, ".c .h")      ? as_c
                               : is_one_of(suffix, ".cu .cuh") ? as_cuda
                                                               : as_cpp;
        if (!equal(suffix, ".def"))
            add_file(&database, format("%s/%s", folder, *name), compiler, (Strings){0});
    }
    add_users_headers(&database, library, format("%s-scope.hpp", library->prefix));
    printf("[\n%s\n]\n", join(database.entries, ",\n"));
}
