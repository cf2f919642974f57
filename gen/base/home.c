#include "home.h"

#include "base.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// In a build folder it is beside this program, and in an installation at `from_program`.
static const char *folder_with(const char *file, const char *name, const char *from_program) {
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        fail("cannot find the opgen program itself: %s", strerror(errno));
    const char *folder = dirname(program), *beside = format("%s/%s", folder, name);
    const char *installed = format("%s/%s", folder, from_program);
    if (access(format("%s/%s", beside, file), R_OK) == 0)
        return beside;
    if (access(format("%s/%s", installed, file), R_OK) != 0)
        fail("cannot read the %s in %s: %s", name, installed, strerror(errno));
    return installed;
}

const char *template_folder(void) {
    return folder_with("library.m4", "templates", OPGEN_TEMPLATES);
}

static const char *without_links(const char *folder) {
    char real[PATH_MAX];
    return realpath(folder, real) ? format("%s", real) : folder;
}

const char *include_folder(void) {
    return without_links(folder_with("opgen.h", "headers", OPGEN_HEADERS));
}

const char *installed_lists_folder(void) {
    return without_links(folder_with("transformer.def", "lists", OPGEN_LISTS));
}

const char *cmake_folder(void) {
    return without_links(folder_with("opgenConfig.cmake", "package for CMake", OPGEN_CMAKE));
}
