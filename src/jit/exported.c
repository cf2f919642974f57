// The folder that opgen.export leaves beside a library. It has NVRTC's binaries and, for a lazy
// library, the small libraries that hold its other launchers.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr and asprintf
#include <opgen/jit.h>

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A line is: operator, instance, "cpu" or "gpu", file, symbol, and an index into that symbol.
static void load_launcher(const opgen_library *library, const char *line) {
    char name[256], backend[4], file[256], symbol[512], path[PATH_MAX];
    int instance, index;
    if (sscanf(line, "%255s %d %3s %255s %511s %d", name, &instance, backend, file, symbol,
               &index) != 6)
        return;
    const opgen_op *op = opgen_find(library, name);
    snprintf(path, sizeof path, "%s/%s", library->program->exported, file);
    void *loaded = op && instance >= 0 && instance < op->type_count ? dlopen(path, RTLD_NOW) : NULL;
    const opgen_launcher *found = loaded ? dlsym(loaded, symbol) : NULL;
    if (found)
        ((opgen_launcher *)(strcmp(backend, "cpu") == 0 ? op->cpu : op->gpu))[instance] =
            found[index];
}

// The list is named for the library's sources, so another build never takes these for its own.
static void load_launchers(const opgen_library *library) {
    char path[PATH_MAX], line[2048];
    snprintf(path, sizeof path, "%s/%s.launchers", library->program->exported,
             library->program->digest);
    FILE *list = fopen(path, "re");
    if (!list)
        return;
    while (fgets(line, sizeof line, list))
        load_launcher(library, line);
    fclose(list);
}

// The path is resolved now, since the program may later change its working directory.
void opgen_open_program(const opgen_library *library, const char *file) {
    Dl_info info;
    char real[PATH_MAX], *folder;
    if (library->abi != OPGEN_ABI || (!file && !dladdr(library, &info)) ||
        !realpath(file ? file : info.dli_fname, real) ||
        asprintf(&folder, "%s/kernels", dirname(real)) < 0)
        return;
    free((void *)library->program->exported);
    library->program->exported = access(folder, F_OK) == 0 ? folder : NULL;
    if (library->program->exported)
        load_launchers(library);
    else
        free(folder);
}
