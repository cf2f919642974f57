#include "library.h"

const Entry *first_entry(const Operator *op) {
    return &op->entries.items[0];
}

const Entry *entry_for(const Operator *op, Instance instance) {
    FOR_EACH (entry, op->entries)
        if (has_instance(entry->instances, instance))
            return entry;
    return NULL;
}

bool may_be_real(const Operator *op, int argument) {
    FOR_EACH (entry, op->entries)
        FOR_EACH (instance, entry->instances)
            if (opgen_is_real(bound(entry->arguments.items[argument].type, *instance)->class))
                return true;
    return false;
}

const char *gradient_name(const char *name) {
    return format("grad_%s", name);
}

Strings options_of(const Unit *unit) {
    return unit->entries.count > 0 ? unit->entries.items[0]->options : (Strings){0};
}
