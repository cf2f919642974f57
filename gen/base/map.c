#include "base.h"

struct MapSlot {
    const char *key;
    void *value;
};

static struct MapSlot *slot_for(const Map *map, const char *key) {
    size_t hash = 0;
    for (const char *c = key; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    size_t at = hash % map->capacity;
    while (map->slots[at].key && !equal(map->slots[at].key, key))
        at = (at + 1) % map->capacity;
    return &map->slots[at];
}

void *map_get(const Map *map, const char *key) {
    return map->count ? slot_for(map, key)->value : NULL;
}

static void grow_map(Map *map) {
    Map old = *map;
    map->capacity = 2 * old.capacity + 15;
    map->slots = allocate(map->capacity * sizeof *map->slots);
    for (size_t at = 0; at < old.capacity; at++)
        if (old.slots[at].key)
            *slot_for(map, old.slots[at].key) = old.slots[at];
}

void map_put(Map *map, const char *key, void *value) {
    if (2 * map->count >= map->capacity)
        grow_map(map);
    struct MapSlot *slot = slot_for(map, key);
    map->count += !slot->key;
    *slot = (struct MapSlot){key, value};
}
