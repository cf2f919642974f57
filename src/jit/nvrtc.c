#include "nvrtc.h"

#include "core/driver_version.h"

#include <opgen/jit.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST = 1201, NEWEST_MAJOR = 13 };
enum { LOCK_COUNT = 31 }; // ThreadSanitizer lets a thread hold no more than 64

Nvrtc opgen_nvrtc;
static int version;
static char *suggested;
static pthread_mutex_t locks[LOCK_COUNT];

pthread_mutex_t *opgen_nvrtc_lock(size_t key) {
    return &locks[key % LOCK_COUNT];
}

static void lock_all(void) {
    for (int at = 0; at < LOCK_COUNT; at++)
        pthread_mutex_lock(&locks[at]);
}

static void unlock_all(void) {
    for (int at = 0; at < LOCK_COUNT; at++)
        pthread_mutex_unlock(&locks[at]);
}

__attribute__((constructor)) static void make_locks(void) {
    for (int at = 0; at < LOCK_COUNT; at++)
        pthread_mutex_init(&locks[at], NULL);
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

// Returns its version. A driver loads what any NVRTC of its own major version makes, or of an
// older one.
static int try_file(const char *path, int newest_major) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return 0;
    bool is_complete = true;
#define LOAD(name, ...)                                                                            \
    is_complete &= (*(void **)&opgen_nvrtc.name = dlsym(library, "nvrtc" #name)) != NULL;
    NVRTC_FUNCTIONS(LOAD)
    int major = 0, minor = 0;
    if (is_complete)
        opgen_nvrtc.Version(&major, &minor);
    return major <= newest_major && 100 * major + minor >= OLDEST ? 100 * major + minor : 0;
}

static int try_each(const char *paths, int newest_major) {
    char path[PATH_MAX];
    int found = 0;
    for (size_t length; !found && *paths; paths += length + (paths[length] == ':')) {
        length = strcspn(paths, ":");
        snprintf(path, sizeof path, "%.*s", (int)length, paths);
        found = length ? try_file(path, newest_major) : 0;
    }
    return found;
}

static int try_toolkit(const char *home, int major) {
    char paths[2 * PATH_MAX];
    snprintf(paths, sizeof paths, "%s/lib64/libnvrtc.so.%d:%s/lib/libnvrtc.so.%d", home, major,
             home, major);
    return try_each(paths, major);
}

static int load(void) {
    int newest = opgen_driver_version() ? opgen_driver_version() / 1000 : NEWEST_MAJOR;
    const char *named = getenv("OPGEN_NVRTC"), *home = getenv("CUDA_HOME");
    if (named)
        return try_each(named, newest);
    int found = suggested ? try_each(suggested, newest) : 0;
    for (int major = newest; !found && major >= OLDEST / 100; major--) {
        char name[32];
        snprintf(name, sizeof name, "libnvrtc.so.%d", major);
        found = home ? try_toolkit(home, major) : 0;
        found = found ? found : try_file(name, major);
        found = found ? found : try_toolkit("/usr/local/cuda", major);
    }
    return found;
}

void opgen_suggest_nvrtc(const char *paths) {
    if (__atomic_load_n(&version, __ATOMIC_ACQUIRE))
        return;
    pthread_mutex_lock(opgen_nvrtc_lock(0));
    free(suggested);
    suggested = strdup(paths);
    pthread_mutex_unlock(opgen_nvrtc_lock(0));
}

int opgen_nvrtc_version(void) {
    if (!__atomic_load_n(&version, __ATOMIC_ACQUIRE)) {
        pthread_mutex_lock(opgen_nvrtc_lock(0));
        __atomic_store_n(&version, version ? version : load(), __ATOMIC_RELEASE);
        pthread_mutex_unlock(opgen_nvrtc_lock(0));
    }
    return __atomic_load_n(&version, __ATOMIC_ACQUIRE);
}
