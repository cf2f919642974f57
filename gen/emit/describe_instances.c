#include "describe_instances.h"

#include "describe_interface.h"
#include "files.h"
#include "model/headers.h"
#include "substitute.h"
#include "text/code.h"
#include "text/declaration.h"
#include "text/scopes.h"

// The first use of an axis in a function's result or parameters, or NULL.
static const Token *use_in_signature(const Declaration *declaration, const Axis *axis) {
    const Span parts[] = {declaration->result, declaration->parameters};
    for (const Span *part = parts; part < parts + COUNT_OF(parts); part++) {
        const Token *use = next_unqualified(*part, part->begin, axis->name);
        if (use < part->end)
            return use;
    }
    return NULL;
}

typedef enum { IN_SIGNATURE = 1, ELSEWHERE = 2, ANYWHERE = 3 } Whereabouts;

static void describe_bindings(Record *record, const char *field, Instance instance,
                              const Declaration *signature, Whereabouts wanted) {
    RecordList bindings = set_list(record, field);
    FOR_EACH (binding, instance) {
        const Axis *axis = binding->axis;
        const Token *use = use_in_signature(signature, axis);
        if (!(wanted & (use ? IN_SIGNATURE : ELSEWHERE)))
            continue;
        Record item = new_record(&bindings);
        set_text(&item, "AXIS", axis->name);
        set_word(&item, "SORT",
                 has_values(axis)          ? "value"
                 : use && is(use + 1, "<") ? "template"
                                           : "type");
        set_text(&item, "DECLARED", spelling_of(axis->declared));
        set_text(&item, "VALUE", substitute_for(binding, instance));
        set_text(&item, "SPELLING", c_string_literal(value_spelling(binding->value)));
        add_record(&bindings, item);
    }
}

static void describe_axes_of(Record *record, Instance instance, const Declaration *signature) {
    describe_bindings(record, "BINDINGS", instance, signature, ANYWHERE);
    describe_bindings(record, "IN_SIGNATURE", instance, signature, IN_SIGNATURE);
    describe_bindings(record, "ELSEWHERE", instance, signature, ELSEWHERE);
}

static void describe_declaration(Record *record, const Instantiation *own) {
    Declaration declaration = read_declaration(own->entry->body);
    Span head = declaration.head, whole = {head.begin, declaration.body.end};
    const char *name =
        declaration.is_class ? "" : spelling_of(with_values(declaration.name, own->instance));
    set_text(record, "AT_ENTRY", line_directive(head.begin->place));
    set_text(record, "HEAD", spelling_of(with_values(head, own->instance)));
    set_text(record, "WHOLE", code_of(with_values(whole, own->instance)).text);
    set_text(record, "FUNCTION_NAME", format("%s%s", *name == ':' ? "" : "::", name));
    set_flag(record, "IS_SPECIALISED", length_of(declaration.body) > 0);
    set_flag(record, "IS_CLASS", declaration.is_class);
}

static bool names_the_library(Span code, const Library *library) {
    for (const Token *token = code.begin; token + 1 < code.end; token++)
        if (is(token, library->prefix) && is(token + 1, ":") && token + 3 < code.end)
            FOR_EACH (op, library->operators)
                if (is(token + 3, op->cpp_name))
                    return true;
    return false;
}

static void describe_all(Record *record, Instantiations instantiations, const Library *library,
                         const Declaration *signature) {
    RecordList list = set_list(record, "INSTANTIATIONS");
    bool needs_functors = false;
    FOR_EACH (instantiation, instantiations) {
        Record item = new_record(&list);
        describe_declaration(&item, instantiation);
        if (signature)
            describe_axes_of(&item, instantiation->instance, signature);
        add_record(&list, item);
        needs_functors |= names_the_library(instantiation->entry->body, library);
        FOR_EACH (binding, instantiation->instance)
            needs_functors |= names_the_library(binding->value->words, library);
    }
    set_flag(record, "NEEDS_FUNCTORS", needs_functors);
}

void describe_instantiations(Record *record, Instantiations instantiations,
                             const Library *library) {
    describe_all(record, instantiations, library, NULL);
}

static void describe_header(Record *record, const Operator *op, const Library *library) {
    Strings declared = {0};
    FOR_EACH (entry, op->entries)
        FOR_EACH (file, entry->declared)
            push_if_new(&declared, include_name(library, *file));
    Instantiations all = {0};
    FOR_EACH (instance, op->instances)
        PUSH(all, ((Instantiation){entry_for(op, *instance), *instance}));
    Declaration first = read_declaration(first_entry(op)->body);
    const char *result = spelling_of(first.result);

    set_text(record, "FILE", declarations_name(library, op));
    set_text(record, "NAME", op->name);
    set_text(record, "CPP_NAME", op->cpp_name);
    set_strings(record, "INCLUDED", "HEADER", declared);
    set_flag(record, "HAS_POINTERS", *result && !equal(result, "auto"));
    set_text(record, "RESULT", result);
    set_text(record, "PARAMETERS", spelling_of(first.parameters));
    describe_doc(record, op);
    describe_axes_of(record, op->instances.items[0], &first);
    describe_all(record, all, library, &first);
}

void describe_declarations(Record *root, const Library *library) {
    RecordList headers = set_list(root, "DECLARATIONS");
    FOR_EACH (op, library->templates) {
        if (!declarations_name(library, op))
            continue;
        Record header = new_record(&headers);
        describe_header(&header, op, library);
        add_record(&headers, header);
    }
}
