/* 128-bit FNV-1a, by which compiled kernels are named and checked. */
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 opgen_digest;

#define OPGEN_EMPTY_DIGEST ((opgen_digest)0x6C62272E07BB0142 << 64 | 0x62B821756295C58D)

static inline opgen_digest opgen_digest_bytes(opgen_digest digest, const void *bytes,
                                              size_t count) {
    for (size_t at = 0; at < count; at++)
        digest = (digest ^ ((const unsigned char *)bytes)[at]) * ((opgen_digest)1 << 88 | 0x13B);
    return digest;
}

/* With its terminator, so that strings do not run together. */
static inline opgen_digest opgen_digest_string(opgen_digest digest, const char *string) {
    return opgen_digest_bytes(digest, string, strlen(string) + 1);
}

typedef struct opgen_hex {
    char text[33];
} opgen_hex;

static inline opgen_hex opgen_hex_of(opgen_digest digest) {
    opgen_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, (uint64_t)(digest >> 64),
             (uint64_t)digest);
    return hex;
}
