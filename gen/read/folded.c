#include "folded.h"

#include "base/diagnostic.h"
#include "model/kind.h"

#define FOLDS "add min max"

static Span with_a_gap(Span whole, Span gap) {
    Token *tokens = copy_of(whole), *to = tokens + (gap.begin - whole.begin);
    for (const Token *from = gap.end; from <= whole.end; from++)
        *to++ = *from;
    return (Span){tokens, to - 1};
}

bool take_folded(Span *words, Argument *argument) {
    const Token *word = words->begin + !is(words->begin, "folded");
    if (words->end - word < 2 || !is(word, "folded") || !is(word + 1, "("))
        return true;
    if (word == words->begin || !is(word - 1, "out"))
        return error_at(word->place, "only 'out' can stand before 'folded'");
    Span call = {word, skip_group(word + 1)};
    Spans parts = split_list(inside((Span){word + 1, call.end}));
    bool has_words = parts.count == 1 || parts.count == 2;
    FOR_EACH (part, parts)
        has_words &= length_of(*part) == 1;
    if (!has_words)
        return error_at(word->place,
                        "expected folded(add), or one with an input, as folded(add, w)");
    const Token *fold = parts.items[0].begin;
    if (!is_one_of(fold->text, FOLDS))
        return error_at(fold->place, "an output folds by add, min or max, and not by '%s'%s",
                        fold->text, suggestion(fold->text, FOLDS));
    argument->fold = fold->text;
    argument->is_folded = true;
    argument->like = parts.count == 2 ? parts.items[1].begin->text : NULL;
    *words = with_a_gap(*words, call);
    return true;
}

static bool check_output(const Entry *entry, const Argument *output) {
    if (!(entry->kind->row->traits & OPGEN_FOLDS_OUTPUTS))
        return error_at(output->place, "a %s has no 'folded' outputs", kind_name(entry));
    if (output->extent != OPGEN_EXTENT_ELEMENT)
        return error_at(output->place, "'%s' is folded, so it is no row or column", output->name);
    const Argument *like = output->like ? find_argument(entry, output->like) : NULL;
    if (output->like && (!like || !(like->role == ROLE_IN || like->role == ROLE_UNIFORM)))
        return error_at(output->place,
                        "'%s' is to have the shape of '%s', which is no 'in' or 'uniform'",
                        output->name, output->like);
    Types types = types_of(output->type, entry->instances);
    FOR_EACH (type, types)
        if (opgen_is_compound((*type)->class))
            return error_at(output->place, "'%s' is folded, so it cannot be %s", output->name,
                            (*type)->name);
    return true;
}

bool check_folded(Entry *entry) {
    bool is_valid = true;
    FOR_EACH (argument, entry->arguments)
        is_valid &= !argument->is_folded || check_output(entry, argument);
    return is_valid &&
           (passed_arguments(entry).count + count_updated_rows(entry) <= MAX_ARGUMENTS ||
            error_at(entry->place,
                     "an operator has at most %d arguments, and each 'inout row' counts twice",
                     MAX_ARGUMENTS));
}
