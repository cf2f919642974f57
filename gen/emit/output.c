#include "output.h"

#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *draft, *path;
} Replacement;

typedef LIST(Replacement) Replacements;

static void make_folder(const char *folder) {
    for (const char *end = folder; *end;) {
        end += 1 + strcspn(end + 1, "/");
        const char *parent = substring(folder, end);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST)
            fail("cannot make the folder %s: %s", parent, strerror(errno));
    }
}

static bool differ_only_in_line_directives(const char *a, const char *b) {
    const char *directive = "\n#line ";
    while (*a && *a == *b) {
        bool is_directive = starts_with(a, directive) && starts_with(b, directive);
        a += 1 + (is_directive ? strcspn(a + 1, "\n") : 0);
        b += 1 + (is_directive ? strcspn(b + 1, "\n") : 0);
    }
    return *a == *b;
}

static bool write_whole(const char *path, Text text) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool complete = fwrite(text.data, 1, text.length, file) == text.length;
    return fclose(file) == 0 && complete;
}

static bool copy_times(const char *from, const char *to) {
    struct stat status;
    return stat(from, &status) == 0 &&
           utimensat(AT_FDCWD, to, (struct timespec[]){status.st_atim, status.st_mtim}, 0) == 0;
}

// A line added to the list moves every later entry. Their files get the new numbers, for the next
// error message, but keep their old time, since they would compile to the same code.
static bool draft_if_changed(const char *path, Text text, Replacements *replacements) {
    Text old = {0};
    bool exists = read_file(path, &old) && strlen(string_of(old)) == old.length;
    if (exists && equal(string_of(old), text.data))
        return true;
    const char *draft = format("%s.tmp", path);
    PUSH(*replacements, ((Replacement){draft, path}));
    bool only_moved = exists && differ_only_in_line_directives(string_of(old), text.data);
    return write_whole(draft, text) && (!only_moved || copy_times(path, draft));
}

static _Noreturn void give_up(const char *path, Replacements replacements) {
    int cause = errno;
    FOR_EACH (replacement, replacements)
        unlink(replacement->draft);
    fail("cannot write %s: %s", path, strerror(cause));
}

static const char *path_of(const Library *library, const char *name) {
    return format("%s/%s", library->output_folder, name);
}

// As far as a banner can reach. It is empty for what is no file.
static const char *start_of(const char *path) {
    char start[3 * NAME_MAX] = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return "";
    size_t length = fread(start, 1, sizeof start, file);
    fclose(file);
    return substring(start, start + length);
}

// A unit of as_called(...) is not among the files of a run that has no objects, and stays.
static Strings leftovers(const Library *library, Files files) {
    Map current = {0};
    FOR_EACH (file, files)
        map_put(&current, file->name, file);
    FOR_EACH (unit, library->units)
        if ((*unit)->is_called)
            map_put(&current, (*unit)->name, unit);
    Strings paths = {0};
    DIR *folder = opendir(library->output_folder);
    for (const struct dirent *item; folder && (item = readdir(folder));) {
        const char *name = item->d_name, *path = path_of(library, name);
        if (!map_get(&current, name) && starts_with(start_of(path), banner(library, name)))
            PUSH(paths, path);
    }
    if (folder)
        closedir(folder);
    return paths;
}

// These names may well be those of the user's own files.
static void spare_users_files(const Library *library) {
    Strings names = {0};
    FOR_EACH (unit, library->units)
        if ((*unit)->namer)
            PUSH(names, (*unit)->name);
    FOR_EACH (op, library->templates)
        if (template_outputs(library, op).x_macro)
            PUSH(names, template_outputs(library, op).x_macro);
    FOR_EACH (name, names) {
        const char *path = path_of(library, *name), *start = start_of(path);
        if (*start && !starts_with(start, BANNER))
            fail("%s would be overwritten, and opgen did not write it; move it, or choose another "
                 "folder with -o",
                 path);
    }
}

bool are_stale(const Library *library, Files files) {
    Strings stale = leftovers(library, files);
    FOR_EACH (file, files) {
        Text old = {0};
        const char *path = path_of(library, file->name);
        if (!read_file(path, &old) ||
            !differ_only_in_line_directives(string_of(old), file->text.data))
            PUSH(stale, path);
    }
    FOR_EACH (path, stale)
        fprintf(stderr, "opgen: error: %s is stale; run the same command without --verify\n",
                *path);
    return stale.count > 0;
}

// Every draft is complete before any file is replaced. Those of a killed run are written again.
void write_files(const Library *library, Files files) {
    const char *folder = library->output_folder;
    spare_users_files(library);
    make_folder(folder);
    flock(open(folder, O_RDONLY), LOCK_EX); // until exit: two runs would share their drafts
    Replacements replacements = {0};
    FOR_EACH (file, files) {
        const char *path = path_of(library, file->name);
        if (!draft_if_changed(path, file->text, &replacements))
            give_up(path, replacements);
    }
    FOR_EACH (replacement, replacements)
        if (rename(replacement->draft, replacement->path) != 0)
            give_up(replacement->path, replacements);
    Strings removed = leftovers(library, files);
    FOR_EACH (path, removed)
        if (unlink(*path) != 0)
            fail("cannot remove %s: %s", *path, strerror(errno));
}
