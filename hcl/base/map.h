/* hcl/base/map.h - hash maps keyed by address or by text. A zeroed map is empty.
 *
 * A map cannot be iterated, so that no output depends on an address. */
#ifndef HCL__BASE_MAP_H
#define HCL__BASE_MAP_H

#include "context.h"

typedef struct {
    const void *key;
    void *value;
} hcl__entry;

typedef struct {
    hcl__entry *entries;
    size_t count, capacity;
    bool by_text; /* the keys are strings, which must outlive the map */
} hcl__map;

static hcl__entry *hcl__probe(const hcl__map *map, const void *key) {
    uint64_t hash = map->by_text ? 0 : (uintptr_t)key;
    if (map->by_text)
        for (const unsigned char *c = key; *c; c++)
            hash = hash * 131 + *c;
    for (size_t i = (size_t)(hash * 0x9e3779b97f4a7c15U >> 32);; i++) {
        hcl__entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key || (map->by_text && !strcmp(entry->key, key)))
            return entry;
    }
}

/* NULL if the key is absent. */
static void *hcl__get(const hcl__map *map, const void *key) {
    return map->count ? hcl__probe(map, key)->value : NULL;
}

static void hcl__put(hcl__ctx *ctx, hcl__map *map, const void *key, const void *value) {
    if (2 * map->count >= map->capacity) {
        hcl__map old = *map;
        map->capacity = old.capacity ? 2 * old.capacity : 8;
        map->entries = HCL__NEW(ctx, hcl__entry, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *hcl__probe(map, old.entries[i].key) = old.entries[i];
    }
    hcl__entry *entry = hcl__probe(map, key);
    map->count += !entry->key;
    *entry = (hcl__entry){key, (void *)value};
}

static void *hcl__get_or_make(hcl__ctx *ctx, hcl__map *map, const void *key, size_t size) {
    void *value = hcl__get(map, key);
    if (!value) {
        value = hcl__alloc(ctx, 1, size);
        hcl__put(ctx, map, key, value);
    }
    return value;
}

/* The key's record, zeroed on first use. */
#define HCL__RECORD(ctx, map, key, type) ((type *)hcl__get_or_make(ctx, map, key, sizeof(type)))

#endif
