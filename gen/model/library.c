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
