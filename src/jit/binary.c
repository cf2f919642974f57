#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for mkostemp
#include "binary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STORED_FROM = offsetof(opgen_binary, checksum),
    CHECKED_FROM = offsetof(opgen_binary, ends),
    HEAD_BYTES = offsetof(opgen_binary, parts),
};

static opgen_binary *allocate(const opgen_request *request, size_t size) {
    opgen_binary *binary = calloc(1, size);
    if (!binary)
        return NULL;
    binary->architecture = request->architecture;
    binary->key = opgen_digest_bytes(OPGEN_EMPTY_DIGEST, &request->architecture, sizeof(int));
    binary->key = opgen_digest_string(binary->key, request->op->source->digest);
    binary->key = opgen_digest_string(binary->key, request->expression);
    return binary;
}

static opgen_digest checksum_of(const opgen_binary *binary, size_t size) {
    return opgen_digest_bytes(binary->key, (const char *)binary + CHECKED_FROM,
                              size - CHECKED_FROM);
}

opgen_binary *opgen_new_binary(const opgen_request *request, const Bytes parts[PART_COUNT]) {
    size_t size = HEAD_BYTES;
    for (Part part = 0; part < PART_COUNT; part++)
        size += parts[part].size;
    opgen_binary *binary = allocate(request, size);
    if (!binary)
        return NULL;
    for (size_t part = 0, end = 0; part < PART_COUNT; part++) {
        memcpy(binary->parts + end, parts[part].bytes, parts[part].size);
        binary->ends[part] = end += parts[part].size;
    }
    binary->checksum = checksum_of(binary, size);
    return binary;
}

void opgen_free_binary(opgen_binary *binary) {
    free(binary);
}

void opgen_read_constant(const opgen_binary *binary, void *bytes, size_t count) {
    memset(bytes, 0, count);
    memcpy(bytes, binary->parts, count < binary->ends[PART_DATA] ? count : binary->ends[PART_DATA]);
}

static bool find_path(char path[static PATH_MAX], const opgen_binary *binary, const char *folder,
                      const char *suffix) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/sm_%d/%s%s", folder, binary->architecture,
                    opgen_hex_of(binary->key).text, suffix) < PATH_MAX;
}

static opgen_binary *read_whole(const opgen_request *request, FILE *file) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || status.st_size < HEAD_BYTES - STORED_FROM)
        return NULL;
    size_t size = STORED_FROM + (size_t)status.st_size;
    opgen_binary *binary = allocate(request, size);
    if (binary && fread((char *)binary + STORED_FROM, status.st_size, 1, file) == 1 &&
        binary->checksum == checksum_of(binary, size))
        return binary;
    free(binary);
    return NULL;
}

opgen_binary *opgen_read_binary(const opgen_request *request, const char *folder) {
    char path[PATH_MAX];
    opgen_binary *named = allocate(request, sizeof *named);
    FILE *file = named && find_path(path, named, folder, "") ? fopen(path, "rbe") : NULL;
    free(named);
    if (!file)
        return NULL;
    opgen_binary *binary = read_whole(request, file);
    fclose(file);
    return binary;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

// Writers need no lock: each renames a draft of its own, and all drafts of one name are alike.
bool opgen_write_binary(const opgen_binary *binary, const char *folder) {
    char path[PATH_MAX], draft[PATH_MAX];
    if (!find_path(path, binary, folder, "") || !find_path(draft, binary, folder, ".XXXXXX"))
        return false;
    make_parents(path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = HEAD_BYTES - STORED_FROM + (ssize_t)binary->ends[PART_COUNT - 1];
    fchmod(file, 0644); // a cache may be shared, and an exported folder is meant to be
    errno = ENOSPC;     // which a short write does not set
    bool is_whole = write(file, (const char *)binary + STORED_FROM, size) == size;
    if (close(file) == 0 && is_whole && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

opgen_status opgen_export_binary(const opgen_binary *binary, const char *folder) {
    return opgen_write_binary(binary, folder)
               ? OPGEN_OK
               : opgen_fail(OPGEN_ERROR_VALUE, "cannot write to %s: %s", folder, strerror(errno));
}
