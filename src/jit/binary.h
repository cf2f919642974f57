// What NVRTC has made of one request, in memory and as a file.
#pragma once

#include <opgen/digest.h>
#include <opgen/jit.h>

typedef enum {
    PART_DATA,   // a cubin, or a constant's bytes without their last zeros
    PART_PTX,    // this and the rest are strings
    PART_NAME,   // of the kernel, mangled
    PART_ORIGIN, // such as "sm_90 with CUDA 13.0"
    PART_COUNT
} Part;

typedef struct {
    const void *bytes;
    size_t size;
} Bytes;

struct opgen_binary {
    void *libraries[2]; // as the driver has loaded the PTX, and the cubin
    int architecture;
    opgen_digest group, key;

    // A file holds the rest.
    opgen_digest checksum; // of the key, and of all that follows
    uint64_t ends[PART_COUNT];
    char parts[];
};

static inline const char *opgen_part_of(const opgen_binary *binary, Part part) {
    return binary->parts + (part ? binary->ends[part - 1] : 0);
}

// NULL if memory has run out.
opgen_binary *opgen_new_binary(const opgen_request *request, const Bytes parts[PART_COUNT]);

// Its file is FOLDER/sm_90/GROUP/KEY. One that is missing or damaged gives NULL.
opgen_binary *opgen_read_binary(const opgen_request *request, const char *folder);
// The file appears whole or not at all. Returns false with errno set.
bool opgen_write_binary(const opgen_binary *binary, const char *folder);
// Copies every file of the request's group.
opgen_status opgen_copy_group(const opgen_request *request, const char *from, const char *to,
                              bool *has_any);
