// The clause that makes a REDUCE, a SCAN or a SORT ragged.
#include "base/diagnostic.h"
#include "emit/spelling.h"
#include "fold.h"

static bool read_offsets(Entry *entry) {
    Span name = entry->clauses[CLAUSE_SEGMENTS];
    Argument *offsets =
        length_of(name) == 1 ? (Argument *)find_argument(entry, name.begin->text) : NULL;
    if (!offsets || offsets->role != ROLE_LOOKUP)
        return error_at(
            name.begin->place,
            "segments(...) takes the name of a 'lookup' argument, which has the offsets");
    Types types = types_of(offsets->type, entry->instances);
    FOR_EACH (type, types)
        if ((*type)->class != OPGEN_CLASS_SIGNED && (*type)->class != OPGEN_CLASS_UNSIGNED)
            return error_at(offsets->place, "the offsets, '%s', must be integers, and not %s",
                            offsets->name, (*type)->name);
    offsets->has_offsets = entry->has_requirements = true;
    return true;
}

// A GPU combines states before it knows whose they are.
static bool check_count(const Entry *entry, Span code) {
    return !uses_implicit(entry, code, "n") ||
           error_at(code.begin->place, "with segments(...), only 'load' and 'store' can use 'n'");
}

bool check_segments(Entry *entry) {
    if (!has_clause(entry, CLAUSE_SEGMENTS))
        return true;
    if (find_folded(entry))
        return error_at(find_folded(entry)->place, "with segments(...), no output can be folded");
    FOR_EACH (argument, entry->arguments)
        if (argument->extent == OPGEN_EXTENT_ROW)
            argument->extent = OPGEN_EXTENT_SEGMENT;
    FOR_EACH (field, entry->fields)
        if (field->identity.begin && !check_count(entry, field->identity))
            return false;
    return read_offsets(entry) && check_count(entry, entry->clauses[CLAUSE_COMBINE]);
}

void describe_segments(Record *record, const Entry *entry) {
    int offsets = offsets_of(entry);
    set_flag(record, "HAS_SEGMENTS", offsets >= 0);
    if (offsets >= 0)
        set_text(record, "OFFSETS",
                 format("%d, %s", offsets, stored_type(entry->arguments.items[offsets].type)));
}
