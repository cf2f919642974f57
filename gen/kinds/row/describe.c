// A ROW for templates/kinds/row.m4.
#include "parts.h"

#include "emit/describe_axes.h"
#include "emit/functions.h"
#include "text/code.h"
#include "text/scopes.h"

#define PICK "opgen_row.opgen_is_at("

static const Group arguments = {"arguments", .roles = ~0U};
static const Group elements = {"elements", ~0U, .extent = OPGEN_EXTENT_ELEMENT};
static const Group rows = {"rows", ~0U, .extent = OPGEN_EXTENT_ROW};
static const Group columns = {"columns", READ_ROLES, .extent = OPGEN_EXTENT_COLUMN};
static const Group sums = {"sums", WRITTEN_ROLES, .extent = OPGEN_EXTENT_COLUMN};
static const Group fixed = {"constants", .roles = CONSTANT_ROLES};

// row_sum(x) becomes OPGEN_COLLECTIVE(0, x), and row_fold(name, x) likewise.
static void number_collectives(const Entry *entry, Token *tokens) {
    FOR_EACH (collective, entry->collectives) {
        Token *name = tokens + (collective->call.begin - entry->body.begin);
        int number = (int)(collective - entry->collectives.items);
        name->text = "OPGEN_COLLECTIVE";
        if (collective->reduction)
            name[2].text = format("%d", number);
        else
            name[1].text = format("(%d, ", number);
    }
}

// Such as the `i == label` of `(i == label ? x : 0)`, with one token on each side.
static bool is_plain_equality(Span body, const Token *left) {
    if (left < body.begin || body.end - left < 5)
        return false;
    bool starts = is_one_of(left[-1].text, "( , ?") || (is(left - 1, "=") && left[-2].kind == TOKEN_WORD);
    return starts && is(left + 1, "=") && is(left + 2, "=") && is_one_of(left[4].text, "? )");
}

// That is how a body picks an element, and a pack's lanes can share most of such a comparison.
static void mark_picks(const Entry *entry, Token *tokens) {
    Span body = entry->body;
    Steps steps = read_steps(body);
    const Token *use = find_argument(entry, "i") ? body.end : body.begin;
    for (; (use = next_outer_use(body, use, "i")) < body.end; use++) {
        const Token *left = is_plain_equality(body, use) ? use : use - 3;
        const Token *other = left == use ? use + 3 : left;
        const Step *step = step_with(steps, use);
        if (!step || !is_plain_equality(body, left) || is(other, "i") || mentions((Span){step->code.begin, use}, "["))
            continue; // a lambda may have captured `i` alone
        Token *own = tokens + (left - body.begin);
        own[0].text = PICK;
        own[1] = (Token){other->kind, other->text, own[1].place, false};
        own[2].text = ")";
        own[3] = (Token){TOKEN_WORD, "", own[3].place, false};
    }
}

static Span respelt_body(const Entry *entry) {
    Token *tokens = copy_of(entry->body);
    number_collectives(entry, tokens);
    mark_picks(entry, tokens);
    return (Span){tokens, tokens + length_of(entry->body)};
}

// A body that picks its second, third or fourth element is likely meant for rows that end there.
static int short_length(Span respelt) {
    int length = 0;
    for (const Token *token = respelt.begin; token < respelt.end; token++)
        if (is(token, PICK) && is_one_of(token[1].text, "1 2 3") && token[1].text[0] - '0' >= length)
            length = token[1].text[0] - '0' + 1;
    return length;
}

// The array of which it is just the row_max or the row_min, or NULL.
static const Argument *array_of_extreme(const Entry *entry, Span call) {
    if (!is_one_of(call.begin->text, "row_max row_min") || length_of(call) != 4)
        return NULL;
    const Token *name = call.begin + 2, *use = entry->body.begin;
    while ((use = next_outer_use(entry->body, use, name->text)) < name)
        use++;
    return use == name ? find_argument(entry, name->text) : NULL;
}

static void describe_collective(Record *record, const Entry *entry, const Collective *collective) {
    const Operator *reduction = collective->reduction;
    set_text(record, "PASS", format("%d", collective->pass));
    set_text(record, "WAY", collective->call.begin->text);
    const Argument *array = array_of_extreme(entry, collective->call);
    set_text(record, "ARGUMENT", array ? format(", %d", (int)(array - entry->arguments.items)) : "");
    describe_cases(record, "CASES", reduction ? reduction->instances : (Instances){0});
    if (reduction)
        set_text(record, "REDUCTION", reduction->name);
}

static Strings implicit_names(const Entry *entry) {
    Strings names = {0};
    if (needs_implicit(entry, "i"))
        PUSH(names, "i");
    if (needs_implicit(entry, "n"))
        PUSH(names, "n");
    if (entry->uses_row_index)
        PUSH(names, "row_index");
    return names;
}

void describe_row_entry(Record *record, const Entry *entry) {
    describe_groups(record, entry, (Groups){{&arguments, &elements, &rows, &columns, &sums, &fixed}});
    RecordList collectives = set_list(record, "COLLECTIVES");
    FOR_EACH (collective, entry->collectives) {
        Record own = new_record(&collectives);
        describe_collective(&own, entry, collective);
        add_record(&collectives, own);
    }
    set_strings(record, "IMPLICIT_NAMES", "IMPLICIT", implicit_names(entry));
    set_strings(record, "EXTREMES", "EXTREME", entry->extremes);
    Span body = respelt_body(entry);
    set_text(record, "SHORT_LENGTH", format("%d", short_length(body)));
    set_flag(record, "DRAWS",
             mentions(body, "random_bits") || mentions(body, "random_uniform") ||
                 mentions(body, "random_normal"));
    describe_statements(record, entry, (Function){"BODY", body, "", {{&arguments}}});
}

void describe_row_operator(Record *record, const Operator *op) {
    Strings names = {0};
    FOR_EACH (entry, op->entries)
        FOR_EACH (collective, entry->collectives)
            if (collective->reduction)
                push_if_new(&names, collective->reduction->name);
    set_strings(record, "REDUCTIONS", "REDUCTION", names);
}
