#include "clauses.h"

#include "base/diagnostic.h"
#include "model/kind.h"

static bool foreign_clause(const Token *word, const Entry *entry) {
    Strings own = {0};
    for (Clause clause = 0; clause < CLAUSE_COUNT; clause++)
        if (entry->kind->clauses & ONLY(clause))
            PUSH(own, clause_info[clause].name);
    return error_at(word->place, "a %s has no '%s' clause, only %s%s", kind_name(entry), word->text,
                    join(own, ", "), suggestion(word->text, join(own, " ")));
}

static bool read_clause(Span span, Entry *entry) {
    const Token *word = span.begin;
    if (length_of(span) == 0)
        return error_at(word->place, "expected a clause before '%s'", word->text);
    Clause clause = 0;
    while (clause < CLAUSE_COUNT && !is(word, clause_info[clause].name))
        clause++;
    if (clause == CLAUSE_COUNT || !(entry->kind->clauses & ONLY(clause)))
        return foreign_clause(word, entry);
    if (has_clause(entry, clause))
        return error_at(word->place, "there are two '%s' clauses", word->text);

    Span rest = {word + 1, span.end};
    bool is_flag = clause_info[clause].form == FORM_FLAG;
    if (is_flag ? length_of(rest) > 0 : !is_parenthesised(rest) || length_of(rest) == 2)
        return error_at(word->place, "expected '%s%s', then a comma or the end", word->text,
                        is_flag ? "" : "(...)");
    entry->clauses[clause] = is_flag ? span : inside(rest);
    if (clause_info[clause].form == FORM_CODE)
        PUSH(entry->code, entry->clauses[clause]);
    return true;
}

bool parse_clauses(Entry *entry) {
    Spans spans = split_list(entry->body);
    FOR_EACH (span, spans)
        if (!read_clause(*span, entry))
            return false;
    return true;
}
