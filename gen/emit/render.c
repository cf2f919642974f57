#include "render.h"

#include "base/home.h"
#include "base/process.h"
#include "files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at; // in m4's output
    Strings texts;
    size_t counted; // bytes of the current file in which...
    int lines;      // ...this many lines end
} Splicer;

static const char *m4_program(void) {
    const char *named = getenv("OPGEN_M4");
    char absolute[PATH_MAX];
    if (!named || !*named)
        return "m4";
    return strchr(named, '/') && realpath(named, absolute) ? format("%s", absolute) : named;
}

// It runs among the templates, so that no path has to survive its quoting. There is a macro for
// each record, and its table of them is by default for a few hundred.
static const char *run_m4(const Definitions *definitions) {
    Program m4 = {.input = definitions->m4, .folder = template_folder()};
    m4.command = split_words("m4 --gnu --prefix-builtins --fatal-warnings --hashsize=262139 "
                             "- prelude.m4 library.m4");
    m4.command.items[0] = m4_program();
    Outcome outcome = run_program(m4);
    fputs(string_of(outcome.errors), stderr);
    const char *output = string_of(outcome.output), *leftover = strstr(output, "m4_");
    if (!outcome.succeeded || !strstr(output, "@end\n"))
        fail("m4 failed on the templates in %s (opgen needs GNU m4)", m4.folder);
    if (leftover)
        fail("a template left a macro unexpanded: %.40s", leftover);
    return output;
}

static bool accept(Splicer *splicer, const char *mark) {
    bool found = starts_with(splicer->at, mark);
    splicer->at += found ? strlen(mark) : 0;
    return found;
}

// Copies up to the next mark that is not a text's number, or to the next of `stops`.
static void splice(Splicer *splicer, Text *into, const char *stops) {
    for (;;) {
        size_t plain = strcspn(splicer->at, stops);
        append_bytes(into, splicer->at, plain);
        splicer->at += plain;
        if (*splicer->at != '@')
            return;
        char *end;
        long number = strtol(splicer->at + 1, &end, 10);
        if (*end != '@' || number < 0 || number >= splicer->texts.count)
            return;
        append(into, splicer->texts.items[number]);
        splicer->at = end + 1;
    }
}

// After the user's code, tells the compiler that it is back in the generated file.
static void resume_line_numbers(Splicer *splicer, File *file) {
    for (; splicer->counted < file->text.length; splicer->counted++)
        splicer->lines += file->text.data[splicer->counted] == '\n';
    append_format(&file->text, "#line %d \"%s\"", splicer->lines + 2, file->name);
}

static File next_file(Splicer *splicer, const Library *library) {
    Text name = {0};
    splice(splicer, &name, "@\n");
    accept(splicer, "\n");
    File file = {.name = name.data};
    append(&file.text, banner(library, file.name));
    splicer->counted = splicer->lines = 0;
    splice(splicer, &file.text, "@");
    while (accept(splicer, "@resume")) {
        resume_line_numbers(splicer, &file);
        splice(splicer, &file.text, "@");
    }
    return file;
}

Files render(const Definitions *definitions, const Library *library) {
    Splicer splicer = {.at = run_m4(definitions), .texts = definitions->texts};
    splicer.at += strspn(splicer.at, "\n");
    Files files = {0};
    while (accept(&splicer, "@file "))
        PUSH(files, next_file(&splicer, library));
    if (!accept(&splicer, "@end"))
        fail("a template holds an unknown mark: %.40s", splicer.at);
    return files;
}
