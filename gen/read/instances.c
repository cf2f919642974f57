#include "instances.h"

#include "axes.h"
#include "base/diagnostic.h"
#include "clauses.h"
#include "model/headers.h"
#include "text/declaration.h"
#include "text/scopes.h"

// Returns what follows the clauses. No declaration is `word(...),`.
static Span read_clauses(Span rest, Entry *entry, AxisClauses *axes, bool *is_valid) {
    const ClauseSet allowed = ONLY(CLAUSE_FROM) | ONLY(CLAUSE_DECLARED);
    Spans fields = split_list(rest);
    FOR_EACH (field, fields) {
        if (!is_call(*field) && !is(field->begin, "gpu_only"))
            return (Span){field->begin, fields.items[fields.count - 1].end};
        if (is_call(*field) && !take_axis_clause(*field, axes))
            *is_valid &= parse_clause(*field, "INSTANCES", allowed, entry);
    }
    return (Span){rest.end, rest.end};
}

static bool is_used(const Axis *axis, const Entry *entry) {
    if (next_unqualified(entry->body, entry->body.begin, axis->name) < entry->body.end)
        return true;
    FOR_EACH (instance, entry->instances)
        FOR_EACH (binding, *instance) {
            Span words = binding->value->words;
            if (binding->axis != axis &&
                next_unqualified(words, words.begin, axis->name) < words.end)
                return true;
        }
    return false;
}

static bool check(Entry *entry) {
    if (length_of(entry->body) == 0)
        return error_at(entry->place,
                        "'%s' needs a declaration after its clauses, such as "
                        "'void f<T>(T *)'",
                        entry->name);
    if (!has_clause(entry, CLAUSE_FROM))
        return error_at(entry->place, "'%s' needs from(...) to name the file of its template",
                        entry->name);
    Declaration declaration = read_declaration(entry->body);
    if (!declaration.is_class && length_of(declaration.name) == 0)
        return error_at(entry->body.begin->place, "expected a declaration such as 'void f<T>(T *)' "
                                                  "or 'struct Tile<T>'");
    FOR_EACH (axis, entry->axes)
        if (!is_used(*axis, entry))
            return error_at((*axis)->place, "nothing uses the axis '%s'", (*axis)->name);
    return parse_file_names(entry, CLAUSE_FROM, &entry->files) &&
           parse_file_names(entry, CLAUSE_DECLARED, &entry->declared);
}

bool parse_instances(Span after_name, Entry *entry) {
    AxisClauses axes = {0};
    bool is_valid = true;
    entry->body = read_clauses(after_name, entry, &axes, &is_valid);
    PUSH(entry->instances, (Instance){0});
    return is_valid && cross_with_axes(entry, axes, true) && check(entry);
}
