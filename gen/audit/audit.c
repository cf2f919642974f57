#include "audit.h"

#include "probe.h"

#include <stdlib.h>
#include <string.h>

// One function or variable, and the objects that have it and that want it.
typedef struct {
    const char *text;
    Symbols definitions;
    const Object *caller;
} Usage;

typedef struct {
    LIST(Usage *) usages;
    Map by_text;
    Map counts; // of each object's instances
} Report;

static Usage *usage_of(Report *report, const char *text) {
    Usage *usage = map_get(&report->by_text, text);
    if (!usage) {
        map_put(&report->by_text, text, usage = allocate(sizeof *usage));
        usage->text = text;
        PUSH(report->usages, usage);
    }
    return usage;
}

static int *count_in(Report *report, const Object *object) {
    int *count = map_get(&report->counts, object->name);
    if (!count)
        map_put(&report->counts, object->name, count = allocate(sizeof *count));
    return count;
}

// A constructor has two symbols with one text, which count as one.
static void add_symbol(Report *report, const Symbol *symbol) {
    Usage *usage = usage_of(report, symbol->text);
    Symbols *known = &usage->definitions;
    if (symbol->state == WANTED) {
        usage->caller = usage->caller ? usage->caller : symbol->object;
    } else if (known->count == 0 || known->items[known->count - 1].object != symbol->object) {
        PUSH(*known, *symbol);
        ++*count_in(report, symbol->object);
    }
}

static bool has_member_of(const char *class, Symbols symbols) {
    FOR_EACH (symbol, symbols)
        if (symbol->state != WANTED && starts_with(symbol->name, class) &&
            starts_with(symbol->name + strlen(class), "::"))
            return true;
    return false;
}

static int compare_usages(const void *a, const void *b) {
    return strcmp((*(Usage *const *)a)->text, (*(Usage *const *)b)->text);
}

static Report report_of(Listing listing, Symbols symbols) {
    Report report = {0};
    FOR_EACH (symbol, symbols)
        if (belongs_to_any(symbol, listing.templates))
            add_symbol(&report, symbol);
    FOR_EACH (text, listing.functions)
        usage_of(&report, *text);
    FOR_EACH (class, listing.classes)
        if (!has_member_of(*class, symbols))
            usage_of(&report, *class);
    if (report.usages.count > 0)
        qsort(report.usages.items, report.usages.count, sizeof(Usage *), compare_usages);
    return report;
}

// A kernel has no symbol on the host, so an object's bytes are shared out among its instances.
static void print_sizes(Report *report) {
    printf("%10s %10s  instance\n", "host bytes", "with GPU's");
    FOR_EACH (usage, report->usages) {
        const Symbol *first = (*usage)->definitions.items;
        if (first)
            printf("%10ld %10ld  %s\n", first->bytes,
                   first->object->bytes / *count_in(report, first->object), first->text);
    }
}

// Returns whether it is there.
static bool print_faults(const Usage *usage) {
    Strings objects = {0};
    FOR_EACH (definition, usage->definitions)
        PUSH(objects, definition->object->name);
    if (objects.count == 0)
        printf("missing: %s, which %s\n", usage->text,
               usage->caller ? format("%s calls", usage->caller->name) : "the list has");
    if (objects.count > 1)
        printf("compiled more than once: %s, in %s\n", usage->text, join(objects, " and "));
    if (objects.count > 0 && !usage->caller)
        printf("never called: %s\n", usage->text);
    return objects.count > 0;
}

bool audit(const Library *library, Strings objects) {
    Symbols symbols = read_symbols(objects);
    Listing listing = {0};
    FOR_EACH (op, library->templates)
        FOR_EACH (entry, op->entries)
            add_to_listing(&listing, entry, library);
    Report report = report_of(listing, symbols);
    print_sizes(&report);
    bool is_whole = true;
    FOR_EACH (usage, report.usages)
        is_whole &= print_faults(*usage);
    return is_whole;
}
