/* The disk cache. It is only ever a short cut: whatever goes wrong with it is a miss. */
#ifndef HAL_CORE_CACHE_H
#define HAL_CORE_CACHE_H

#include "files.h"

#include <xxhash.h>

/* A key is built up field by field. */
struct cache_key {
    XXH128_hash_t hash;
};

void cache_key_add(struct cache_key *key, const void *data, size_t size);
void cache_key_add_text(struct cache_key *key, const char *text); /* NULL differs from "" */
void cache_key_add_build(struct cache_key *key, const char *library);

struct cache {
    int folder; /* a descriptor, or -1 without a cache */
    uint64_t size_limit;
};

/* Fails only for a malformed variable. Either way, the cache must be closed. */
hal_status cache_open(struct cache *cache);
void cache_close(struct cache *cache);

#define CACHE_MAX_PARTS 3

/* An entry is a fixed number of parts. On a hit, the caller frees each. */
bool cache_load(const struct cache *cache, const struct cache_key *key, struct bytes *parts,
                size_t part_count);
void cache_store(const struct cache *cache, const struct cache_key *key, const struct bytes *parts,
                 size_t part_count);

#endif
