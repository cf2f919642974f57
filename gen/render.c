#include "render.h"

#include "process.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at; // in m4's output
    Strings texts;
    size_t counted; // bytes of the current file in which...
    int lines;      // ...this many lines end
} Splicer;

static const char *run_m4(const Definitions *definitions, const char *template_folder) {
    const char *program = getenv("OPGEN_M4");
    Strings command = {0};
    PUSH(command, program ? program : "m4");
    PUSH(command, "--prefix-builtins");
    PUSH(command, "--fatal-warnings");
    PUSH(command, "--hashsize=262139"); // a macro for each record: the default is for a few hundred
    PUSH(command, format("--define=TEMPLATE_FOLDER=`%s'", template_folder));
    PUSH(command, "-");
    PUSH(command, format("%s/prelude.m4", template_folder));
    PUSH(command, format("%s/library.m4", template_folder));

    Text output = {0};
    if (!run_program(command, definitions->m4, &output))
        fail("m4 failed on the templates in %s (opgen needs GNU m4)", template_folder);
    const char *leftover = strstr(string_of(output), "m4_");
    if (leftover)
        fail("a template left a macro unexpanded: %.40s", leftover);
    return string_of(output);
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

static File next_file(Splicer *splicer) {
    Text name = {0};
    splice(splicer, &name, "@\n");
    accept(splicer, "\n");
    File file = {.name = name.data};
    splicer->counted = splicer->lines = 0;
    splice(splicer, &file.text, "@");
    while (accept(splicer, "@resume")) {
        resume_line_numbers(splicer, &file);
        splice(splicer, &file.text, "@");
    }
    return file;
}

Files render(const Definitions *definitions, const char *template_folder) {
    Splicer splicer = {.at = run_m4(definitions, template_folder), .texts = definitions->texts};
    splicer.at += strspn(splicer.at, "\n");
    Files files = {0};
    while (accept(&splicer, "@file "))
        PUSH(files, next_file(&splicer));
    if (*splicer.at)
        fail("a template holds an unknown mark: %.40s", splicer.at);
    return files;
}
