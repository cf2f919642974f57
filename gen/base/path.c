#include "path.h"

#include "base.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(const char *path) {
    return substring(path, base_name(path));
}

// The names from the root, with no link, `.` or `..` among them.
static Strings steps_to(const char *path) {
    char real[PATH_MAX];
    Strings steps = {0};
    if (realpath(*path ? path : ".", real)) {
        for (const char *step = strtok(real, "/"); step; step = strtok(NULL, "/"))
            PUSH(steps, format("%s", step));
    } else if (*path) {
        const char *last = base_name(path);
        steps = steps_to(last > path + 1 ? substring(path, last - 1) : folder_of(path));
        if (equal(last, ".."))
            steps.count -= steps.count > 0;
        else if (*last && !equal(last, "."))
            PUSH(steps, last);
    }
    return steps;
}

const char *relative_path(const char *folder, const char *file) {
    Strings from = steps_to(folder), to = steps_to(file), way = {0};
    int shared = 0;
    while (shared < from.count && shared < to.count && equal(from.items[shared], to.items[shared]))
        shared++;
    for (int at = shared; at < from.count; at++)
        PUSH(way, "..");
    for (int at = shared; at < to.count; at++)
        PUSH(way, to.items[at]);
    return join(way, "/");
}
