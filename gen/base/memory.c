#include "memory.h"

#include "base.h"
#include "bounds.h"

#include <stdlib.h>

// The ring tells leak checkers that keeping these is meant.
typedef struct Block {
    struct Block *previous, *next;
} Block;

static Block ring = {&ring, &ring};

static void spend(size_t bytes) {
    static size_t spent;
    spent += bytes;
    if (spent > MAX_MEMORY_BYTES)
        fail("the list needs more than %d MB of memory; split it into several libraries",
             MAX_MEMORY_BYTES / MEGABYTE);
}

static void *join_ring(Block *block) {
    if (!block)
        fail("out of memory");
    *block = (Block){&ring, ring.next};
    ring.next = ring.next->previous = block;
    return block + 1;
}

void *allocate(size_t bytes) {
    enum { MALLOC_OVERHEAD = 24 };
    spend(MALLOC_OVERHEAD + sizeof(Block) + bytes);
    return join_ring(calloc(1, sizeof(Block) + bytes));
}

void *enlarge(void *block, size_t old_bytes, size_t bytes) {
    if (!block)
        return allocate(bytes);
    spend(bytes - old_bytes);
    Block *old = (Block *)block - 1;
    old->previous->next = old->next;
    old->next->previous = old->previous;
    return join_ring(realloc(old, sizeof(Block) + bytes));
}
