#include "preprocess.h"

#include "base/bounds.h"
#include "base/diagnostic.h"
#include "base/home.h"
#include "base/process.h"
#include "marker.h"
#include "token.h"

#include <stdlib.h>
#include <string.h>

static Strings command_for(const char *path, Strings flags, const char *mode) {
    const char *compiler = getenv("OPGEN_CC");
    Strings command = split_words(compiler ? compiler : ""); // may be "ccache cc"
    if (command.count == 0)
        PUSH(command, "cc");
    // No system macros or headers, so that a list means the same on every machine. It is read as
    // C++, where `#if true` holds, and has the macros of C, as when a C file includes it.
    Strings fixed = split_words("-E -x c++ -std=gnu++17 -fno-operator-names -undef -nostdinc "
                                "-U__cplusplus -U_GNU_SOURCE -D__STDC_VERSION__=202000L "
                                "-DOPGEN_GENERATOR");
    FOR_EACH (flag, fixed)
        PUSH(command, *flag);
    Strings chosen = split_words(mode);
    FOR_EACH (flag, chosen)
        PUSH(command, *flag);
    // Defined as themselves, the keywords survive, and a list's `#ifndef MAP` default is skipped.
    Strings keywords = split_words(PREDEFINED_KEYWORDS);
    FOR_EACH (keyword, keywords)
        PUSH(command, format("-D%s=%s", *keyword, *keyword));
    FOR_EACH (flag, flags)
        PUSH(command, *flag);
    PUSH(command, format("-I%s", installed_lists_folder())); // last, so that the user's files win
    // It would be an option, a file of options, or one of the preprocessor's own <files>.
    PUSH(command, strchr("-@<", path[0]) ? format("./%s", path) : path);
    return command;
}

// Whether or not the preprocessor finished, since its own words for these faults hide the cause.
static void check_included_files(const char *output) {
    Map seen = {0};
    int depth = 0;
    for (const char *line = output; line; line = strchr(line + 1, '\n')) {
        Marker marker;
        if (!read_marker(line + (*line == '\n'), &marker) || is_built_in(marker.place.file))
            continue;
        const char *file = marker.place.file;
        depth += marker.enters - marker.returns;
        if (depth > MAX_INCLUDE_DEPTH)
            fail("%s includes itself, or files nest more than %d deep", file, MAX_INCLUDE_DEPTH);
        if (!marker.enters || map_get(&seen, file))
            continue;
        map_put(&seen, file, &seen);
        if (fault_of_file(file))
            fail("cannot read %s: %s", file, fault_of_file(file));
    }
}

static Outcome run_preprocessor(const char *path, Strings flags, const char *mode) {
    return run_program((Program){command_for(path, flags, mode), .is_bounded = true});
}

// As C++, GCC refuses a character such as a curly quote even under `#if 0`. The lexer judges those.
static Outcome run_for_code(const char *path, Strings flags) {
    Outcome outcome = run_preprocessor(path, flags, "-dD -Wfatal-errors");
    if (outcome.succeeded || !strstr(string_of(outcome.errors), "extended character"))
        return outcome;
    return run_preprocessor(path, flags, "-dD -Wfatal-errors -fno-extended-identifiers");
}

static const char *preprocessed_code(const char *path, Strings flags) {
    Outcome outcome = run_for_code(path, flags);
    if (outcome.output.length > 0)
        check_included_files(outcome.output.data);
    if (outcome.output.length > MAX_TEXT_BYTES)
        fail("%s expands to more than %d MB", path, MAX_TEXT_BYTES / MEGABYTE);
    fputs(string_of(outcome.errors), stderr);
    if (!outcome.succeeded)
        fail("the C preprocessor refused %s, or needed more than %d seconds or %d MB for it", path,
             MAX_PREPROCESSOR_SECONDS, MAX_MEMORY_BYTES / MEGABYTE);
    if (outcome.output.length == 0) // even an empty list gives line markers
        fail("the C compiler gave no preprocessed text for %s", path);
    return outcome.output.data;
}

Preprocessed preprocess(const char *path, Strings flags) {
    const char *fault = fault_of_file(path);
    if (fault)
        fail("cannot read %s: %s", path, fault);
    const char *code = preprocessed_code(path, flags);
    return (Preprocessed){code, string_of(run_preprocessor(path, flags, "-C").output)};
}
