#include "output.h"

#include <errno.h>
#include <fcntl.h>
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

static bool differ_only_in_line_numbers(const char *a, const char *b) {
    const char *directive = "\n#line ";
    while (*a && *a == *b) {
        bool is_directive = starts_with(a, directive) && starts_with(b, directive);
        a += is_directive ? strlen(directive) + strspn(a + strlen(directive), "0123456789") : 1;
        b += is_directive ? strlen(directive) + strspn(b + strlen(directive), "0123456789") : 1;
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
    bool only_moved = exists && differ_only_in_line_numbers(string_of(old), text.data);
    return write_whole(draft, text) && (!only_moved || copy_times(path, draft));
}

static _Noreturn void give_up(const char *path, Replacements replacements) {
    int cause = errno;
    FOR_EACH (replacement, replacements)
        unlink(replacement->draft);
    fail("cannot write %s: %s", path, strerror(cause));
}

// Every draft is complete before any file is replaced. Those of a killed run are written again.
void write_files(const char *folder, Files files) {
    make_folder(folder);
    flock(open(folder, O_RDONLY), LOCK_EX); // until exit: two runs would share their drafts
    Replacements replacements = {0};
    FOR_EACH (file, files) {
        const char *path = format("%s/%s", folder, file->name);
        if (!draft_if_changed(path, file->text, &replacements))
            give_up(path, replacements);
    }
    FOR_EACH (replacement, replacements)
        if (rename(replacement->draft, replacement->path) != 0)
            give_up(replacement->path, replacements);
}
