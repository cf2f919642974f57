#include "requirements.h"

#include "base/diagnostic.h"
#include "model/kind.h"
#include "text/code.h"
#include "text/directives.h"
#include "text/scopes.h"

// The strings that end a call's arguments, if a condition and a comma come before them.
static Span message_of(const Token *name) {
    Span message = {skip_group(name + 1) - 1, skip_group(name + 1) - 1};
    while (message.begin[-1].kind == TOKEN_STRING)
        message.begin--;
    return message.begin - name > 3 && is(message.begin - 1, ",") ? message : (Span){0};
}

static void rewrite(Token *name, Entry *entry) {
    Span message = is(name + 1, "(") ? message_of(name) : (Span){0};
    if (length_of(message) == 0) {
        error_at(name->place, "expected require(condition, \"what is wrong if it is false\")");
        return;
    }
    int number = message_number(entry, spelling_of(message));
    for (Token *token = (Token *)message.begin; token < message.end; token++)
        *token = (Token){TOKEN_NUMBER, token == message.begin ? format("%d", number) : "",
                         token->place, token->spaced};
    name->text = REQUIRE;
    entry->has_requirements = true;
}

static Strings *first_messages(const Kind *kind) {
    Strings *messages = allocate(sizeof *messages);
    for (const char *const *check = kind->checks; *check; check++)
        PUSH(*messages, c_string_literal(*check));
    return messages;
}

static void read_entry(Entry *entry) {
    FOR_EACH (code, entry->code)
        for (const Token *use = code->begin;
             (use = next_outer_use(*code, use, "require")) < code->end; use++)
            rewrite((Token *)use, entry);
    if (entry->functor && mentions(entry->functor->code, REQUIRE)) // it has no queue to report to
        entry->functor = NULL;
}

void read_requirements(Entries entries, const HeaderWords *taken) {
    Map by_operator = {0};
    FOR_EACH (entry, entries) {
        if (!entry->kind)
            continue;
        entry->messages = map_get(&by_operator, entry->name);
        if (!entry->messages)
            map_put(&by_operator, entry->name, entry->messages = first_messages(entry->kind));
        if (!is_taken("require", entry, taken))
            read_entry(entry);
    }
}
