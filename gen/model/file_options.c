#include "file_options.h"

#include "base/diagnostic.h"
#include "substitute.h"
#include "text/directives.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SLUG = 100, LONGEST_FILE_NAME = 200 };

const char *slug(const char *text) {
    Text kept = {0};
    for (const char *c = text; *c && kept.length < LONGEST_SLUG; c++)
        if (isalnum((unsigned char)*c) || *c == '_')
            append_bytes(&kept, c, 1);
        else if (kept.length > 0 && kept.data[kept.length - 1] != '-' && c[1])
            append(&kept, "-");
    return string_of(kept);
}

static bool is_string(Span piece) {
    return length_of(piece) == 1 && piece.begin->text[0] == '"';
}

const char *chosen_file_name(const Entry *entry, Instance instance) {
    Spans pieces = split_list(entry->clauses[CLAUSE_FILE]);
    Text name = {0};
    FOR_EACH (piece, pieces)
        append(&name, is_string(*piece) ? unquoted(piece->begin)
                                        : slug(spelling_of(with_spellings(*piece, instance))));
    const char *suffix = strrchr(string_of(name), '.');
    if (pieces.count > 0 && !(suffix && equal(suffix, ".cu")))
        append(&name, ".cu");
    return name.data;
}

// Every build system takes such a name as it is.
static bool is_plain_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(c == name ? "_" : "_-+.", *c))
            return false;
    return strlen(name) <= LONGEST_FILE_NAME;
}

static bool check_file_names(const Entry *entry) {
    Spans pieces = split_list(entry->clauses[CLAUSE_FILE]);
    FOR_EACH (piece, pieces)
        if (!is_string(*piece) && !named_axis(*piece, entry, "file"))
            return false;
    FOR_EACH (instance, entry->listed) {
        const char *name = chosen_file_name(entry, *instance);
        if (name && !is_plain_name(name))
            return error_at(pieces.items->begin->place,
                            "'%s' cannot name a file: use up to %d letters, digits and '_', and "
                            "after the first also '-', '+' and '.'",
                            name, LONGEST_FILE_NAME);
    }
    return true;
}

// Machine code for each, and PTX for the newest that later GPUs can run, which 90a is not.
static bool read_architectures(Entry *entry) {
    Spans names = split_list(entry->clauses[CLAUSE_ARCH]);
    long newest = 0;
    FOR_EACH (name, names) {
        const char *text = spelling_of(*name);
        size_t digits = strspn(text, "0123456789");
        if (digits < 2 || digits > 4 || (text[digits] && !is_one_of(text + digits, "a f")))
            return error_at(name->begin->place,
                            "expected an architecture such as 80 or 90a, and found '%s'", text);
        PUSH(entry->options, gencode(text, false));
        long number = text[digits] ? 0 : strtol(text, NULL, 10);
        newest = number > newest ? number : newest;
    }
    if (newest > 0)
        PUSH(entry->options, gencode(format("%ld", newest), true));
    return true;
}

static bool read_flags(Entry *entry) {
    Spans strings = split_list(entry->clauses[CLAUSE_FLAGS]);
    FOR_EACH (string, strings) {
        if (!is_string(*string))
            return error_at(string->begin->place,
                            "expected nvcc's options in quotes, as in flags(\"-O3\")");
        const char *text = unquoted(string->begin);
        if (strpbrk(text, "\\;$\t")) // which each build system would read in its own way
            return error_at(string->begin->place,
                            "an option cannot hold a backslash, a tab, ';' or '$'");
        Strings words = split_words(text + strspn(text, " "));
        FOR_EACH (word, words)
            PUSH(entry->options, *word);
    }
    return true;
}

const char *gencode(const char *architecture, bool is_ptx) {
    return format("-gencode=arch=compute_%s,code=%s_%s", architecture, is_ptx ? "compute" : "sm",
                  architecture);
}

bool read_file_options(Entry *entry) {
    return check_file_names(entry) && read_architectures(entry) && read_flags(entry);
}
