// MAP: statements, which run once for each element.
#include "emit/functions.h"
#include "rules.h"

static Signature signature_of(const Entry *entry) {
    Arguments written = arguments_with(entry, WRITTEN_ROLES);
    Signature signature = {.parameters = arguments_with(entry, READ_ROLES)};
    if (written.count < 2)
        signature.result = written.count ? written.items[0].type : &void_type;
    FOR_EACH (parameter, signature.parameters)
        parameter->role = ROLE_SCALAR;
    return signature;
}

static bool check(Entry *entry) {
    entry->assignments = entry->body;
    if (!find_folded(entry) && !has_small_arrays(entry))
        offer_functor(entry, signature_of(entry), entry->body,
                      arguments_with(entry, CONSTANT_ROLES));
    return true;
}

static void describe(Record *record, const Entry *entry) {
    describe_groups(record, entry, (Groups){{&all_arguments}});
    describe_statements(record, entry, (Function){"BODY", own_body(entry), "", {{&all_arguments}}});
}

static bool derive(Entry *backward, const struct HeaderWords *taken) {
    (void)taken;
    backward->kind = &map_kind;
    return true;
}

const Kind map_kind = {
    .row = &opgen_kinds[OPGEN_MAP],
    .roles = READ_ROLES | ONLY(ROLE_OUT) | CONSTANT_ROLES,
    .suffixes = "hpp cu cpp",
    .check = check,
    .derive = derive,
    .describe_entry = describe,
};
