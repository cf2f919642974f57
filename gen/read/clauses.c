#include "clauses.h"

#include "arguments.h"
#include "axes.h"
#include "base/diagnostic.h"
#include "model/kind.h"
#include "text/scopes.h"

Clause find_clause(const char *word) {
    Clause clause = 0;
    while (clause < CLAUSE_COUNT && !equal(word, clause_info[clause].name))
        clause++;
    return clause;
}

const char *clause_names(ClauseSet allowed, const char *separator) {
    Strings own = {0};
    for (Clause clause = 0; clause < CLAUSE_COUNT; clause++)
        if (allowed & ONLY(clause))
            PUSH(own, clause_info[clause].name);
    PUSH(own, "each"), PUSH(own, "where"), PUSH(own, "gpu_only");
    return join(own, separator);
}

static bool foreign_clause(const Token *word, const char *keyword, ClauseSet allowed) {
    return error_at(word->place, "%s has no '%s' clause, only %s%s", with_article(keyword),
                    word->text, clause_names(allowed, ", "),
                    suggestion(word->text, clause_names(allowed, " ")));
}

bool parse_clause(Span span, const char *keyword, ClauseSet allowed, Entry *entry) {
    const Token *word = span.begin;
    if (length_of(span) == 0)
        return error_at(word->place, "expected a clause before '%s'", word->text);
    Clause clause = find_clause(word->text);
    if (clause == CLAUSE_COUNT || !(allowed & ONLY(clause)))
        return foreign_clause(word, keyword, allowed);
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
        if (!parse_clause(*span, kind_name(entry), entry->kind->clauses, entry))
            return false;
    return true;
}

// ---- Those that any kind may have ---------------------------------------------------------------

static bool take_common(Span clause, Entry *entry, AxisClauses *axes) {
    bool is_flag = length_of(clause) == 1 && is(clause.begin, "gpu_only");
    entry->is_gpu_only |= is_flag;
    return is_flag || take_axis_clause(clause, axes);
}

static void take_from_anywhere(Entry *entry, AxisClauses *axes) {
    Spans clauses = split(entry->body, ",");
    Token *kept = copy_of(entry->body), *end = kept;
    FOR_EACH (clause, clauses) {
        if (take_common(*clause, entry, axes))
            continue;
        for (const Token *token = clause->begin; token <= clause->end && token < entry->body.end;
             token++)
            *end++ = *token;
    }
    *end = *entry->body.end;
    entry->body = (Span){kept, end};
}

// A body may begin with a call of the user's own `each`, `where` or `gpu_only`, and a comma.
static bool starts_body(Span field, Span arguments, const AxisClauses *axes) {
    if (is(field.begin, "where"))
        return axes->each.count == 0;
    if (length_of(field) > 4 && field.begin[2].kind == TOKEN_WORD &&
        field.begin[3].kind == TOKEN_WORD)
        return false; // each(int N, ...)
    Spans declared = is_parenthesised(arguments) ? split_list(inside(arguments)) : (Spans){0};
    FOR_EACH (argument, declared)
        if (next_unqualified(field, field.begin, before_default(*argument).end[-1].text) <
            field.end)
            return true;
    return false;
}

static void take_from_front(Span arguments, Entry *entry, AxisClauses *axes) {
    Spans fields = split(entry->body, ",");
    for (const Span *field = fields.items; field && field + 1 < fields.items + fields.count;
         field++) {
        if (starts_body(*field, arguments, axes) || !take_common(*field, entry, axes))
            return;
        entry->body.begin = field->end + 1;
    }
}

// The arguments name its axis, so it is read before the kind's other clauses.
static bool promote_if_asked(Entry *entry) {
    Spans clauses =
        entry->kind->clauses & ONLY(CLAUSE_PROMOTE) ? split_list(entry->body) : (Spans){0};
    FOR_EACH (clause, clauses)
        if (is_call(*clause) && is(clause->begin, clause_info[CLAUSE_PROMOTE].name))
            return promote_integers(entry, inside((Span){clause->begin + 1, clause->end}));
    return true;
}

bool parse_common_clauses(Span arguments, Entry *entry) {
    AxisClauses axes = {0};
    if (entry->kind->clauses)
        take_from_anywhere(entry, &axes);
    else
        take_from_front(arguments, entry, &axes);
    return cross_with_axes(entry, axes, false) && promote_if_asked(entry);
}
