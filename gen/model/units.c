#include "units.h"

#include "headers.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SLUG = 100 };

// Source files that some entry names together.
typedef struct Company {
    struct Company *joined;
    const char *path; // of one of them, as written
    Unit *unit;
} Company;

typedef struct {
    const Library *library;
    Map companies, names; // by real path; of the files so far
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

static Unit *unit_for(Maker *maker, Company *company) {
    if (company && company->unit)
        return company->unit;
    Unit *unit = allocate(sizeof *unit);
    PUSH(maker->units, unit);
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
    Unit *unit = unit_for(maker, company_of(maker, files_of(op)));
    add_files(unit, files_of(op));
    PUSH(unit->operators, *op);
}

static void add_instantiations(Maker *maker, const Entry *entry) {
    FOR_EACH (instance, entry->instances) {
        Unit *unit = unit_for(maker, company_of(maker, entry->files));
        add_files(unit, entry->declared);
        add_files(unit, entry->files);
        PUSH(unit->instantiations, ((Instantiation){entry, *instance}));
    }
}

static const char *slug(const char *text) {
    Text kept = {0};
    for (const char *c = text; *c && kept.length < LONGEST_SLUG; c++)
        if (isalnum((unsigned char)*c) || *c == '_')
            append_bytes(&kept, c, 1);
        else if (kept.length > 0 && kept.data[kept.length - 1] != '-' && c[1])
            append(&kept, "-");
    return string_of(kept);
}

// It depends on nothing else in the list, so that a new value leaves the other files alone.
static const char *stem_of(const Unit *unit) {
    if (unit->source)
        return format("-%s-%s", unit->operators.count ? "kernels" : "instances",
                      slug(substring(unit->source, strrchr(unit->source, '.'))));
    if (unit->operators.count)
        return format("_%s", unit->operators.items[0].name);
    const Instantiation *only = unit->instantiations.items;
    return format("-instances-%s%s%s", only->entry->name, only->instance.count ? "-" : "",
                  slug(instance_name(only->instance, "-")));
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
    FOR_EACH (op, library->templates)
        FOR_EACH (entry, op->entries)
            add_instantiations(&maker, entry);
    FOR_EACH (unit, maker.units)
        name_unit(&maker, *unit);
    return maker.units;
}
