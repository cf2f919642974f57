#include "describe.h"

#include "base/path.h"
#include "called.h"
#include "emit/describe_interface.h"
#include "emit/files.h"
#include "find.h"
#include "model/headers.h"
#include "model/reach.h"
#include "model/substitute.h"
#include "text/code.h"
#include "text/declaration.h"

#include <string.h>

// With no path of this machine's in its #line directives.
static Span portable(Span code, const Library *library) {
    Token *tokens = copy_of(code);
    for (int at = 0; library->is_standalone && at < length_of(code); at++)
        tokens[at].place.file = base_name(tokens[at].place.file);
    return (Span){tokens, tokens + length_of(code)};
}

// nvcc takes the file of a `#line 1` for a dependency, which a build could not find by such a name.
static const char *directive_for(Place place, const char *note, const Library *library) {
    bool hides_line = place.line == 1 && (*note || library->is_standalone);
    return line_directive((Place){format("%s%s%s", place.file, hides_line ? "(1)" : "", note),
                                  place.line + hides_line});
}

static bool names_the_library(Span code, const Library *library) {
    for (const Token *token = code.begin; token + 1 < code.end; token++)
        if (is(token, library->prefix) && is(token + 1, ":") && token + 3 < code.end)
            FOR_EACH (op, library->operators)
                if (is(token + 3, op->cpp_name))
                    return true;
    return false;
}

static bool needs_functors(Instantiations all, const Library *library) {
    bool needs = false;
    FOR_EACH (own, all) {
        needs |= names_the_library(own->entry->body, library);
        FOR_EACH (binding, own->instance)
            needs |= names_the_library(binding->value->words, library);
    }
    return needs;
}

// ---- Lines of C++ -------------------------------------------------------------------------------

static const char *definition_line(Declaration own) {
    if (length_of(own.body) == 0)
        return format("template %s;", spelling_of(own.head));
    return format("template <> %s%s", code_of((Span){own.head.begin, own.body.end}).text,
                  own.is_class ? ";" : "");
}

const char *extern_line(Declaration own) {
    if (length_of(own.body) == 0)
        return format("extern template %s;", spelling_of(own.head));
    return own.is_class ? definition_line(own) : format("template <> %s;", spelling_of(own.head));
}

// A standalone file then has only the helpers that it uses.
static void set_lines(Record *record, Strings lines) {
    const char *text = join(lines, "\n");
    set_text(record, "LINES", text);
    set_flag(record, "HAS_LINES", lines.count > 0);
    set_flag(record, "USES_AS", strstr(text, "opgen_as<"));
    set_flag(record, "USES_COMMA", strstr(text, COMMA));
}

void describe_instantiations(Record *record, const Unit *unit, const Library *library,
                             Map *memory) {
    Strings lines = {0}, callees = {0};
    FOR_EACH (own, unit->instantiations) {
        Span body = portable(own->entry->body, library);
        PUSH(lines, directive_for(body.begin->place, "", library));
        PUSH(lines, own->entry->is_expand
                        ? code_of(with_spellings(body, own->instance)).text
                        : definition_line(read_declaration(with_values(body, own->instance))));
    }
    Calls calls = calls_into(unit, library);
    FOR_EACH (call, calls) { // so that the compiler says who wants a type that it does not know
        Place place = {base_name(call->place.file), call->place.line};
        PUSH(lines,
             directive_for(place, format(", for a call in %s", base_name(call->caller)), library));
        PUSH(lines, call->text);
    }
    Operators declared = declared_callees(unit, library, memory);
    FOR_EACH (op, declared)
        PUSH(callees, template_outputs(library, op).externs);
    set_lines(record, lines);
    set_strings(record, "CALLEES", "HEADER", callees);
    set_flag(record, "IS_CALLED", calls.count > 0);
    set_flag(record, "NEEDS_FUNCTORS", needs_functors(unit->instantiations, library));
    set_flag(record, "HAS_OPTIONS", options_of(unit).count > 0);
    set_text(record, "OPTIONS", join(options_of(unit), " "));
}

// ---- The files of one name ----------------------------------------------------------------------

static Instantiations all_of(const Operator *op) {
    Instantiations all = {0};
    FOR_EACH (entry, op->entries)
        FOR_EACH (instance, entry->listed)
            PUSH(all, ((Instantiation){entry, *instance}));
    return all;
}

static void describe_externs(Record *record, const Operator *op, const Library *library) {
    Strings declared = {0}, lines = {0};
    FOR_EACH (entry, op->entries)
        FOR_EACH (file, entry->declared)
            push_if_new(&declared, include_name(library, *file));
    Instantiations all = all_of(op);
    Map seen = {0};
    FOR_EACH (own, all) {
        Span code = with_values(portable(own->entry->body, library), own->instance);
        const char *line = extern_line(read_declaration(code));
        if (map_get(&seen, line))
            continue;
        map_put(&seen, line, &seen);
        if (!library->is_standalone)
            PUSH(lines, line_directive(own->entry->body.begin->place));
        PUSH(lines, line);
    }
    set_lines(record, lines);
    set_strings(record, "INCLUDED", "HEADER", declared);
    set_flag(record, "NEEDS_FUNCTORS", needs_functors(all, library));
}

static void describe_x_macro(Record *record, const Operator *op) {
    Strings lines = {0}, axes = {0};
    Instantiations all = all_of(op);
    FOR_EACH (own, all) {
        Strings values = {0};
        FOR_EACH (binding, own->instance)
            PUSH(values, spelling_for(binding, own->instance));
        PUSH(lines, format("X(%s)\n", join(values, ", ")));
    }
    FOR_EACH (axis, first_entry(op)->axes)
        PUSH(axes, (*axis)->name);
    set_text(record, "AXIS_NAMES", join(axes, ", "));
    set_text(record, "ROWS", join(lines, ""));
    set_flag(record, "ROWS_USE_COMMA", strstr(join(lines, ""), COMMA));
}

void describe_templates(Record *root, const Library *library) {
    RecordList list = set_list(root, "TEMPLATES");
    FOR_EACH (op, library->templates) {
        TemplateOutputs outputs = template_outputs(library, op);
        Record record = new_record(&list);
        set_flag(&record, "HAS_HEADER", outputs.header);
        set_flag(&record, "HAS_X_MACRO", outputs.x_macro);
        if (outputs.header) {
            set_text(&record, "FILE", outputs.header);
            set_text(&record, "EXTERNS", outputs.externs);
            set_text(&record, "NAME", op->name);
            set_text(&record, "CPP_NAME", op->cpp_name);
            describe_doc(&record, op);
            describe_externs(&record, op, library);
            describe_search(&record, op);
        }
        if (outputs.x_macro) {
            set_text(&record, "X_MACRO", outputs.x_macro);
            describe_x_macro(&record, op);
        }
        add_record(&list, record);
    }
}
