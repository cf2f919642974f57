#include "units.h"

#include "base/diagnostic.h"
#include "file_options.h"
#include "headers.h"
#include "substitute.h"
#include "text/directives.h"
#include "text/symbols.h"

#include <string.h>

// Source files that some entry names together.
typedef struct Company {
    struct Company *joined;
    const char *path; // of one of them, as written
    Unit *unit;
} Company;

typedef struct {
    const Library *library;
    Map companies, names; // by real path; of the files so far
    Map chosen;           // the units that file(...) has named
    Units units;
} Maker;

static Headers files_of(const Operator *op) {
    Headers files = {0};
    FOR_EACH (entry, op->entries)
        FOR_EACH (file, entry->files)
            PUSH(files, *file);
    return files;
}

// Of all the source files among these, or NULL if there is none.
static Company *company_of(Maker *maker, Headers files) {
    Company *first = NULL;
    FOR_EACH (file, files) {
        if (!is_source_file(*file))
            continue;
        Company *own = map_get(&maker->companies, file->file);
        if (!own) {
            map_put(&maker->companies, file->file, own = allocate(sizeof *own));
            own->path = file->path;
        }
        while (own->joined)
            own = own->joined;
        first = first ? first : own;
        own->joined = own == first ? NULL : first;
    }
    return first;
}

// `known` is one that will do, or NULL.
static Unit *unit_for(Maker *maker, Company *company, Unit *known) {
    Unit *unit = company && company->unit ? company->unit : known;
    if (!unit)
        PUSH(maker->units, unit = allocate(sizeof *unit));
    if (company) {
        company->unit = unit;
        unit->source = company->path;
    }
    return unit;
}

static void add_files(Unit *unit, Headers files) {
    FOR_EACH (file, files) {
        bool is_new = true;
        FOR_EACH (known, unit->files)
            is_new &= !equal(known->file, file->file);
        if (is_new)
            PUSH(unit->files, *file);
    }
}

static void add_operator(Maker *maker, const Operator *op) {
    Unit *unit = unit_for(maker, company_of(maker, files_of(op)), NULL);
    add_files(unit, files_of(op));
    PUSH(unit->operators, *op);
}

static bool has_class_of(const Entry *called, const Entry *listed) {
    FOR_EACH (name, called->called)
        if (listed->template && equal(listed->template, without_arguments(spelling_of(*name))) &&
            read_declaration(listed->body).is_class)
            return true;
    return false;
}

static bool add_entry(Unit *unit, const Entry *entry) {
    const Entry *other = unit->entries.count ? unit->entries.items[unit->entries.count - 1] : NULL;
    if (other == entry)
        return true;
    if (unit->operators.count > 0 && (entry->options.count > 0 || entry->called.count > 0))
        return error_at(entry->place,
                        "a KERNEL names %s too, so that is compiled with the operators, and takes "
                        "no as_called(...), arch(...) or flags(...)",
                        unit->source);
    if (other && !equal(join(other->options, " "), join(entry->options, " ")))
        return error_at(
            entry->place,
            "'%s' shares a file with '%s', at %s, which has another arch(...) or flags(...)",
            entry->name, other->name, spelt_place(other->place));
    FOR_EACH (known, unit->entries)
        if (has_class_of(entry, *known) || has_class_of(*known, entry))
            return error_at(entry->place,
                            "'%s' and '%s' would both instantiate one class in one file; "
                            "either list it or leave it to as_called(...)",
                            (*known)->name, entry->name);
    add_files(unit, entry->declared);
    add_files(unit, entry->files);
    PUSH(unit->entries, entry);
    unit->is_called |= entry->called.count > 0;
    return true;
}

// NULL after an error.
static Unit *unit_of(Maker *maker, const Entry *entry, Instance instance) {
    const char *name = chosen_file_name(entry, instance);
    Unit *named = name ? map_get(&maker->chosen, name) : NULL;
    Unit *unit = unit_for(maker, company_of(maker, entry->files), named);
    if (name && (named ? unit != named : unit->name != NULL)) {
        error_at(entry->place,
                 "%s is compiled once, so file(...) cannot also put it in %s; to "
                 "split its instances, move the templates to a header",
                 unit->source, name);
        return NULL;
    }
    if (name && !named) {
        unit->name = name, unit->namer = entry;
        map_put(&maker->chosen, name, unit);
    }
    return add_entry(unit, entry) ? unit : NULL;
}

// Combinations that differ only in a key, or in a file's name, have one text, which is written
// once. After other files, or under other options, it means something else.
static void add_instantiations(Maker *maker, const Entry *entry, Map *texts) {
    const char *setting =
        format("%s %s", spelling_of(entry->clauses[CLAUSE_FROM]), join(entry->options, " "));
    if (entry->listed.count == 0 && company_of(maker, entry->files)) // for the rest of that file
        unit_of(maker, entry, entry->sample);
    FOR_EACH (instance, entry->listed) {
        const char *text =
            format("%s\n%s", setting, spelling_of(with_spellings(entry->body, *instance)));
        if (map_get(texts, text))
            continue;
        map_put(texts, text, texts);
        Unit *unit = unit_of(maker, entry, *instance);
        if (!unit)
            return;
        if (entry->called.count == 0)
            PUSH(unit->instantiations, ((Instantiation){entry, *instance}));
    }
}

// It depends on nothing else in the list, so that a new value leaves the other files alone.
static const char *stem_of(const Unit *unit) {
    if (unit->source)
        return format("-%s-%s", unit->operators.count ? "kernels" : "instances",
                      slug(substring(unit->source, strrchr(unit->source, '.'))));
    if (unit->operators.count)
        return format("_%s", unit->operators.items[0].name);
    Instance only = unit->is_called ? (Instance){0} : unit->instantiations.items->instance;
    return format("-instances-%s%s%s", unit->entries.items[0]->name, only.count ? "-" : "",
                  slug(instance_name(only, "-")));
}

static void name_unit(Maker *maker, Unit *unit) {
    const char *stem = format("%s%s", maker->library->prefix, stem_of(unit));
    int *earlier = map_get(&maker->names, stem);
    if (!earlier)
        map_put(&maker->names, stem, earlier = allocate(sizeof *earlier));
    unit->name = ++*earlier == 1 ? format("%s.cu", stem) : format("%s.%d.cu", stem, *earlier);
}

Units make_units(const Library *library) {
    Maker maker = {.library = library};
    FOR_EACH (op, library->operators)
        company_of(&maker, files_of(op));
    FOR_EACH (op, library->templates)
        FOR_EACH (entry, op->entries)
            company_of(&maker, entry->files);

    FOR_EACH (op, library->operators)
        if (files_of(op).count > 0)
            add_operator(&maker, op);
    FOR_EACH (op, library->templates) {
        Map texts = {0};
        FOR_EACH (entry, op->entries)
            add_instantiations(&maker, entry, &texts);
    }
    FOR_EACH (unit, maker.units)
        if (!(*unit)->name)
            name_unit(&maker, *unit);
    return maker.units;
}
