// libFuzzer's way into the generator, from preprocessed text to the records that m4 would get.
// It stands in for memory.c and source.c, so that a run frees its memory and reads no file.
#include "base/diagnostic.h"
#include "emit/describe.h"
#include "read/read.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void **blocks;
static size_t block_count, block_room;
static Strings lines;

void *allocate(size_t bytes) {
    if (block_count == block_room) {
        void **larger = realloc(blocks, (block_room = 2 * block_room + 1024) * sizeof *blocks);
        if (!larger)
            abort();
        blocks = larger;
    }
    return blocks[block_count++] = calloc(1, bytes);
}

// The old block is spoilt, as it would be by realloc.
void *enlarge(void *block, size_t old_bytes, size_t bytes) {
    void *larger = allocate(bytes);
    if (block) {
        memcpy(larger, block, old_bytes);
        memset(block, '?', old_bytes);
    }
    return larger;
}

const char *fault_of_file(const char *path) {
    (void)path;
    return NULL;
}

const char *source_line(Place place) {
    return place.line >= 1 && place.line <= lines.count ? lines.items[place.line - 1] : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = substring((const char *)data, (const char *)data + size);
    lines = (Strings){0};
    for (const char *at = text; *at; at += *at == '\n') {
        const char *end = at + strcspn(at, "\n");
        PUSH(lines, substring(at, end));
        at = end;
    }
    int earlier_errors = error_count();
    Library library = read_library((Preprocessed){text, text},
                                   (Library){.list_path = "list.def", .prefix = "ops"});
    if (error_count() == earlier_errors)
        describe_library(&library, &(Definitions){0});
    while (block_count > 0)
        free(blocks[--block_count]);
    return 0;
}
