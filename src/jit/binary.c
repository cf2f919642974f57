#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for mkostemp
#include "binary.h"

#include <dirent.h>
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

static opgen_digest group_of(const opgen_request *request) {
    opgen_digest digest =
        opgen_digest_bytes(OPGEN_EMPTY_DIGEST, &request->architecture, sizeof(int));
    digest = opgen_digest_string(digest, request->op->source->digest);
    return opgen_digest_string(digest, request->type ? request->type : "");
}

static opgen_binary *allocate(const opgen_request *request, size_t size) {
    opgen_binary *binary = calloc(1, size);
    if (!binary)
        return NULL;
    binary->architecture = request->architecture;
    binary->group = group_of(request);
    binary->key = opgen_digest_string(binary->group, request->expression);
    binary->key = opgen_digest_string(binary->key, request->prelude ? request->prelude : "");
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

static bool find_in_group(char path[static PATH_MAX], const char *folder, int architecture,
                          opgen_digest group, const char *name) {
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/sm_%d/%s/%s", folder, architecture,
                    opgen_hex_of(group).text, name) < PATH_MAX;
}

static bool find_path(char path[static PATH_MAX], const opgen_binary *binary, const char *folder) {
    return find_in_group(path, folder, binary->architecture, binary->group,
                         opgen_hex_of(binary->key).text);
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
    FILE *file = named && find_path(path, named, folder) ? fopen(path, "rbe") : NULL;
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
static bool write_file(char *path, const void *bytes, ssize_t size) {
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    make_parents(path);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return false;
    fchmod(file, 0644); // a cache may be shared, and an exported folder is meant to be
    errno = ENOSPC;     // which a short write does not set
    bool is_whole = write(file, bytes, size) == size;
    if (close(file) == 0 && is_whole && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool opgen_write_binary(const opgen_binary *binary, const char *folder) {
    char path[PATH_MAX];
    return find_path(path, binary, folder) &&
           write_file(path, (const char *)binary + STORED_FROM,
                      HEAD_BYTES - STORED_FROM + (ssize_t)binary->ends[PART_COUNT - 1]);
}

static opgen_status cannot_write(const char *folder) {
    return opgen_fail(OPGEN_ERROR_VALUE, "cannot write to %s: %s", folder, strerror(errno));
}

opgen_status opgen_export_binary(const opgen_binary *binary, const char *folder) {
    return opgen_write_binary(binary, folder) ? OPGEN_OK : cannot_write(folder);
}

// One that cannot be read is left out, as a damaged one would be.
static bool copy_file(DIR *from, const char *name, char *to) {
    struct stat status;
    int file = openat(dirfd(from), name, O_RDONLY | O_CLOEXEC);
    char *bytes = file >= 0 && fstat(file, &status) == 0 ? malloc(status.st_size + 1) : NULL;
    bool is_done = !bytes || read(file, bytes, status.st_size) != status.st_size ||
                   write_file(to, bytes, status.st_size);
    free(bytes);
    if (file >= 0)
        close(file);
    return is_done;
}

opgen_status opgen_copy_group(const opgen_request *request, const char *from, const char *to,
                              bool *has_any) {
    char path[PATH_MAX];
    opgen_digest group = group_of(request);
    DIR *folder =
        find_in_group(path, from, request->architecture, group, "") ? opendir(path) : NULL;
    bool is_done = true;
    for (const struct dirent *item; is_done && folder && (item = readdir(folder));)
        if (!strchr(item->d_name, '.')) {
            is_done = find_in_group(path, to, request->architecture, group, item->d_name) &&
                      copy_file(folder, item->d_name, path);
            *has_any = true;
        }
    opgen_status status = is_done ? OPGEN_OK : cannot_write(to);
    if (folder)
        closedir(folder);
    return status;
}
