#include "subsets.h"

#include "axes.h"
#include "base/diagnostic.h"
#include "text/lex.h"

// A condition may name the values of any entry of that name.
static Vocabulary values_of(Entries entries, const Token *name) {
    Vocabulary all = {0};
    FOR_EACH (entry, entries)
        if (is(name, entry->name))
            FOR_EACH (value, entry->vocabulary.values)
                PUSH(all.values, *value);
    return all;
}

static bool keep_in(Entry *entry, Span condition, Vocabulary vocabulary) {
    vocabulary.axes = entry->vocabulary.axes;
    return keep_where(&entry->instances, condition, &vocabulary) &&
           (entry->kind || keep_where(&entry->listed, condition, &vocabulary));
}

static bool keep_subset(Entries *entries, const Token *name, Span condition) {
    Vocabulary vocabulary = values_of(*entries, name);
    Entries kept = {0};
    Strings names = {0};
    int named = 0, dropped = 0;
    FOR_EACH (entry, *entries) {
        PUSH(names, entry->name);
        named += is(name, entry->name);
        if (is(name, entry->name) && !keep_in(entry, condition, vocabulary))
            return false;
        if (entry->kind && entry->instances.count == 0)
            dropped++;
        else
            PUSH(kept, *entry);
    }
    *entries = kept;
    if (named == 0)
        return error_at(name->place, "the list has no entry '%s'%s", name->text,
                        suggestion(name->text, join(names, " ")));
    return named > dropped ||
           error_at(name->place, "this leaves the operator '%s' no combination", name->text);
}

void keep_subsets(Entries *entries, Strings subsets) {
    FOR_EACH (subset, subsets) {
        Place place = {"--only", (int)(subset - subsets.items) + 1};
        Span words = tokens_of(*subset, place);
        if (length_of(words) < 3 || !is(words.begin + 1, ":"))
            error_at(place, "expected 'NAME: condition', and found '%s'", *subset);
        else
            keep_subset(entries, words.begin, (Span){words.begin + 2, words.end});
    }
}
