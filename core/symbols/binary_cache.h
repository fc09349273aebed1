/* Each file is opened once, however many paths and build ids a profile gives it. */
#ifndef NCPROF_SYMBOLS_BINARY_CACHE_H
#define NCPROF_SYMBOLS_BINARY_CACHE_H

#include "core/base/string_table.h"
#include "core/symbols/binary.h"

struct cached_binary {
    struct binary *binary; /* or NULL, for that reason */
    enum binary_problem problem;
};

/* A zeroed one is empty. */
struct binary_cache {
    struct strings identities;
    VECTOR(struct cached_binary) files;
};

/* As binary_open(), but the cache owns the result, which is set aside until its symbols are read. */
struct binary *binary_cache_open(struct binary_cache *cache, const char *path, enum binary_problem *problem,
                                 struct diag *diag);
void binary_cache_free(struct binary_cache *cache);

#endif
