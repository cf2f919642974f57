#include "headers.h"

#include "diagnostic.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool parse_file_name(Span contents, const char *what, const char **path) {
    const Token *name = contents.begin;
    if (length_of(contents) != 1 || name->kind != TOKEN_STRING || strlen(name->text) < 3)
        return error_at(name->place, "expected a file's name in quotes, as in %s(\"file.h\")",
                        what);
    *path = substring(name->text + 1, name->text + strlen(name->text) - 1);
    return true;
}

// With its last slash, so that a name can follow.
static const char *folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return substring(path, slash ? slash + 1 : path);
}

// NULL unless it is a file.
static const char *real_file(const char *path) {
    struct stat status;
    char real[PATH_MAX];
    bool found = stat(path, &status) == 0 && S_ISREG(status.st_mode) && realpath(path, real);
    return found ? format("%s", real) : NULL;
}

static const char *search(const char *name, const char *beside, Strings folders) {
    if (name[0] == '/')
        return real_file(name);
    const char *found = real_file(format("%s%s", folder_of(beside), name));
    FOR_EACH (folder, folders)
        found = found ? found : real_file(format("%s/%s", *folder, name));
    return found;
}

const char *locate_header(Header header, const char *list_path, Strings folders) {
    const char *found = search(header.path, header.place.file, folders);
    if (!found) {
        error_at(header.place, "cannot find '%s' beside this list or in a -I folder", header.path);
        return NULL;
    }
    const char *by_compiler = search(header.path, list_path, folders);
    return by_compiler && equal(by_compiler, found) ? header.path : found;
}

// What follows `#include` on the line, or NULL.
static const char *include_operand(const char *line) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!starts_with(line, "include"))
        return NULL;
    line += strlen("include");
    return line + strspn(line, " \t");
}

// A header is included inside the bodies' namespace, where min and max are opgen's and not CUDA's.
// System headers must stay out of that namespace, so generated files include them beforehand.
static void collect_system_headers(Library *library, const char *path, Strings folders) {
    if (!push_if_new(&library->inputs, path))
        return;
    const char *line;
    for (Place place = {path, 1}; (line = source_line(place)); place.line++) {
        const char *operand = include_operand(line);
        if (!operand || (*operand != '<' && *operand != '"'))
            continue;
        const char *name = substring(operand + 1, operand + 1 + strcspn(operand + 1, ">\""));
        const char *own = *operand == '"' ? search(name, path, folders) : NULL;
        if (own)
            collect_system_headers(library, own, folders);
        else
            push_if_new(&library->system_headers, name);
    }
}

void add_header(Library *library, Header header, Strings folders) {
    const char *name = locate_header(header, library->list_path, folders);
    if (name && push_if_new(&library->headers, name))
        collect_system_headers(library, search(name, library->list_path, folders), folders);
}
