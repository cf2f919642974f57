#include "program.h"

#include "describe_axes.h"
#include "describe_interface.h"
#include "embed.h"
#include "files.h"
#include "flags.h"
#include "model/kind.h"
#include "spelling.h"

#include <opgen/digest.h>

// gpu/nvrtc.hpp stands in for these.
static const char standard_headers[] =
    "assert.h cassert cfloat cmath cstddef cstdint cstdio cstring initializer_list limits math.h "
    "float.h stdbool.h stddef.h stdint.h stdio.h string.h type_traits utility";

// ---- Digests ------------------------------------------------------------------------------------

// A line added to the list moves later entries, and changes none of their code.
static opgen_digest with_code(opgen_digest digest, const char *text) {
    for (const char *directive; (directive = strstr(text, "\n#line "));) {
        digest = opgen_digest_bytes(digest, text, directive - text);
        text = directive + 1 + strcspn(directive + 1, "\n");
    }
    return opgen_digest_string(digest, text);
}

typedef struct {
    Embedder embedder;
    Map digests; // of each header's own text
    opgen_digest of_flags;
} Digester;

static opgen_digest digest_of(Digester *digester, const Embedded *header) {
    opgen_digest *known = map_get(&digester->digests, header->name);
    if (!known) {
        known = allocate(sizeof *known);
        *known = with_code(OPGEN_EMPTY_DIGEST, header->text);
        map_put(&digester->digests, header->name, known);
    }
    return *known;
}

static opgen_digest with_all_of(Digester *digester, opgen_digest digest, Embedded *header,
                                Map *seen) {
    if (!header || map_get(seen, header->name))
        return digest;
    map_put(seen, header->name, header);
    opgen_digest alone = digest_of(digester, header);
    digest = opgen_digest_bytes(digest, &alone, sizeof alone);
    FOR_EACH (inner, header->includes)
        digest = with_all_of(digester, digest, *inner, seen);
    return digest;
}

// Each kind's headers are walked once, however many operators it has.
static opgen_digest digest_of_kind(Digester *digester, const Operator *op, Map *kinds) {
    Strings headers = nvrtc_headers(digester->embedder.library, op);
    PUSH(headers, format("%s-scope.hpp", digester->embedder.library->prefix));
    opgen_digest *known = map_get(kinds, join(headers, " "));
    if (known)
        return *known;
    known = allocate(sizeof *known);
    *known = digester->of_flags;
    Map seen = {0};
    FOR_EACH (name, headers)
        *known = with_all_of(digester, *known, embed(&digester->embedder, *name), &seen);
    map_put(kinds, join(headers, " "), known);
    return *known;
}

static opgen_digest digest_of_library(const Library *library, Files generated,
                                      opgen_digest digest) {
    FOR_EACH (file, generated)
        digest = with_code(digest, string_of(file->text));
    Strings headers = header_files(library);
    FOR_EACH (header, headers) {
        Text text = {0};
        read_file(*header, &text);
        digest = opgen_digest_string(digest, string_of(text));
    }
    return digest;
}

// ---- Operators ----------------------------------------------------------------------------------

static const char *instance_source(const Library *library, const Operator *op, Instances cases) {
    Strings types = {0}, values = {0}, choices = {0};
    FOR_EACH (each, cases) {
        const char *type = format("opgen_body::%s::%s_op<%s>", library->prefix, op->name,
                                  template_arguments(*each));
        const Entry *entry = entry_for(op, *each);
        opgen_needs needs = entry->kind->needs ? entry->kind->needs(entry) : (opgen_needs){0};
        PUSH(types,
             format("{.type = %s, .needs = {%d, %d, %d, %d, %d, %d, %d}}", c_string_literal(type),
                    needs.passes, needs.state_bytes, needs.result_bytes, needs.is_reverse,
                    needs.searches, needs.brackets, needs.locates));
        FOR_EACH (binding, *each)
            if (has_values(binding->axis)) {
                PUSH(values, format("opgen::i64(%s)", argument_for(binding->value)));
                PUSH(choices, format("{0, %s}", c_string_literal(value_spelling(binding->value))));
            }
    }
    const char *chosen = values.count
                             ? format(", .values = %s, .choices = (opgen_choice[]){%s}",
                                      c_string_literal(join(values, ", ")), join(choices, ", "))
                             : "";
    return format("    {.case_count = %d, .cases = (opgen_case[]){%s}%s},\n", cases.count,
                  join(types, ", "), chosen);
}

static void append_source(Text *text, Digester *digester, const Operator *op, Map *kinds) {
    const Library *library = digester->embedder.library;
    const char *header = format("%s_%s.hpp", library->prefix, op->name);
    opgen_digest digest = digest_of_kind(digester, op, kinds);
    Map seen = {0};
    map_put(&seen, format("%s-scope.hpp", library->prefix), kinds);
    digest = with_all_of(digester, digest, embed(&digester->embedder, header), &seen);
    append_format(text,
                  "const opgen_source opgen_source_%s_%s = {&opgen_program_%s, \"%s\", \"%s\", "
                  "(opgen_instance_source[]){\n",
                  library->prefix, op->name, library->prefix, header, opgen_hex_of(digest).text);
    for (int at = 0; at < op->instances.count;) {
        Instances cases = with_the_types_of(&op->instances.items[at], op->instances);
        append(text, instance_source(library, op, cases));
        at += cases.count;
    }
    append(text, "}};\n\n");
}

// ---- The whole ----------------------------------------------------------------------------------

static void append_files(Text *text, const Embedder *embedder) {
    append(text, "static const opgen_file files[] = {\n");
    Strings standard = split_words(standard_headers);
    FOR_EACH (name, standard)
        append_format(text, "    {\"%s\", \"\"},\n", *name);
    FOR_EACH (each, embedder->all)
        append_format(text, "    {%s, %s},\n", c_string_literal((*each)->name),
                      c_string_literal((*each)->text));
    append(text, "    {NULL, NULL},\n};\n\n");
}

static void append_program(Text *text, const Library *library, opgen_digest digest,
                           const char *definitions) {
    bool tests_macros = foreign_macros(library).count > 0;
    if (tests_macros)
        append_format(text, "extern const char *const opgen_foreign_macro_%s;\n\n",
                      library->prefix);
    append_format(text,
                  "opgen_program opgen_program_%s = {\n    .digest = \"%s\",\n    .files = files,\n"
                  "    .definitions = (const char *const[]){%sNULL},\n",
                  library->prefix, opgen_hex_of(digest).text, definitions);
    if (library->is_on_demand || !library->is_lazy)
        append_format(text, "    .precompile = opgen_precompile,\n    .is_on_demand = %d,\n",
                      library->is_on_demand);
    if (tests_macros)
        append_format(text, "    .foreign_macro = &opgen_foreign_macro_%s,\n", library->prefix);
    append(text, "};\n");
}

Text program_text(const Library *library, Files generated) {
    Digester digester = {new_embedder(library, generated), .of_flags = OPGEN_EMPTY_DIGEST};
    Text text = {0}, definitions = {0};
    Strings flags = compiler_flags(library);
    FOR_EACH (flag, flags)
        if (starts_with(*flag, "-D")) {
            append_format(&definitions, "%s, ", c_string_literal(*flag));
            digester.of_flags = opgen_digest_string(digester.of_flags, *flag);
        }
    append_format(&text,
                  "%s#include <opgen/jit.h>\n#include <opgen/plan.h>\n\nextern opgen_program "
                  "opgen_program_%s;\n\n",
                  banner(library, program_name(library)), library->prefix);
    Map kinds = {0};
    FOR_EACH (op, library->operators)
        if (has_source(library, op))
            append_source(&text, &digester, op, &kinds);
    append_files(&text, &digester.embedder);
    append_program(&text, library, digest_of_library(library, generated, digester.of_flags),
                   string_of(definitions));
    return text;
}
