#include "reach.h"

#include "base/diagnostic.h"
#include "headers.h"
#include "text/code.h"
#include "text/scan.h"
#include "text/symbols.h"

#include <string.h>

static void add_words_of_line(const char *at, Map *words) {
    for (const char *end; *at; at = end + (end == at)) {
        end = end_of_word(at);
        char word[MAX_NAME_LENGTH + 1] = {0};
        if (end > at && end - at <= MAX_NAME_LENGTH && !map_get(words, memcpy(word, at, end - at)))
            map_put(words, substring(at, end), words);
    }
}

// With those of what it includes, in quotes or in angle brackets, where opgen can find that. The
// files' own paths are among the words, so that each is read once.
static void add_words_of_file(const Library *library, const char *file, Map *words) {
    if (!file || map_get(words, file))
        return;
    map_put(words, file, words);
    const char *line;
    for (Place place = {file, 1}; (line = source_line(place)); place.line++)
        add_words_of_line(line, words);
    Directives directives = read_directives(file);
    FOR_EACH (directive, directives) {
        const char *system = system_header_of(library, directive);
        add_words_of_file(library,
                          system ? search_header(library,
                                                 substring(system + 1, system + strlen(system) - 1),
                                                 library->list_path)
                                 : own_header_of(library, directive),
                          words);
    }
}

static bool can_reach(const Entry *entry, const char *template, const Library *library,
                      Map *memory) {
    const char *word = last_part(template);
    word = starts_with(word, "operator") && *end_of_word(word) ? "operator" : word;
    FOR_EACH (file, entry->files) {
        Map *words = map_get(memory, file->file);
        if (!words) {
            map_put(memory, file->file, words = allocate(sizeof *words));
            add_words_of_file(library, file->file, words);
        }
        if (map_get(words, word))
            return true;
    }
    return mentions(entry->body, word);
}

static bool may_call(const Unit *unit, const Operator *op, const Library *library, Map *memory) {
    FOR_EACH (callee, op->entries)
        FOR_EACH (entry, unit->entries)
            if (callee->declared.count > 0 && !equal((*entry)->name, op->name) &&
                can_reach(*entry, callee->template, library, memory))
                return true;
    return false;
}

static bool lies_within(const Unit *unit, const Operator *op) {
    FOR_EACH (entry, unit->entries)
        if (unit->source && *entry == op->entries.items && op->entries.count == 1)
            return true;
    return false;
}

Operators declared_callees(const Unit *unit, const Library *library, Map *memory) {
    Operators callees = {0};
    FOR_EACH (op, library->templates)
        if (may_call(unit, op, library, memory) && !lies_within(unit, op))
            PUSH(callees, *op);
    return callees;
}

void check_called_names(const Library *library) {
    Map memory = {0};
    FOR_EACH (op, library->templates)
        FOR_EACH (name, first_entry(op)->called)
            if (!can_reach(first_entry(op), without_arguments(spelling_of(*name)), library,
                           &memory))
                error_at(name->begin->place,
                         "no file of from(...) mentions '%s'; if a header that they "
                         "include does, name its folder with -I",
                         spelling_of(*name));
}
