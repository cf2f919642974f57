#include "embed.h"

#include "base/home.h"
#include "files.h"
#include "model/headers.h"
#include "model/kind.h"

#include <string.h>

static Embedded *embed_from(Embedder *embedder, const char *name, const char *beside);

Embedder new_embedder(const Library *library, Files generated) {
    Embedder embedder = {.library = library};
    FOR_EACH (file, generated)
        map_put(&embedder.generated, file->name, file);
    return embedder;
}

// The quote or the bracket that opens the name in an #include, or NULL if the line is none.
static const char *included_in(const char *line) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!starts_with(line, "include"))
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '"' || *line == '<' ? line : NULL;
}

static void follow_includes(Embedder *embedder, Embedded *header, const char *text) {
    Text rewritten = {0};
    const char *copied = text;
    for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
        end = line + strcspn(line, "\n");
        const char *open = included_in(line);
        const char *close =
            open ? memchr(open + 1, *open == '<' ? '>' : '"', end - open - 1) : NULL;
        Embedded *inner = close ? embed_from(embedder, substring(open + 1, close),
                                             *open == '"' ? header->path : NULL)
                                : NULL;
        if (!inner)
            continue;
        PUSH(header->includes, inner);
        append_bytes(&rewritten, copied, open - copied);
        append_format(&rewritten, "\"%s\"", inner->name);
        copied = close + 1;
    }
    append(&rewritten, copied);
    header->text = string_of(rewritten);
}

// Those of opgen are named as in its include folder, so that moving that changes no digest.
static const char *name_for(const char *path) {
    static const char *folder;
    folder = folder ? folder : format("%s/", include_folder());
    return starts_with(path, folder) ? path + strlen(folder) : path;
}

static const char *path_of(const Library *library, const char *name, const char *beside) {
    const char *found =
        starts_with(name, "opgen") ? real_file(format("%s/%s", include_folder(), name)) : NULL;
    if (!found && !beside && list_folder(library))
        beside = library->list_path;
    return found ? found : search_header(library, name, beside);
}

static Embedded *embed_from(Embedder *embedder, const char *name, const char *beside) {
    const File *generated = beside ? NULL : map_get(&embedder->generated, name);
    const char *path = generated ? NULL : path_of(embedder->library, name, beside);
    if (!generated && !path)
        return NULL;
    name = path ? name_for(path) : name;
    Embedded *embedded = map_get(&embedder->by_name, name);
    if (embedded)
        return embedded;
    Text text = generated ? generated->text : (Text){0};
    if (path && !read_file(path, &text))
        return NULL;
    embedded = allocate(sizeof *embedded);
    *embedded = (Embedded){.name = name, .path = path};
    map_put(&embedder->by_name, name, embedded);
    PUSH(embedder->all, embedded);
    const char *mark = "\xEF\xBB\xBF", *start = string_of(text); // UTF-8's, which NVRTC refuses
    follow_includes(embedder, embedded, start + (starts_with(start, mark) ? strlen(mark) : 0));
    return embedded;
}

Embedded *embed(Embedder *embedder, const char *name) {
    return embed_from(embedder, name, NULL);
}

Strings nvrtc_headers(const Library *library, const Operator *op) {
    const struct opgen_kind_info *kind = first_entry(op)->kind->row;
    Strings headers = split_words("opgen/gpu/nvrtc.hpp opgen/gpu/fold_partials.cuh");
    if (kind->traits & OPGEN_SPECIALIZES)
        PUSH(headers, format("opgen/gpu/specialized/%s.cuh", kind->word));
    if (is_on_demand(library, op))
        PUSH(headers, format("opgen/gpu/%s.cuh", kind->word));
    return headers;
}

Strings header_files(const Library *library) {
    Embedder embedder = new_embedder(library, (Files){0});
    FOR_EACH (header, library->headers)
        embed(&embedder, header->file);
    FOR_EACH (unit, library->units)
        FOR_EACH (file, (*unit)->files)
            embed(&embedder, file->file);
    Strings files = {0};
    FOR_EACH (embedded, embedder.all)
        PUSH(files, (*embedded)->path);
    return files;
}
